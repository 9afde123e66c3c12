"""Messages that wait for the broker. Each is queued in the transaction of the change that it announces."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from sqlite_utils import Database

from appliance.errors import RoomboxError
from appliance.meeting import MeetingInfo
from appliance.store import meetings, reports
from appliance.store.database import transaction
from appliance.store.destinations import DestinationStatus, statuses

RecordingKind = Literal["started", "paused", "resumed", "stopped"]
# Each of these says what subscribers should now hold of a meeting, so it replaces the one before.
MinutesKind = Literal["summary", "confirmed", "withdrawn", "deleted"]
_OF_MINUTES = f"kind IN {get_args(MinutesKind)}"
_ENTRIES = "SELECT id, meeting_id, kind, revision, queued_at, sent_at, refusal FROM outbox"


@dataclass(frozen=True)
class Entry:
    id: int
    meeting_id: str
    kind: RecordingKind | MinutesKind
    revision: int
    queued_at: float
    sent_at: float | None
    refusal: str | None


@dataclass(frozen=True, kw_only=True)
class DeliveryState:
    """Where the newest message about a meeting's minutes stands."""

    state: Literal["waiting", "sent", "refused"]
    """`sent` says only that the broker took it."""
    refusal: str | None = None
    withdrawal: bool = False
    """The message takes the minutes back, because the meeting became private or is held."""
    confirmed: bool = False
    """Someone confirmed the minutes as they are now. An edit undoes that."""
    destinations: list[DestinationStatus] = field(default_factory=list)
    """Empty until a bridge has reported on the meeting."""


def meeting_revised(db: Database, meeting: MeetingInfo, *, publishing: bool) -> None:
    """Queue the minutes or their withdrawal. Unless `publishing`, it only updates minutes queued before."""
    recording_changed(db, meeting.id, "stopped")  # A crash may have left this out.
    last = _newest(db, meeting.id)
    if meeting.publishable and (publishing or last):
        _replace(db, meeting.id, "summary", meeting.revision)
    elif last and last.kind != "withdrawn":
        # Also when the summary counts as unsent: the broker may have taken it just before a crash.
        _replace(db, meeting.id, "withdrawn", meeting.revision)


def meeting_deleted(db: Database, meeting: MeetingInfo) -> None:
    recording_changed(db, meeting.id, "stopped")
    if _newest(db, meeting.id):
        _replace(db, meeting.id, "deleted", meeting.revision + 1)


def raise_revisions(db: Database, floor: int) -> None:
    """Raise the revision of every meeting that was ever queued to at least `floor`."""
    db.execute(
        "UPDATE meetings SET revision = max(revision, ?) WHERE id IN (SELECT meeting_id FROM outbox)", [floor]
    )


def recording_changed(db: Database, meeting_id: str, kind: RecordingKind) -> None:
    """Events are queued only from a recording's `started` to its first `stopped`."""
    with transaction(db):
        if kind == "started":
            db.execute(
                "INSERT OR IGNORE INTO open_recordings SELECT id, revision FROM meetings WHERE id = ?",
                [meeting_id],
            )
        db.execute(
            """INSERT INTO outbox (meeting_id, kind, revision, queued_at)
               SELECT meeting_id, ?, revision, ? FROM open_recordings WHERE meeting_id = ?""",
            [kind, time.time(), meeting_id],
        )
        if kind == "stopped":
            db.execute("DELETE FROM open_recordings WHERE meeting_id = ?", [meeting_id])


def open_recordings(db: Database) -> list[str]:
    """The meetings that have a `started` event and no `stopped`."""
    return [meeting_id for (meeting_id,) in db.execute("SELECT meeting_id FROM open_recordings")]


def confirm_minutes(db: Database, meeting_id: str, revision: int | None = None) -> None:
    """Release the minutes for e-mail to the attendees. `revision` is the one that the person read."""
    with transaction(db):
        meeting = meetings.info(db, meeting_id)
        if meeting.private:
            raise RoomboxError("this meeting is private, so its minutes are not sent")
        if meeting.hold:
            raise RoomboxError("these minutes are held; decide on the meeting's page whether to publish them")
        if not meeting.scored:
            raise RoomboxError("this meeting has no minutes yet")
        if revision not in (None, meeting.revision):
            raise RoomboxError("the minutes have changed meanwhile; read them again, then confirm")
        last = _newest(db, meeting_id)
        if not last or last.kind != "confirmed":
            _replace(db, meeting_id, "confirmed", meeting.revision)
        db.execute("INSERT OR IGNORE INTO confirmations VALUES (?)", [meeting_id])


def was_confirmed(db: Database, meeting_id: str) -> bool:
    """Whether any revision of the minutes has been confirmed."""
    return bool(db.execute("SELECT 1 FROM confirmations WHERE meeting_id = ?", [meeting_id]).fetchall())


def delivery_state(db: Database, meeting_id: str) -> DeliveryState | None:
    """None for a meeting whose minutes were never queued."""
    last = _newest(db, meeting_id)
    if last is None:
        return None
    # A refused message holds up the meeting's later ones.
    refusal = next((entry.refusal for entry in _of_meeting(db, meeting_id) if entry.refusal), None)
    withdrawal, confirmed = last.kind == "withdrawn", last.kind == "confirmed"
    reported = reports.of_meeting(db, meeting_id)
    return DeliveryState(
        state="sent" if last.sent_at else "refused" if refusal else "waiting",
        refusal=None if last.sent_at else refusal,
        withdrawal=withdrawal,
        confirmed=confirmed,
        destinations=statuses(reported, last.revision, confirmed=confirmed, withdrawal=withdrawal),
    )


def pending(db: Database) -> list[Entry]:
    """Oldest first."""
    return _entries(db, "sent_at IS NULL")


def is_pending(db: Database, entry: Entry) -> bool:
    return bool(_entries(db, "id = ? AND sent_at IS NULL", entry.id))


def sent_since(db: Database, moment: float) -> list[Entry]:
    return _entries(db, "sent_at >= ?", moment)


def set_sent(db: Database, entry: Entry) -> None:
    if entry.kind in get_args(MinutesKind):
        db.execute("UPDATE outbox SET sent_at = ?, refusal = NULL WHERE id = ?", [time.time(), entry.id])
    else:
        db.execute("DELETE FROM outbox WHERE id = ?", [entry.id])


def set_unsent(db: Database, entries: Iterable[Entry], refusal: str | None = None) -> None:
    with transaction(db):
        db.conn.executemany(
            "UPDATE outbox SET sent_at = NULL, refusal = ? WHERE id = ?",
            [(refusal, entry.id) for entry in entries],
        )


def _entries(db: Database, condition: str, *values: object) -> list[Entry]:
    return [Entry(*row) for row in db.execute(f"{_ENTRIES} WHERE {condition} ORDER BY id", values).fetchall()]


def _of_meeting(db: Database, meeting_id: str) -> list[Entry]:
    return _entries(db, "meeting_id = ?", meeting_id)


def _newest(db: Database, meeting_id: str) -> Entry | None:
    return next(iter(_entries(db, f"meeting_id = ? AND {_OF_MINUTES}", meeting_id)), None)


def _replace(db: Database, meeting_id: str, kind: MinutesKind, revision: int) -> None:
    db.execute(f"DELETE FROM outbox WHERE meeting_id = ? AND {_OF_MINUTES}", [meeting_id])
    db.execute(
        "INSERT INTO outbox (meeting_id, kind, revision, queued_at) VALUES (?, ?, ?, ?)",
        [meeting_id, kind, revision, time.time()],
    )
