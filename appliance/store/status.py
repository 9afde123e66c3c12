"""A meeting's status, from recording to ready. Every change of it is made here."""

from typing import Any

from sqlite_utils import Database

from appliance.store import meetings, search
from appliance.store.database import transaction

STOPPED = "processing was stopped"


def needing_work(db: Database) -> list[str]:
    """The meetings that are being recorded, queued or processed, oldest first. Some may be claimed."""
    rows = db.execute("SELECT rowid, id FROM meetings WHERE status IN ('recording', 'queued', 'processing')")
    return [meeting_id for _, meeting_id in sorted(rows)]


def is_recording(db: Database, meeting_id: str) -> bool:
    query = "SELECT count(*) FROM meetings WHERE id = ? AND status = 'recording'"
    return bool(db.execute(query, [meeting_id]).fetchone()[0])


def recording_ended(db: Database, meeting_id: str, duration_s: float) -> None:
    _store_length(db, meeting_id, duration_s, status="queued")


def queue(db: Database, meeting_id: str) -> None:
    meetings.update(db, meeting_id, status="queued", error=None)


def run_started(db: Database, meeting_id: str) -> None:
    meetings.update(db, meeting_id, status="processing", error=None, step="Starting", progress=0)


def run_succeeded(db: Database, meeting_id: str, backend: str, duration_s: float) -> None:
    _store_length(
        db, meeting_id, duration_s, status="ready", scored=True, backend=backend, step=None, progress=0
    )


def run_ended(db: Database, meeting_id: str, error: str | None, *, again: bool) -> None:
    """After a run with no result, the meeting is queued `again`, keeps its earlier result, or has failed."""
    with transaction(db):
        status = "queued" if again else "ready" if meetings.info(db, meeting_id).scored else "failed"
        meetings.update(db, meeting_id, status=status, error=error, step=None, progress=0)


def run_stopped(db: Database, meeting_id: str) -> None:
    """A person has taken it out of the queue. That is an error only where it leaves no result."""
    with transaction(db):
        run_ended(db, meeting_id, None if meetings.info(db, meeting_id).scored else STOPPED, again=False)


def _store_length(db: Database, meeting_id: str, duration_s: float, **columns: Any) -> None:
    """The trigger `ended_before_booking` may change the title when the length is stored, and search must follow."""
    with transaction(db):
        title = meetings.info(db, meeting_id).title
        meetings.update(db, meeting_id, duration_s=duration_s, **columns)
        if meetings.info(db, meeting_id).title != title:
            search.index(db, meeting_id)
