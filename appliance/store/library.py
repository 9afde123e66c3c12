"""The data folder: one database, and a recording folder per meeting."""

import json
import logging
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database

from appliance.analysis.notices import recording_notices
from appliance.analysis.summary import select_summary
from appliance.config import Config
from appliance.errors import (
    InputError,
    MeetingBusyError,
    NoSuchMeetingError,
    RepairedError,
    RoomboxError,
    StoppedError,
)
from appliance.meeting import Meeting, MeetingInfo, Status, default_title
from appliance.recording.folder import CHECKPOINT, Recording
from appliance.store import (
    access_log,
    deletions,
    folder_kinds,
    jobs,
    meetings,
    outbox,
    reserve,
    search,
    status,
)
from appliance.store.database import connect, scrub, transaction
from appliance.store.layout import DATABASE, MEETING, RECORDINGS, STOP, WANTED, remove, remove_own
from appliance.system.faults import is_damage
from appliance.system.locks import locked

log = logging.getLogger(__name__)

# How often a request to give up a claim is looked at, and how long compacting and processing get to follow it.
ASK_S = 0.1
GIVE_UP_S, STOP_S = 3.0, 30.0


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
        """For a command. The page knows who is asking, and logs that itself."""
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
    def creating(self, title: str | None, status: Status, *, private: bool = False) -> Iterator[str]:
        """A new meeting with an empty folder, claimed for the block. Gives its id."""
        now = datetime.now().astimezone()
        meeting = MeetingInfo(
            id=f"{now:%Y%m%d-%H%M}-{secrets.token_hex(4)}",
            title=title or default_title(now),
            status=status,
            started_at=now.isoformat(timespec="seconds"),
            received_at=now.isoformat(timespec="seconds"),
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

    @contextmanager
    def revising(self, meeting_id: str) -> Iterator[None]:
        """One transaction for a change to a meeting, its new summary and the message that announces it."""
        with self.writing():
            yield
            self.revise(meeting_id)

    def revise(self, meeting_id: str) -> None:
        """End a change, within `writing`."""
        meeting = self.load(meeting_id)
        if meeting.scored:
            with suppress(
                OSError, ValueError
            ):  # A damaged folder must not keep a meeting from being made private.
                notices = recording_notices(Recording.load(self.folder(meeting_id)), meeting.participants)
                meetings.set_notices(self.db, meeting_id, notices)
            meetings.set_summary(self.db, meeting_id, select_summary(meeting.utterances, self.config.summary))
            meetings.update(self.db, meeting_id, revision=meeting.revision + 1)
            revised = meetings.info(self.db, meeting_id)
            outbox.meeting_revised(self.db, revised, publishing=self.config.mqtt is not None)

    def delete(self, meeting_id: str, *, scrubbing: bool = True) -> None:
        """For good. Scrubbing rewrites the whole database, so whoever deletes many calls `finish_deletions`."""
        meeting = meetings.info(self.db, meeting_id)
        if meeting.status == "recording":  # Only one that was interrupted can be claimed.
            with self.claim_stored(meeting_id):
                self.discard(meeting_id)
        else:
            patience_s = GIVE_UP_S if meeting.status in ("ready", "failed") else STOP_S
            # An import that is asked to stop discards its meeting itself.
            with suppress(NoSuchMeetingError), self._claim_by_asking(meeting_id, STOP, patience_s):
                self.discard(meeting_id)
        if scrubbing:
            self.finish_deletions()

    def discard(self, meeting_id: str) -> None:
        """Remove a meeting that the caller has claimed.

        One transaction removes its text and notes that its files must go. Until then the meeting is whole,
        and from then on `finish_deletions` completes the work after any crash.
        """
        with reserve.writing(self.db):
            _remove_rows(self.db, meeting_id)
        self._remove_files(meeting_id)

    def _remove_deleted_files(self) -> list[str]:
        """Gives the unfinished deletions that have no files left."""
        removed = []
        for meeting_id in deletions.unfinished(self.db):
            try:
                self._remove_files(meeting_id)
                removed.append(meeting_id)
            except InputError as error:
                log.warning("%s", error)
        return removed

    def finish_deletions(self) -> None:
        """Remove the last traces of deleted meetings. What a full disk prevents is left for the next call."""
        removed = self._remove_deleted_files()
        if not removed:
            return
        with reserve.writing(self.db):
            try:
                search.purge(self.db)
                purged = True
            except sqlite3.OperationalError as error:
                log.warning("Deleted words stay in the search index until the disk has room: %s", error)
                purged = False
            if search.repairing(scrub)(self.db) and purged:
                for meeting_id in removed:
                    deletions.finish(self.db, meeting_id)

    def queue_again(self, meeting_id: str) -> None:
        """Have the next run of a claimed meeting start from its recording, with today's settings."""
        (self.folder(meeting_id) / CHECKPOINT).unlink(missing_ok=True)
        status.queue(self.db, meeting_id)

    def stop_processing(self, meeting_id: str) -> None:
        """Take a meeting out of the queue. It keeps its earlier result, or else its recording."""
        with self._claim_by_asking(meeting_id, STOP, STOP_S), reserve.writing(self.db), transaction(self.db):
            status.run_stopped(self.db, meeting_id)
            jobs.forget_failures(self.db, meeting_id, "process")

    def claim_from_worker(self, meeting_id: str) -> AbstractContextManager[None]:
        """The worker may be compacting a finished meeting for a long time, and is asked to give it up."""
        return self._claim_by_asking(meeting_id, WANTED, GIVE_UP_S)

    def is_asked(self, meeting_id: str, request: str) -> bool:
        """Whether someone is waiting for the claim. A request counts only while its maker holds its lock."""
        try:
            with locked(self.folder(meeting_id) / request, BlockingIOError(), shared=True):
                return False
        except OSError as error:
            return isinstance(error, BlockingIOError)

    def raise_if_stopped(self, meeting_id: str) -> None:
        if self.is_asked(meeting_id, STOP):
            raise StoppedError(meeting_id)

    @contextmanager
    def _claim_by_asking(self, meeting_id: str, request: str, patience_s: float) -> Iterator[None]:
        marker, deadline = self.folder(meeting_id) / request, time.monotonic() + patience_s
        with ExitStack() as claim:
            with ExitStack() as asking:
                with suppress(OSError):  # Its folder may be missing, or its disk too full even for this.
                    marker.touch()
                    asking.enter_context(locked(marker, None))
                    asking.callback(marker.unlink, missing_ok=True)
                while True:
                    try:
                        claim.enter_context(self.claim_stored(meeting_id))
                        break
                    except MeetingBusyError:
                        if time.monotonic() >= deadline:
                            raise
                    time.sleep(ASK_S)
            yield

    def _remove_files(self, meeting_id: str) -> None:
        folder = self.folder(meeting_id)
        try:
            remove_own(folder, MEETING)
            remove(folder)
        except OSError as error:
            cause = f"the meeting is deleted, but not yet its files ({error.strerror}); check the disk"
            raise InputError(folder, cause) from error


def sole_recorder(root: Path) -> AbstractContextManager[None]:
    """The right to record into a data folder, which one process has at a time."""
    remedy = "record with `roombox start`, or end it first"
    return locked(root, RoomboxError(f"`roombox run` or `roombox record` is already using {root}; {remedy}"))


@search.repairing
def _remove_rows(db: Database, meeting_id: str) -> None:
    with transaction(db):
        outbox.meeting_deleted(db, meetings.info(db, meeting_id))
        meetings.remove(db, meeting_id)
        deletions.begin(db, meeting_id)
