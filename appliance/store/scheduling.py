"""What recording by schedule must remember across a restart."""

from dataclasses import dataclass

from sqlite_utils import Database

from appliance.room import Booking


@dataclass(frozen=True)
class Unstopped:
    """The latest recording, which is running or was ended by something other than a person."""

    meeting_id: str
    paused: bool


def handle_once(db: Database, booking: Booking) -> bool:
    """Note that the schedule has handled a booking. False if it already had."""
    return bool(db.execute("INSERT OR IGNORE INTO scheduled_bookings VALUES (?)", [booking.key]).rowcount)


def unstopped(db: Database) -> Unstopped | None:
    row = db.execute("SELECT meeting_id, paused FROM unstopped_recording").fetchone()
    return Unstopped(row[0], bool(row[1])) if row else None


def set_unstopped(db: Database, recording: Unstopped | None) -> None:
    if recording:
        db.execute(
            "REPLACE INTO unstopped_recording VALUES (1, ?, ?)", [recording.meeting_id, recording.paused]
        )
    else:
        db.execute("DELETE FROM unstopped_recording")
