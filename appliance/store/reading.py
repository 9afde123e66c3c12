"""The library for commands that only read. They work on a backup, and on a full or read-only disk."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from sqlite_utils import Database

from appliance.config import Config
from appliance.errors import RoomboxError
from appliance.store import deletions, folder_kinds
from appliance.store.database import connect_read_only, in_memory
from appliance.store.layout import DATABASE, RECORDINGS
from appliance.store.library import Library

log = logging.getLogger(__name__)


class ReadOnlyLibrary(Library):
    """For one thread. A folder that holds nothing yet reads as empty, and is not created."""

    def __init__(self, root: Path, config: Config) -> None:
        self.root = root.absolute()
        self.config = config
        self.recordings = self.root / RECORDINGS

    @cached_property
    def db(self) -> Database:
        folder_kinds.refuse_unfinished(self.root)
        return connect_read_only(self.root / DATABASE) if (self.root / DATABASE).exists() else in_memory()

    def close(self) -> None:
        if "db" in vars(self):
            self.db.close()

    def log_access(self, action: str, meeting_id: str | None = None) -> None:
        """Log the access unless this is a backup. On a disk that can't be written, only warn."""
        if folder_kinds.is_backup(self.root):
            return
        try:
            with self._writable() as library:
                library.log_access(action, meeting_id)
        except (RoomboxError, OSError, sqlite3.OperationalError) as error:
            log.warning("This is not in the access log: %s", error)

    def finish_deletions(self) -> None:
        """Finish interrupted deletions if the disk allows, so that no unlisted meeting keeps its files."""
        if any(self.folder(each).exists() for each in deletions.unfinished(self.db)):
            with suppress(RoomboxError, OSError), self._writable() as library:
                deletions.finish(library)

    @contextmanager
    def _writable(self) -> Iterator[Library]:
        with closing(Library(self.root, self.config)) as library:
            yield library
