"""Telling a data folder in use from a backup, and from a copy that was never finished."""

from contextlib import closing
from pathlib import Path

from appliance.errors import InputError
from appliance.store import meetings
from appliance.store.database import connect_read_only
from appliance.store.layout import DATABASE, RESERVE, UNFINISHED, has_meeting_files

BACK_UP, RESTORE = "back up", "restore"
"""Their actions in the access log."""
_VERSIONS_AT, _WITHOUT_LOG = 18, b"\x01\x01"  # In SQLite's header, for a database that is not in WAL mode.


def is_backup(root: Path) -> bool:
    """A backup's database is not in WAL mode, and its access log has a backup with no restore after it."""
    path = root / DATABASE
    # Asked first, because closing the file would drop the locks of this process's connections to it.
    if not path.is_file() or (root / RESERVE).exists() or (root / f"{DATABASE}-wal").exists():
        return False
    with path.open("rb") as file:
        if not file.read(_VERSIONS_AT + len(_WITHOUT_LOG)).endswith(_WITHOUT_LOG):
            return False
    with closing(connect_read_only(path)) as db:
        query = "SELECT action FROM access_log WHERE action IN (?, ?) ORDER BY id DESC LIMIT 1"
        return db.execute(query, [BACK_UP, RESTORE]).fetchone() == (BACK_UP,)


def refuse_unfinished(root: Path) -> None:
    """Raise for an interrupted backup or restore, which could be mistaken for an empty data folder."""
    path, interrupted = root / DATABASE, (root / UNFINISHED).exists()
    remedy = "run the backup or restore again, or `roombox wipe` it"
    if not (path.exists() and path.stat().st_size):
        if interrupted or has_meeting_files(root):
            state = f"an empty {DATABASE}" if path.exists() else f"no {DATABASE}"
            raise InputError(root, f"has {state}, so it is an unfinished backup or restore; {remedy}")
    elif interrupted:
        with closing(connect_read_only(path)) as db:
            if not meetings.newest_first(db, 1):
                raise InputError(
                    root, f"has {UNFINISHED}, so it is an unfinished backup or restore; {remedy}"
                )


def refuse_changes_to_backup(root: Path) -> None:
    if is_backup(root):
        raise InputError(
            root,
            "is a backup, which is never changed. `list` and `export` read it; "
            f"for all else, make a data folder of it with `roombox --data NEW restore {root}`",
        )
