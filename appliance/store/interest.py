"""A meeting's levels of interest, its hot spots, and people's ratings of its intervals."""

import json
from collections.abc import Sequence

from sqlite_utils import Database

from appliance.errors import RoomboxError
from appliance.meeting import HotSpot, Interest, Span
from appliance.store.database import transaction


def replace(
    db: Database,
    meeting_id: str,
    levels: Sequence[Interest],
    hot_spots: Sequence[HotSpot],
    inputs: Sequence[str],
) -> None:
    """Store a processing run's result. `inputs` names everything that scoring used, for importance too."""
    tables: list[tuple[str, tuple[str, ...], Sequence[object]]] = [
        ("interest", ("start_s", "end_s", "level"), levels),
        ("hot_spots", ("start_s", "end_s", "score", "type"), hot_spots),
    ]
    with transaction(db):
        for table, columns, rows in tables:
            db.execute(f"DELETE FROM {table} WHERE meeting_id = ?", [meeting_id])
            db.conn.executemany(
                f"INSERT INTO {table} (meeting_id, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})",
                [(meeting_id, *(getattr(row, column) for column in columns)) for row in rows],
            )
        names = json.dumps(list(dict.fromkeys(inputs)))
        db.execute("UPDATE meetings SET inputs = ? WHERE id = ?", [names, meeting_id])


def levels(db: Database, meeting_id: str) -> list[Interest]:
    return [Interest(**row) for row in _rows(db, meeting_id, "level FROM interest")]


def hot_spots(db: Database, meeting_id: str) -> list[HotSpot]:
    return [HotSpot(**row) for row in _rows(db, meeting_id, "score, type FROM hot_spots")]


def ratings(db: Database, meeting_id: str) -> dict[int, int]:
    """From 1 to 5, by the second at which the interval starts."""
    return {
        int(row["start_s"]): row["rating"] for row in _rows(db, meeting_id, "rating FROM interest_ratings")
    }


def rated_meetings(db: Database) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT meeting_id FROM interest_ratings ORDER BY 1")]


def rate(db: Database, meeting_id: str, start_s: int, rating: int | None) -> None:
    """Rate the interval that starts then; None takes the rating back."""
    interval = "WHERE meeting_id = ? AND start_s = ?"
    with transaction(db):
        found = db.execute(f"SELECT end_s FROM interest {interval}", [meeting_id, start_s]).fetchone()
        if not found:
            raise RoomboxError(f"no interval of this meeting starts at {start_s} s")
        db.execute(f"DELETE FROM interest_ratings {interval}", [meeting_id, start_s])
        if rating is not None:
            db.execute(
                "INSERT INTO interest_ratings VALUES (?, ?, ?, ?)", [meeting_id, start_s, *found, rating]
            )


def erase(db: Database, meeting_id: str, span: Span) -> None:
    """Remove the hot spots and ratings that overlap a span, and set its levels of interest to 0."""
    touched, arguments = (
        "WHERE meeting_id = ? AND start_s < ? AND end_s > ?",
        [meeting_id, span.end_s, span.start_s],
    )
    db.execute(f"UPDATE interest SET level = 0 {touched}", arguments)
    for table in ("hot_spots", "interest_ratings"):
        db.execute(f"DELETE FROM {table} {touched}", arguments)


def _rows(db: Database, meeting_id: str, rest: str) -> list[dict]:
    return list(
        db.query(f"SELECT start_s, end_s, {rest} WHERE meeting_id = ? ORDER BY start_s", [meeting_id])
    )
