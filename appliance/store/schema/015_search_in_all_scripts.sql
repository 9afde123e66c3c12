-- Vowel signs and other combining characters (Mn and Mc) now belong to their word. They used to end it.
-- The table starts empty: `search_index.index_missing` fills it after the last migration.
DROP TABLE search;
CREATE VIRTUAL TABLE search USING fts5 (
    heading, speech, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co Mn Mc'"
);

-- A recording that ends before its booking begins loses the booking and its title, unless a person picked it.
-- SQL can't split a title into words, so `status.py` brings the search index up to date afterwards.
DROP TRIGGER ended_before_booking;
CREATE TRIGGER ended_before_booking AFTER UPDATE OF duration_s ON meetings
WHEN NEW.duration_s > 0 AND EXISTS (
    SELECT 1 FROM bookings WHERE meeting_id = NEW.id AND NOT picked
    AND julianday(NEW.started_at) + NEW.duration_s / 86400.0 < julianday(starts_at)
)
BEGIN
    UPDATE meetings SET title = (SELECT own_title FROM bookings WHERE meeting_id = NEW.id)
    WHERE id = NEW.id AND title = (SELECT title FROM bookings WHERE meeting_id = NEW.id);
    DELETE FROM bookings WHERE meeting_id = NEW.id;
END;
