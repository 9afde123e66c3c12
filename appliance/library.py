"""The data folder: one database, and a recording folder per meeting."""

import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database

from appliance.analysis.summary import select_summary
from appliance.config import Config
from appliance.errors import MeetingBusyError, NoSuchMeetingError
from appliance.folders import locked
from appliance.meeting import Meeting, MeetingInfo, Status
from appliance.store import meetings, outbox
from appliance.store.database import DATABASE, connect, scrub, transaction

RECORDINGS = "recordings"
# With the database, all that is stored: also the room's trained models, and the page's certificate.
FOLDERS = (RECORDINGS, "models", "web")
# An empty file in a meeting's folder, by which a deletion tells the worker that it is waiting.
WANTED = "wanted"
GIVE_UP_S = 3.0


class Library:
    """Everything that a box has stored. It may be shared by threads: each gets its own connection."""

    def __init__(self, root: Path, config: Config) -> None:
        self.root = root.absolute()
        self.config = config
        self.recordings = self.root / RECORDINGS
        self._local = threading.local()
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.recordings.mkdir(mode=0o700, exist_ok=True)

    @property
    def db(self) -> Database:
        if not hasattr(self._local, "db"):
            self._local.db = connect(self.root / DATABASE)
        return self._local.db

    def folder(self, meeting_id: str) -> Path:
        if not meeting_id.replace("-", "").isalnum():
            raise NoSuchMeetingError(meeting_id)
        return self.recordings / meeting_id

    def load(self, meeting_id: str) -> Meeting:
        return meetings.load(self.db, meeting_id)

    @contextmanager
    def creating(self, title: str | None, status: Status, *, private: bool = False) -> Iterator[str]:
        """A new meeting with an empty folder, claimed for the block. Gives its id."""
        now = datetime.now().astimezone()
        meeting = MeetingInfo(
            id=f"{now:%Y%m%d-%H%M}-{secrets.token_hex(4)}",
            title=title or f"Meeting of {now:%Y-%m-%d %H:%M}",
            status=status,
            started_at=now.isoformat(timespec="seconds"),
            private=private,
        )
        db = self.db
        with self.claim(meeting.id):
            meetings.add(db, meeting)
            yield meeting.id

    @contextmanager
    def claim(self, meeting_id: str, *, wait: bool = False) -> Iterator[None]:
        """The sole right to change a meeting's folder, or MeetingBusyError unless it may `wait`.

        A claim ends with its process, so an unfinished meeting that can be claimed was interrupted.
        """
        folder = self.folder(meeting_id)
        folder.mkdir(mode=0o700, exist_ok=True)
        with locked(folder, None if wait else MeetingBusyError(meeting_id)):
            yield

    @contextmanager
    def claim_stored(self, meeting_id: str, *, wait: bool = False) -> Iterator[None]:
        """Like `claim`, but NoSuchMeetingError if the meeting doesn't exist or has just been deleted."""
        with self.claim(meeting_id, wait=wait):
            try:
                meetings.info(self.db, meeting_id)
            except NoSuchMeetingError:
                with suppress(OSError):  # Claiming made it, unless it holds something.
                    self.folder(meeting_id).rmdir()
                raise
            yield

    @contextmanager
    def revising(self, meeting_id: str) -> Iterator[None]:
        """One transaction for a change to a meeting, its new summary and the message that announces it."""
        with transaction(self.db):
            yield
            meeting = self.load(meeting_id)
            if meeting.backend is None:  # Never scored, so there is no summary to revise.
                return
            meetings.set_summary(self.db, meeting_id, select_summary(meeting.utterances, self.config.summary))
            meetings.update(self.db, meeting_id, revision=meeting.revision + 1)
            revised = meetings.info(self.db, meeting_id)
            outbox.meeting_revised(self.db, revised, publishing=self.config.mqtt is not None)

    def delete(self, meeting_id: str, *, scrubbing: bool = True) -> None:
        """For good. Scrubbing rewrites the whole database, so whoever deletes many does it once."""
        finished = meetings.info(self.db, meeting_id).status in ("ready", "failed")
        with self.claim_from_worker(meeting_id, GIVE_UP_S if finished else 0):
            self.discard(meeting_id)
        if scrubbing:
            scrub(self.db)

    def discard(self, meeting_id: str) -> None:
        """Remove a meeting that the caller has claimed. Files go first, so a crash hides none."""
        shutil.rmtree(self.folder(meeting_id))
        with transaction(self.db):
            outbox.meeting_deleted(self.db, meetings.info(self.db, meeting_id))
            meetings.remove(self.db, meeting_id)

    def claim_from_worker(self, meeting_id: str, patience_s: float = GIVE_UP_S) -> ExitStack:
        """The worker may be compacting a finished meeting for a long time, and is asked to give it up."""
        claim, marker, deadline = ExitStack(), self.folder(meeting_id) / WANTED, time.monotonic() + patience_s
        while True:
            try:
                claim.enter_context(self.claim_stored(meeting_id))
                marker.unlink(missing_ok=True)
                return claim
            except MeetingBusyError:
                if time.monotonic() >= deadline:
                    marker.unlink(missing_ok=True)
                    raise
            with suppress(OSError):
                marker.touch()
            time.sleep(0.1)
