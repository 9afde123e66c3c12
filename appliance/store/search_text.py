"""The text that the search index holds for a meeting, with separators between words that have no spaces."""

import re
import unicodedata

from sqlite_utils import Database

SEPARATOR = "\x01"
"""It ends a word for SQLite, and is removed before a text is shown."""

# Japanese and Chinese have no spaces, and Korean joins its particles on. Each of their characters is indexed
# as a word, so a word of any length is found as a phrase.
_UNSPACED = re.compile("[\u3005\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]")
_CONTROL = re.compile(r"[\x00-\x1f]")
# They only choose how an emoji or a character is drawn, but SQLite would count them as letters.
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_PLACEHOLDER_NAME = re.compile(r"Seat \d+|Speaker|Unknown speaker")


def indexed(text: str) -> str:
    """A line of a meeting, or a term of a query, in the form that the index compares."""
    text = _CONTROL.sub(" ", text)
    if text.isascii():
        return text
    from appliance.transcript.scripts import cut_by_dictionary  # Slow to load, and English doesn't need it.

    text = unicodedata.normalize("NFKC", _VARIATION_SELECTOR.sub("", text))
    # NFKC splits the Thai and Lao vowel "am" in two, and the dictionaries know only the whole.
    text = text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    text = SEPARATOR.join(cut_by_dictionary(text))
    return _UNSPACED.sub(rf"{SEPARATOR}\g<0>{SEPARATOR}", text)


def index_meeting(db: Database, meeting_id: str) -> None:
    """Write a meeting's title, people and utterances to the index."""

    def column(name: str, source: str) -> list[str]:
        # Read as bytes, so that one damaged row can't stop a migration or a repair.
        rows = db.execute(f"SELECT CAST({name} AS BLOB) FROM {source}", [meeting_id])
        return [data.decode(errors="replace") for (data,) in rows]

    heading = column("title", "meetings WHERE id = ?")
    names = column("name", "participants WHERE meeting_id = ?")
    heading += [name for name in names if not _PLACEHOLDER_NAME.fullmatch(name)]
    speech = column("text", "utterances WHERE meeting_id = ? ORDER BY id")
    db.execute("INSERT OR IGNORE INTO search_keys (meeting_id) VALUES (?)", [meeting_id])
    db.execute(
        "REPLACE INTO search (rowid, heading, speech) SELECT key, ?, ? FROM search_keys WHERE meeting_id = ?",
        [*("\n".join(map(indexed, lines)) for lines in (heading, speech)), meeting_id],
    )


def index_missing(db: Database) -> None:
    """Add every meeting that the index lacks, after a migration or a repair has emptied it."""
    missing = db.execute(
        """SELECT id FROM meetings LEFT JOIN search_keys ON meeting_id = id
           WHERE NOT EXISTS (SELECT 1 FROM search WHERE search.rowid = key) ORDER BY meetings.rowid"""
    )
    for (meeting_id,) in missing.fetchall():
        index_meeting(db, meeting_id)
