"""Backing up a data folder while it is in use, and restoring it. A backup is itself a data folder."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from appliance.control import sole_recorder
from appliance.errors import InputError, MeetingBusyError, NoSuchMeetingError, RoomboxError
from appliance.files import sync
from appliance.folders import remove
from appliance.library import FOLDERS, RECORDINGS, Library
from appliance.meeting import Progress, no_progress
from appliance.store import access_log, meetings, outbox
from appliance.store.database import BEFORE_MIGRATION, DATABASE, connect, scrub, snapshot

log = logging.getLogger(__name__)

# Uploads that are arriving, and drafts of files that are being replaced.
_UNFINISHED = shutil.ignore_patterns("upload-*", ".*")


def back_up(library: Library, target: Path, progress: Progress = no_progress) -> tuple[int, list[str]]:
    """Gives the number of meetings copied, and the ids of those left out because they are being recorded.

    The database is copied first. The other way round, a stretch that is erased meanwhile would be gone from
    the backup's transcript and still in its sound.
    """
    if not (library.root / DATABASE).exists():
        raise InputError(library.root, "holds no Roombox database, so there is nothing to back up")
    if target.resolve().is_relative_to(library.root.resolve()):
        raise InputError(target, "is inside the data folder, where deleted meetings must not live on")
    if target.exists() and any(target.iterdir()):
        raise InputError(target, "is not empty; name a new folder for each backup")
    target.mkdir(mode=0o700, exist_ok=True)
    access_log.record(library.db, "back up")
    with _copying(library.root, target) as db:
        stored, recording, left_out = meetings.newest_first(db), [], []
        for done, meeting in enumerate(stored):
            progress("Copying", done / len(stored))
            try:
                with library.claim_stored(meeting.id, wait=meeting.status != "recording"):
                    _copy(library.folder(meeting.id), target / RECORDINGS / meeting.id)
            except MeetingBusyError:
                recording.append(meeting.id)
                left_out.append(meeting)
            except NoSuchMeetingError:
                left_out.append(meeting)
        for meeting in left_out:
            outbox.meeting_deleted(db, meeting)
            meetings.remove(db, meeting.id)
        if left_out:
            scrub(db)
    return len(stored) - len(left_out), recording


def restore(source: Path, root: Path, progress: Progress = no_progress) -> int:
    """Fill a data folder that holds nothing yet. The backup is only read. Gives the number of meetings."""
    if not (source / DATABASE).is_file():
        raise InputError(source, f"has no {DATABASE}, so it is not a finished backup")
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with sole_recorder(root):
        if (root / DATABASE).exists():
            raise InputError(root, "already holds a database; `roombox wipe` it, or name another with --data")
        with _copying(source, root) as db:
            stored = meetings.newest_first(db)
            for done, meeting in enumerate(stored):
                progress("Copying", done / len(stored))
                folder = source / RECORDINGS / meeting.id
                if not folder.is_dir():
                    log.warning("%s is missing, so that meeting comes back without its media", folder)
                _copy(folder, root / RECORDINGS / meeting.id)
            # Subscribers may hold later revisions than the backup, and would ignore an edit or a deletion
            # with a lower one. No meeting is revised once a second, so the time is above them all.
            outbox.raise_revisions(db, int(time.time()))
            access_log.record(db, "restore")
    return len(stored)


@contextmanager
def _copying(source: Path, target: Path) -> Iterator[Database]:
    """The copy's database, for the block to add its meetings' folders. A failure takes back what was added.

    The database gets its name last, so that even after a power cut a folder that has one is whole.
    """
    for leftover in target.glob(f"{DATABASE}?*"):  # SQLite would take an old log for the new database's.
        leftover.unlink()
    draft, before = target / f"{DATABASE}.unfinished", set(target.iterdir())
    try:
        snapshot(source / DATABASE, draft)
        with closing(_open_copy(draft, source / DATABASE)) as db:
            (target / RECORDINGS).mkdir(mode=0o700, exist_ok=True)
            yield db
            db.execute("PRAGMA journal_mode = DELETE")  # One file, which opens on a read-only disk too.
        for name in set(FOLDERS) - {RECORDINGS}:
            _copy(source / name, target / name)
        (target / BEFORE_MIGRATION).unlink(missing_ok=True)  # The source is as good.
        draft.rename(target / DATABASE)
        sync(target)
    except BaseException:
        for path in set(target.iterdir()) - before:
            remove(path)
        raise


def _open_copy(draft: Path, original: Path) -> Database:
    try:
        return connect(draft)
    except InputError as error:
        raise InputError(original, error.cause) from None


def _copy(source: Path, target: Path) -> None:
    if not source.is_dir():
        return
    try:
        shutil.copytree(source, target, ignore=_UNFINISHED, dirs_exist_ok=True)
    except shutil.Error as error:
        (_, _, first_cause), *_ = error.args[0]
        raise RoomboxError(f"copying failed, and nothing of it is kept: {first_cause}") from None
    for path in (*target.rglob("*"), target, target.parent):
        sync(path)
