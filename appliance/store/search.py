"""Full-text search: the meetings that hold every word of a query, and the moments at which they are said."""

import logging
import re
import sqlite3
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from sqlite_utils import Database

from appliance.errors import RoomboxError
from appliance.store import search_index
from appliance.store.database import scrub, transaction
from appliance.store.search_text import SEPARATOR, indexed
from appliance.system.faults import is_damage

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MAX_QUERY_CHARACTERS = 200
MAX_TERMS = 12
MOMENTS_SHOWN = 4

_OPEN, _CLOSE = "\x02", "\x03"
_TERM = re.compile(r'["“”「]([^"“”「」]+)["“”」]|([^\s"“”「」、。]+)')


Highlighted = list[tuple[str, bool]]
"""A text in parts, each with whether it matches."""


@dataclass(frozen=True)
class Moment:
    start_s: float
    seat: int
    speaker: str
    parts: Highlighted


@dataclass(frozen=True)
class Hit:
    meeting_id: str
    title: str
    started_at: str
    moments: list[Moment]
    """The utterances that match best, in time order."""
    moment_count: int


def repairing(
    action: Callable[Concatenate[Database, Arguments], Result],
) -> Callable[Concatenate[Database, Arguments], Result]:
    """Decorate an action so that, if it meets a damaged index, it rebuilds the index and runs again."""

    @wraps(action)
    def attempt(db: Database, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return action(db, *arguments, **options)
        except sqlite3.Error as error:
            if not (is_damage(error) and repair(db)):
                raise
        return action(db, *arguments, **options)

    return attempt


def repair(db: Database) -> bool:
    """Rebuild the index if it is damaged, and say whether it was. Inside a transaction it does nothing."""
    if db.conn.in_transaction or search_index.is_whole(db):
        return False
    log.warning("The search index is damaged, and is being rebuilt")
    with transaction(db):
        search_index.recreate(db)
    scrub(db)
    return True


@repairing
def index(db: Database, meeting_id: str) -> None:
    """Bring the index up to date with a meeting's title, people and text."""
    with transaction(db):
        search_index.index_meeting(db, meeting_id)


def remove(db: Database, meeting_id: str) -> None:
    """Its words stay in the file until `purge`, which needs as much free space as the index takes."""
    db.execute(
        "DELETE FROM search WHERE rowid = (SELECT key FROM search_keys WHERE meeting_id = ?)", [meeting_id]
    )


@repairing
def purge(db: Database) -> None:
    """Rewrite the index without the words that have left it. Until then FTS5 only hides them."""
    db.execute("INSERT INTO search (search) VALUES ('optimize')")


@repairing
def find(db: Database, query: str, limit: int, offset: int = 0) -> tuple[int, list[Hit]]:
    """The number of matching meetings and a page of them, newest first. It tries whole words, then prefixes."""
    terms = _terms(query)
    if not terms:
        return 0, []
    with db.atomic():
        for suffix in ("", "*"):
            expression = " ".join(f'"{term}"{suffix if len(term) > 2 else ""}' for term in terms)
            found = db.execute(
                """SELECT key, id, title, started_at FROM search
                   CROSS JOIN search_keys ON key = search.rowid CROSS JOIN meetings ON id = meeting_id
                   WHERE search MATCH ? ORDER BY julianday(started_at) DESC, key DESC""",
                [expression],
            ).fetchall()
            if found:
                break
        return len(found), [_hit(db, expression, *row) for row in found[offset : offset + limit]]


def _terms(query: str) -> list[str]:
    """Words and quoted phrases, free of quotation marks, so that none can act as an FTS5 operator."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise RoomboxError(f"a search may be at most {MAX_QUERY_CHARACTERS} characters long")
    typed = [phrase or word for phrase, word in _TERM.findall(unicodedata.normalize("NFKC", query))]
    terms = [indexed(term) for term in typed if any(map(str.isalnum, term))]
    if len(terms) > MAX_TERMS:
        raise RoomboxError(f"a search may have at most {MAX_TERMS} words; put a sentence in quotes")
    return terms


def _hit(db: Database, expression: str, key: int, meeting_id: str, title: str, started_at: str) -> Hit:
    (speech,) = db.execute(
        "SELECT highlight(search, 1, ?, ?) FROM search WHERE search MATCH ? AND rowid = ?",
        [_OPEN, _CLOSE, expression, key],
    ).fetchone()
    matching = {number: line for number, line in enumerate(speech.split("\n")) if _OPEN in line}

    def distinct_matches(number: int) -> int:
        return len({part.partition(_CLOSE)[0] for part in matching[number].lower().split(_OPEN)[1:]})

    moments = []
    for number in sorted(sorted(matching, key=distinct_matches, reverse=True)[:MOMENTS_SHOWN]):
        start_s, seat, speaker = db.execute(
            """SELECT start_s, seat, name FROM utterances JOIN participants USING (meeting_id, seat)
               WHERE utterances.rowid =
                   (SELECT rowid FROM utterances WHERE meeting_id = ? ORDER BY id LIMIT ?, 1)""",
            [meeting_id, number],
        ).fetchone()
        moments.append(Moment(start_s, seat, speaker, _parts(matching[number])))
    return Hit(meeting_id, title, started_at, moments, len(matching))


def _parts(line: str) -> Highlighted:
    before, *matches = line.replace(SEPARATOR, "").split(_OPEN)
    parts = [(before.replace(_CLOSE, ""), False)]  # A phrase may run on from the utterance before.
    for match in matches:
        inside, _, after = match.partition(_CLOSE)
        parts += [(inside, True), (after, False)]
    return [part for part in parts if part[0]]
