"""What people change in a stored meeting. Call these inside `Library.revising`."""

from typing import Any

from sqlite_utils import Database

from appliance.errors import RoomboxError
from appliance.meeting import Span
from appliance.store import interest, meetings, search
from appliance.transcript.erasure import without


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
    """Remove the words and hot spots of that time. Gives the number of utterances that went whole."""
    removed = 0
    for utterance in meetings.load(db, meeting_id).utterances:
        rest, which = without(utterance, Span(start_s, end_s)), [meeting_id, utterance.id]
        if rest is None:
            removed += db.execute("DELETE FROM utterances WHERE meeting_id = ? AND id = ?", which).rowcount
        elif rest is not utterance:  # It counts as corrected, so that no later run brings a word back.
            db.execute(
                """UPDATE utterances SET start_s = ?, end_s = ?, text = ?, words = ?, corrected = 1
                   WHERE meeting_id = ? AND id = ?""",
                [rest.start_s, rest.end_s, rest.text, meetings.packed_words(rest), *which],
            )
    interest.erase(db, meeting_id, start_s, end_s)
    search.index(db, meeting_id)
    search.purge(db)
    return removed


def _change(db: Database, meeting_id: str, utterance_id: int, assignment: str, value: Any) -> None:
    sql = f"UPDATE utterances SET {assignment} WHERE meeting_id = ? AND id = ?"
    if not db.execute(sql, [value, meeting_id, utterance_id]).rowcount:
        raise RoomboxError(f"this meeting has no utterance {utterance_id}")
