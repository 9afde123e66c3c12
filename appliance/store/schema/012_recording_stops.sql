-- When each recording stopped, in seconds since 1970.
CREATE TABLE recording_stops (
    meeting_id TEXT PRIMARY KEY REFERENCES meetings (id) ON DELETE CASCADE,
    stopped_at REAL NOT NULL
);

-- A trigger sees every way of stopping, also the recovery after a crash.
CREATE TRIGGER note_recording_stop AFTER UPDATE OF status ON meetings
WHEN old.status = 'recording' AND new.status != 'recording'
BEGIN
    INSERT OR IGNORE INTO recording_stops VALUES (new.id, (julianday('now') - 2440587.5) * 86400);
END;
