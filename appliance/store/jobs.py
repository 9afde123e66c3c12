"""The queue: which meetings still need work, and how often that has failed."""

from sqlite_utils import Database


def unfinished(db: Database) -> list[str]:
    """Oldest first. Some may be in the hands of another process."""
    rows = db.execute("SELECT rowid, id FROM meetings WHERE status IN ('recording', 'queued', 'processing')")
    return [meeting_id for _, meeting_id in sorted(rows)]


def is_recording(db: Database, meeting_id: str) -> bool:
    query = "SELECT count(*) FROM meetings WHERE id = ? AND status = 'recording'"
    return bool(db.execute(query, [meeting_id]).fetchone()[0])


def failures(db: Database, meeting_id: str, task: str) -> int:
    query = "SELECT total(failures) FROM job_failures WHERE meeting_id = ? AND task = ?"
    return int(db.execute(query, [meeting_id, task]).fetchone()[0])


def count_failure(db: Database, meeting_id: str, task: str) -> int:
    """Returns how many there have been."""
    db.execute(
        """INSERT INTO job_failures SELECT id, ?, 1 FROM meetings WHERE id = ?
           ON CONFLICT (meeting_id, task) DO UPDATE SET failures = failures + 1""",
        [task, meeting_id],
    )
    return failures(db, meeting_id, task)


def forget_failures(db: Database, meeting_id: str, task: str) -> None:
    db.execute("DELETE FROM job_failures WHERE meeting_id = ? AND task = ?", [meeting_id, task])
