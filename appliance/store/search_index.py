"""Filling the search index, checking it, and replacing a damaged one."""

import re
import sqlite3

from sqlite_utils import Database

from appliance.store.search_text import indexed
from appliance.system.faults import is_damage

_PLACEHOLDER_NAME = re.compile(r"Seat \d+|Speaker|Unknown speaker")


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


def is_whole(db: Database) -> bool:
    try:
        db.execute("INSERT INTO search (search) VALUES ('integrity-check')")
        return db.execute("PRAGMA quick_check(search_keys)").fetchone() == ("ok",)
    except sqlite3.Error as error:
        if is_damage(error):
            return False
        raise


def recreate(db: Database) -> None:
    """Replace a damaged index with a new one, within a transaction."""
    query = "SELECT sql FROM sqlite_master WHERE name IN ('search', 'search_keys')"
    definitions = db.execute(query).fetchall()
    (version,) = db.execute("PRAGMA schema_version").fetchone()
    # DROP TABLE would have to read the damaged pages. They are left behind, for VACUUM to remove.
    db.execute("PRAGMA writable_schema = ON")
    db.execute("DELETE FROM sqlite_master WHERE tbl_name = 'search' OR tbl_name GLOB 'search_*'")
    db.execute(f"PRAGMA schema_version = {version + 1}")
    db.execute("PRAGMA writable_schema = RESET")
    for (definition,) in definitions:
        db.execute(definition)
    index_missing(db)
