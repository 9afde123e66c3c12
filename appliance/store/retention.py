"""Deleting media and text once they are older than the room file allows. By default nothing is."""

import logging
import sqlite3
import time
from datetime import datetime
from pathlib import Path

from appliance.errors import InputError, MeetingBusyError, NoSuchMeetingError
from appliance.meeting import MeetingInfo
from appliance.recording.folder import MANIFEST, Recording
from appliance.store import access_log, claims, deletions, meetings
from appliance.store.layout import MEDIA, own_paths, remove_own
from appliance.store.library import Library

log = logging.getLogger(__name__)

DAY_S = 86_400
# A box without a clock battery starts in the past. No meeting was recorded before 1 January 2025.
EARLIEST_REAL_TIME = 1_735_689_600


def expire(library: Library) -> None:
    storage = library.config.storage
    if storage.keep_media_days is None and storage.keep_text_days is None:
        return
    for meeting in meetings.newest_first(library.db):
        folder = library.folder(meeting.id)
        if meeting.status not in ("ready", "failed"):
            continue
        try:
            days = (time.time() - _received_at(meeting, folder)) / DAY_S
            if storage.keep_text_days and days > storage.keep_text_days:
                deletions.delete(library, meeting.id, scrubbing=False)
                access_log.record(library.db, "delete", meeting.id, who="retention")
            elif storage.keep_media_days and days > storage.keep_media_days and _has_media(folder):
                with claims.claim_stored(library, meeting.id):
                    _remove_media(folder)
                access_log.record(library.db, "delete media", meeting.id, who="retention")
        except (MeetingBusyError, NoSuchMeetingError):
            continue
        # One damaged folder must not stop the others from expiring.
        except (InputError, OSError, ValueError, sqlite3.Error) as error:
            log.warning("Meeting %s can't be expired: %s", meeting.id, error)
    deletions.finish(library)


def _received_at(meeting: MeetingInfo, folder: Path) -> float:
    """If the clock was unset when a meeting arrived, its age counts from the first check with the clock set."""
    received = datetime.fromisoformat(meeting.received_at).timestamp()
    if received >= EARLIEST_REAL_TIME:
        return received
    stamp = folder / "first-seen.json"
    if time.time() < EARLIEST_REAL_TIME or not folder.exists():
        return time.time()
    if not stamp.exists():
        stamp.write_text("{}")
    return stamp.stat().st_mtime


def _has_media(folder: Path) -> bool:
    return any(own_paths(folder, MEDIA))


def _remove_media(folder: Path) -> None:
    """The manifest changes first, so that it never names a file that is gone."""
    if (folder / MANIFEST).exists():
        Recording.load(folder).without_media().save(folder)
    remove_own(folder, MEDIA)
