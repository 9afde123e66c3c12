"""The data folder: one database, and a recording folder per meeting."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from appliance.config import Config
from appliance.errors import NoSuchMeetingError, RepairedError
from appliance.meeting import Meeting
from appliance.store import access_log, folder_kinds, meetings, reserve, search
from appliance.store.database import connect, transaction
from appliance.store.layout import DATABASE, RECORDINGS
from appliance.system.faults import is_damage


class Library:
    """Everything that a box has stored. It may be shared by threads: each gets its own connection."""

    def __init__(self, root: Path, config: Config) -> None:
        self.root = root.absolute()
        self.config = config
        self.recordings = self.root / RECORDINGS
        self._local = threading.local()
        folder_kinds.refuse_unfinished(self.root)
        folder_kinds.refuse_changes_to_backup(self.root)
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.recordings.mkdir(mode=0o700, exist_ok=True)

    @property
    def db(self) -> Database:
        if not hasattr(self._local, "db"):
            with reserve.available(self.root):
                self._local.db = connect(self.root / DATABASE)
                # The first read makes the log's index, which needs space too.
                self._local.db.execute("SELECT count(*) FROM sqlite_master").fetchall()
            reserve.fill(self.root, create=True)
        return self._local.db

    def close(self) -> None:
        """Close this thread's connection."""
        if hasattr(self._local, "db"):
            with reserve.available(self.root):
                self._local.db.close()
            del self._local.db

    def log_access(self, action: str, meeting_id: str | None = None) -> None:
        """Log what a command did. The page logs for itself, because it knows who is asking."""
        access_log.record(self.db, action, meeting_id)

    def folder(self, meeting_id: str) -> Path:
        if not meeting_id.replace("-", "").isalnum():
            raise NoSuchMeetingError(meeting_id)
        return self.recordings / meeting_id

    def load(self, meeting_id: str, *, words: bool = False) -> Meeting:
        try:
            return meetings.load(self.db, meeting_id, words=words)
        except json.JSONDecodeError as error:  # SQLite doesn't check what a row holds.
            raise sqlite3.DatabaseError(f"meeting {meeting_id} can't be read") from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction. If it meets a damaged search index, that is rebuilt for the next try."""
        try:
            with transaction(self.db):
                yield
        except sqlite3.Error as error:
            if is_damage(error) and search.repair(self.db):
                raise RepairedError() from error
            raise
        reserve.fill(self.root)
