"""Labels imported for training. Marks made on the page are kept with their utterances."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from sqlite_utils import Database

from appliance.meeting import Utterance
from appliance.store import edits, found
from appliance.store.database import transaction
from appliance.transcript.overlay import lay_over, shown


class Label(NamedTuple):
    seat: int | None
    """The seat that the run gave the speech, which no edit changes. None for whoever spoke then."""
    start_s: float
    end_s: float
    important: bool


def replace(db: Database, meeting_id: str, labeller: str, labels: Sequence[Label]) -> bool:
    """Store one person's labels of a meeting. Tells whether they take the place of earlier ones."""
    with transaction(db):
        who = [meeting_id, labeller]
        earlier = db.execute("DELETE FROM labellers WHERE meeting_id = ? AND name = ?", who).rowcount
        key = db.execute("INSERT INTO labellers (meeting_id, name) VALUES (?, ?)", who).lastrowid
        db.conn.executemany(
            "INSERT INTO labels (labeller, seat, start_s, end_s, important) VALUES (?, ?, ?, ?, ?)",
            [(key, *label) for label in labels],
        )
    return bool(earlier)


def forget(db: Database, labeller: str) -> int:
    """Remove one person's labels. Gives the number of meetings that had some."""
    with transaction(db):
        return db.execute("DELETE FROM labellers WHERE name = ?", [labeller]).rowcount


def of_meeting(db: Database, meeting_id: str) -> dict[str, list[Label]]:
    by_name: dict[str, list[Label]] = {}
    for name, seat, start_s, end_s, important in db.execute(
        """SELECT name, seat, start_s, end_s, important FROM labellers JOIN labels ON labeller = key
           WHERE meeting_id = ? ORDER BY name, start_s""",
        [meeting_id],
    ):
        by_name.setdefault(name, []).append(Label(seat, start_s, end_s, bool(important)))
    return by_name


def before_edits(db: Database, meeting_id: str, utterances: Sequence[Utterance]) -> list[Utterance]:
    """A meeting's utterances with the seats that labels use: those from before any merge or change of speaker."""
    made = edits.load(db, meeting_id)
    if not made.merged and all(line.seat is None for line in made.lines):
        return list(utterances)
    lines = lay_over(found.load(db, meeting_id).utterances, made)
    seats = {shown(line, made).key: line.found.seat for line in lines}
    return [dataclasses.replace(each, seat=seats[each.key]) for each in utterances]


def labelled_meetings(db: Database) -> list[str]:
    """The processed meetings that have a mark or an imported label, newest first."""
    rows = db.execute(
        """SELECT id FROM meetings WHERE scored AND id IN (
               SELECT meeting_id FROM labellers
               UNION SELECT meeting_id FROM utterances WHERE marked IS NOT NULL
           ) ORDER BY julianday(started_at) DESC, rowid DESC"""
    )
    return [meeting_id for (meeting_id,) in rows]
