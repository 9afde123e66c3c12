-- Why the minutes are not published yet. NULL when nothing is in doubt.
ALTER TABLE meetings ADD COLUMN hold TEXT;

-- A JSON list of sentences.
ALTER TABLE meetings ADD COLUMN notices TEXT NOT NULL DEFAULT '[]';
