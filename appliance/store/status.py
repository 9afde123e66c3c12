"""A meeting's way from recorded to ready. Every change of its status is made here."""

from typing import Any

from sqlite_utils import Database

from appliance.store import meetings, search
from appliance.store.database import transaction

STOPPED = "processing was stopped"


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
    """The run gave no result. Unless it is tried `again`, the meeting falls back on an earlier one, or has failed."""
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
