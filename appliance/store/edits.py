"""What people change in a stored meeting. Call these inside `Library.revising`."""

from typing import Any

from sqlite_utils import Database

from appliance.errors import RoomboxError
from appliance.store import interest, search


def rename_person(db: Database, meeting_id: str, seat: int, name: str) -> None:
    changed = db.execute(
        "UPDATE participants SET name = ? WHERE meeting_id = ? AND seat = ?", [name, meeting_id, seat]
    )
    if not changed.rowcount:
        raise RoomboxError(f"this meeting has no seat {seat}")
    search.index(db, meeting_id)


def correct(db: Database, meeting_id: str, utterance_id: int, text: str) -> None:
    _change(db, meeting_id, utterance_id, "text = ?, words = '[]', corrected = 1", text)
    search.index(db, meeting_id)


def mark(db: Database, meeting_id: str, utterance_id: int, important: bool | None) -> None:
    _change(db, meeting_id, utterance_id, "marked = ?", important)


def erase(db: Database, meeting_id: str, start_s: float, end_s: float) -> int:
    """Remove every utterance and hot spot that the stretch touches. Gives the number of utterances."""
    removed = db.execute(
        "DELETE FROM utterances WHERE meeting_id = ? AND start_s < ? AND (end_s > ? OR start_s >= ?)",
        [meeting_id, end_s, start_s, start_s],
    ).rowcount
    interest.erase(db, meeting_id, start_s, end_s)
    search.index(db, meeting_id)
    search.purge(db)
    return removed


def _change(db: Database, meeting_id: str, utterance_id: int, assignment: str, value: Any) -> None:
    sql = f"UPDATE utterances SET {assignment} WHERE meeting_id = ? AND id = ?"
    if not db.execute(sql, [value, meeting_id, utterance_id]).rowcount:
        raise RoomboxError(f"this meeting has no utterance {utterance_id}")
