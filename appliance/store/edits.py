"""People's edits of each meeting, and the changes that can be undone."""

import json
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlite_utils import Database

from appliance.transcript.edits import Edits, Undo

UNDO_STEPS = 50

_EDITS = TypeAdapter(Edits)
_UNDO = TypeAdapter(Undo)


@dataclass(frozen=True)
class Change:
    id: int
    undo: Undo
    columns: dict[str, str]
    """The earlier values of the meeting's own columns that it changed."""


def load(db: Database, meeting_id: str) -> Edits:
    row = db.execute("SELECT edits FROM edits WHERE meeting_id = ?", [meeting_id]).fetchone()
    return _EDITS.validate_json(row[0]) if row else Edits()


def save(db: Database, meeting_id: str, edits: Edits) -> None:
    text = _EDITS.dump_json(edits, exclude_defaults=True).decode()
    db.execute("REPLACE INTO edits VALUES (?, ?)", [meeting_id, text])


def add_change(db: Database, meeting_id: str, undo: Undo, columns: dict[str, str]) -> int:
    values = [meeting_id, _UNDO.dump_json(undo, exclude_defaults=True).decode(), json.dumps(columns)]
    change_id = db.execute(
        "INSERT INTO changes (meeting_id, undo, columns) VALUES (?, ?, ?)", values
    ).lastrowid
    db.execute(
        """DELETE FROM changes WHERE id IN
               (SELECT id FROM changes WHERE meeting_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?)""",
        [meeting_id, UNDO_STEPS],
    )
    return change_id or 0


def pop_change(db: Database, meeting_id: str) -> Change | None:
    """Remove the newest change, and give it."""
    for change_id, undo, columns in db.execute(
        """DELETE FROM changes WHERE id = (SELECT max(id) FROM changes WHERE meeting_id = ?)
           RETURNING id, undo, columns""",
        [meeting_id],
    ).fetchall():
        return Change(change_id, _UNDO.validate_json(undo), json.loads(columns))
    return None


def forget_changes(db: Database, meeting_id: str) -> None:
    db.execute("DELETE FROM changes WHERE meeting_id = ?", [meeting_id])
