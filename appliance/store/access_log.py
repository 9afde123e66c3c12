"""Who viewed, exported, changed or deleted which meeting. The log holds no meeting content."""

from dataclasses import dataclass
from datetime import datetime

from sqlite_utils import Database

from appliance.store import reserve

COMMAND_LINE = "command line"


@dataclass(frozen=True)
class Entry:
    at: str
    who: str
    address: str | None
    action: str
    meeting_id: str | None


def record(
    db: Database,
    action: str,
    meeting_id: str | None = None,
    who: str = COMMAND_LINE,
    address: str | None = None,
) -> None:
    with reserve.writing(db):
        db.execute(
            "INSERT INTO access_log (at, who, address, action, meeting_id) VALUES (?, ?, ?, ?, ?)",
            [datetime.now().astimezone().isoformat(timespec="seconds"), who, address, action, meeting_id],
        )


def newest_first(db: Database, limit: int, offset: int = 0) -> list[Entry]:
    rows = db.execute(
        "SELECT at, who, address, action, meeting_id FROM access_log ORDER BY id DESC LIMIT ? OFFSET ?",
        [limit, offset],
    )
    return [Entry(*row) for row in rows]
