-- Meetings whose rows are deleted, until their files and the last copies of their text are gone too.
CREATE TABLE deletions (
    meeting_id TEXT PRIMARY KEY
);
