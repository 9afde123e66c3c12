"""The recordings that have just stopped, which the people in the room may still keep private."""

import time
from dataclasses import dataclass
from datetime import datetime

from sqlite_utils import Database

KEEP_PRIVATE_S = 120


@dataclass(frozen=True)
class Stop:
    meeting_id: str
    stopped_at: datetime
    private: bool


def recent(db: Database) -> list[Stop]:
    """Oldest first. A stop that lies in the future, because the clock was set back, is left out."""
    rows = db.execute(
        """SELECT id, stopped_at, private FROM recording_stops JOIN meetings ON id = meeting_id
           WHERE ? - stopped_at BETWEEN -1 AND ? ORDER BY stopped_at""",
        [time.time(), KEEP_PRIVATE_S],
    )
    return [Stop(id_, datetime.fromtimestamp(at).astimezone(), bool(private)) for id_, at, private in rows]
