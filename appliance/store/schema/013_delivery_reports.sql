-- On a box: recordings whose `started` event is queued or sent, and whose `stopped` event is not.
CREATE TABLE open_recordings (
    meeting_id TEXT PRIMARY KEY REFERENCES meetings (id) ON DELETE CASCADE,
    revision INTEGER NOT NULL
);
INSERT INTO open_recordings SELECT id, revision FROM meetings
WHERE status = 'recording' AND EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'outbox');

-- On a box: meetings of which some revision has been confirmed.
CREATE TABLE confirmations (
    meeting_id TEXT PRIMARY KEY REFERENCES meetings (id) ON DELETE CASCADE
);
INSERT INTO confirmations SELECT id FROM meetings
WHERE id IN (SELECT meeting_id FROM outbox WHERE kind = 'confirmed')
   OR id IN (SELECT meeting_id FROM access_log WHERE action = 'confirm minutes');

-- On a box: whom each bridge mails, as JSON. NULL for a bridge that sends no mail.
CREATE TABLE bridges (
    id TEXT PRIMARY KEY,
    mail_rules TEXT
);

-- On a box: each bridge's newest report on each meeting.
CREATE TABLE reports (
    meeting_id TEXT NOT NULL REFERENCES meetings (id) ON DELETE CASCADE,
    bridge_id TEXT NOT NULL REFERENCES bridges (id),
    revision INTEGER NOT NULL,
    confirmed INTEGER NOT NULL,
    -- A JSON list, with one entry for each destination.
    destinations TEXT NOT NULL,
    PRIMARY KEY (meeting_id, bridge_id)
);

-- On a bridge: the number rises with each change, and the report is sent until its receipt has that number.
ALTER TABLE inbox ADD COLUMN report_number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE inbox ADD COLUMN receipt_number INTEGER NOT NULL DEFAULT 0;
CREATE INDEX inbox_unreported ON inbox (room_id, received_at) WHERE report_number > receipt_number;

-- When minutes first arrived, or first since a withdrawal. NULL while they are withdrawn.
ALTER TABLE inbox ADD COLUMN published_at REAL;
UPDATE inbox SET published_at = received_at WHERE message_id LIKE '%:summary' OR confirmed;

-- How the last attempt with the newest message ended. NULL before the first.
ALTER TABLE deliveries ADD COLUMN state TEXT;
-- Where the destination put the minutes, in its own terms.
ALTER TABLE deliveries ADD COLUMN location TEXT;
-- JSON: what was mailed to whom.
ALTER TABLE deliveries ADD COLUMN recipients TEXT NOT NULL DEFAULT '[]';
-- An error goes into reports, and these may quote a file's name with the meeting's title.
UPDATE deliveries SET error = NULL WHERE due_at IS NOT NULL;
-- From now on this is cleared once the minutes are removed.
UPDATE deliveries SET had_minutes = 0
WHERE destination IN ('caldav', 'folder') AND due_at IS NULL AND error IS NULL
AND inbox_id IN (SELECT id FROM inbox WHERE published_at IS NULL);
