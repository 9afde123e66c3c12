"""How often each task has failed for a meeting, so that the worker knows when to give up."""

from sqlite_utils import Database


def count(db: Database, meeting_id: str, task: str) -> int:
    query = "SELECT total(failures) FROM job_failures WHERE meeting_id = ? AND task = ?"
    return int(db.execute(query, [meeting_id, task]).fetchone()[0])


def add(db: Database, meeting_id: str, task: str) -> int:
    """Count one more failure, and give the total."""
    db.execute(
        """INSERT INTO job_failures SELECT id, ?, 1 FROM meetings WHERE id = ?
           ON CONFLICT (meeting_id, task) DO UPDATE SET failures = failures + 1""",
        [task, meeting_id],
    )
    return count(db, meeting_id, task)


def forget(db: Database, meeting_id: str, task: str) -> None:
    db.execute("DELETE FROM job_failures WHERE meeting_id = ? AND task = ?", [meeting_id, task])
