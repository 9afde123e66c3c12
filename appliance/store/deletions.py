"""Deletions that have begun, so that one which a crash or a full disk interrupts is finished later."""

from sqlite_utils import Database


def begin(db: Database, meeting_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO deletions VALUES (?)", [meeting_id])


def unfinished(db: Database) -> list[str]:
    return [meeting_id for (meeting_id,) in db.execute("SELECT meeting_id FROM deletions")]


def finish(db: Database, meeting_id: str) -> None:
    db.execute("DELETE FROM deletions WHERE meeting_id = ?", [meeting_id])
