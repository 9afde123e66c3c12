"""Meetings, their participants and their scored utterances."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from sqlite_utils import Database

from appliance.errors import NoSuchMeetingError
from appliance.meeting import Meeting, MeetingInfo, Participant, Utterance, Word
from appliance.store import interest, search
from appliance.store.carry import Stored, carry_edits
from appliance.store.database import transaction

_INFO_COLUMNS = ", ".join(field.name for field in fields(MeetingInfo))


def add(db: Database, meeting: MeetingInfo) -> None:
    db.table("meetings").insert(asdict(meeting))
    search.index(db, meeting.id)


def update(db: Database, meeting_id: str, **columns: Any) -> None:
    assignments = ", ".join(f"{name} = ?" for name in columns)
    if not db.execute(
        f"UPDATE meetings SET {assignments} WHERE id = ?", [*columns.values(), meeting_id]
    ).rowcount:
        raise NoSuchMeetingError(meeting_id)
    if "title" in columns:
        search.index(db, meeting_id)


def remove(db: Database, meeting_id: str) -> None:
    with transaction(db):
        search.remove(db, meeting_id)
        db.execute("DELETE FROM meetings WHERE id = ?", [meeting_id])


def info(db: Database, meeting_id: str) -> MeetingInfo:
    for row in db.query(f"SELECT {_INFO_COLUMNS} FROM meetings WHERE id = ?", [meeting_id]):
        return _info(row)
    raise NoSuchMeetingError(meeting_id)


def newest_first(db: Database, limit: int = -1, offset: int = 0) -> list[MeetingInfo]:
    order = "ORDER BY julianday(started_at) DESC, rowid DESC LIMIT ? OFFSET ?"
    return [_info(row) for row in db.query(f"SELECT {_INFO_COLUMNS} FROM meetings {order}", [limit, offset])]


def unfinished(db: Database) -> list[MeetingInfo]:
    """The meetings that are being processed or wait for it, oldest first."""
    which = "WHERE status IN ('queued', 'processing') ORDER BY rowid"
    return [_info(row) for row in db.query(f"SELECT {_INFO_COLUMNS} FROM meetings {which}")]


def participants(db: Database, meeting_id: str) -> list[Participant]:
    rows = db.execute("SELECT seat, name FROM participants WHERE meeting_id = ? ORDER BY seat", [meeting_id])
    return [Participant(*row) for row in rows]


def load(db: Database, meeting_id: str) -> Meeting:
    with db.atomic():  # One snapshot, even while another process stores a new result.
        head = info(db, meeting_id)
        people = participants(db, meeting_id)
        rows = db.execute(
            """SELECT id, seat, start_s, end_s, text, importance, kind, marked, words, in_summary
               FROM utterances WHERE meeting_id = ? ORDER BY id""",
            [meeting_id],
        ).fetchall()
        levels, hot_spots = interest.levels(db, meeting_id), interest.hot_spots(db, meeting_id)
        inputs = interest.inputs(db, meeting_id)
        (notices,) = db.execute("SELECT notices FROM meetings WHERE id = ?", [meeting_id]).fetchone()
    utterances = [
        Utterance(
            id=number,
            seat=seat,
            start_s=start_s,
            end_s=end_s,
            text=text,
            importance=importance,
            kind=kind,
            marked=None if marked is None else bool(marked),
            words=tuple(Word(*word) for word in json.loads(words)),
        )
        for number, seat, start_s, end_s, text, importance, kind, marked, words, _ in rows
    ]
    return Meeting(
        **asdict(head),
        participants=people,
        utterances=utterances,
        summary=[row[0] for row in rows if row[-1]],
        hot_spots=hot_spots,
        interest=levels,
        inputs=inputs,
        notices=json.loads(notices),
    )


def replace_content(
    db: Database, meeting_id: str, participants: Sequence[Participant], utterances: Sequence[Utterance]
) -> None:
    """Store a processing run's result. Names, marks and corrections that people have made are kept."""
    with transaction(db):
        db.conn.executemany(
            "INSERT OR IGNORE INTO participants (meeting_id, seat, name) VALUES (?, ?, ?)",
            [(meeting_id, person.seat, person.name) for person in participants],
        )
        rows = db.execute("SELECT id FROM utterances WHERE meeting_id = ? AND corrected", [meeting_id])
        corrected_ids = {number for (number,) in rows}
        old = [Stored(each, each.id in corrected_ids) for each in load(db, meeting_id).utterances]
        db.execute("DELETE FROM utterances WHERE meeting_id = ?", [meeting_id])
        db.conn.executemany(
            """INSERT INTO utterances
                   (meeting_id, id, seat, start_s, end_s, text, importance, kind, marked, corrected, words)
               VALUES (:meeting_id, :id, :seat, :start_s, :end_s, :text, :importance, :kind, :marked,
                       :corrected, :words)""",
            [
                vars(utterance)
                | {"meeting_id": meeting_id, "corrected": corrected, "words": packed_words(utterance)}
                for utterance, corrected in carry_edits(old, utterances)
            ],
        )
        search.index(db, meeting_id)


def set_summary(db: Database, meeting_id: str, summary: Sequence[int]) -> None:
    db.execute(
        "UPDATE utterances SET in_summary = id IN (SELECT value FROM json_each(?)) WHERE meeting_id = ?",
        [json.dumps(summary), meeting_id],
    )


def set_notices(db: Database, meeting_id: str, notices: Sequence[str]) -> None:
    update(db, meeting_id, notices=json.dumps(notices, ensure_ascii=False))


def packed_words(utterance: Utterance) -> str:
    rows = [list(vars(word).values()) for word in utterance.words]
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":"))


def _info(row: dict[str, Any]) -> MeetingInfo:
    return MeetingInfo(**{**row, "private": bool(row["private"])})
