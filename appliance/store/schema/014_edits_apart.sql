-- `participants` and `utterances` hold the transcript as people read it. It is made from two parts that are
-- kept apart: what the latest run found, and people's edits.

CREATE TABLE found_people (
    meeting_id TEXT NOT NULL REFERENCES meetings (id) ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (meeting_id, seat)
) WITHOUT ROWID;

CREATE TABLE found_utterances (
    meeting_id TEXT NOT NULL REFERENCES meetings (id) ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    text TEXT NOT NULL,
    -- JSON: [[text, start_s, end_s, language, confidence], ...]
    words TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX found_utterances_by_meeting ON found_utterances (meeting_id);

-- JSON of the class Edits. A meeting that nobody has edited has no row.
CREATE TABLE edits (
    meeting_id TEXT PRIMARY KEY REFERENCES meetings (id) ON DELETE CASCADE,
    edits TEXT NOT NULL
);

-- The changes that can be undone, the newest first.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    meeting_id TEXT NOT NULL REFERENCES meetings (id) ON DELETE CASCADE,
    -- JSON of the class Undo.
    undo TEXT NOT NULL,
    -- JSON: the earlier values of the meeting's own columns that it changed.
    columns TEXT NOT NULL
);
CREATE INDEX changes_by_meeting ON changes (meeting_id);

-- Format 1 kept only the result, so that stands for what was found, and every name, mark and correction in it
-- becomes an edit.
INSERT INTO found_people SELECT meeting_id, seat, name FROM participants;

INSERT INTO found_utterances (meeting_id, seat, start_s, end_s, text)
SELECT meeting_id, seat, start_s, end_s, text FROM utterances ORDER BY meeting_id, id;

INSERT INTO edits
SELECT id, json_object(
    'names', json((
        SELECT json_group_object(CAST(seat AS TEXT), name) FROM participants
        WHERE meeting_id = meetings.id AND name NOT IN ('Speaker', 'Seat ' || (seat + 1))
    )),
    'lines', json((
        SELECT json_group_array(json_object(
            'anchor', json_object('seat', seat, 'start_s', start_s, 'end_s', end_s, 'text', text),
            'correction', json(iif(corrected, json_object('seat', seat, 'start_s', start_s, 'end_s', end_s, 'text', text), 'null')),
            'marked', json(CASE marked WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE 'null' END)
        )) FROM utterances WHERE meeting_id = meetings.id AND (corrected OR marked IS NOT NULL)
    ))
) FROM meetings WHERE backend IS NOT NULL;

ALTER TABLE utterances DROP COLUMN corrected;

-- When the box got the meeting. Retention counts from here, whatever date a person gives the meeting.
ALTER TABLE meetings ADD COLUMN received_at TEXT NOT NULL DEFAULT '';
UPDATE meetings SET received_at = started_at;

-- Whether any run has succeeded, so that there is a transcript to show.
ALTER TABLE meetings ADD COLUMN scored INTEGER NOT NULL DEFAULT 0;
UPDATE meetings SET scored = backend IS NOT NULL;
