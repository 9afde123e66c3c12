"""Queueing an event whenever a recording starts, pauses, resumes or stops."""

import threading
from collections.abc import Callable
from contextlib import suppress

from appliance.errors import MeetingBusyError, NoSuchMeetingError
from appliance.room import RoomStatus
from appliance.store import claims, outbox
from appliance.store.library import Library
from appliance.store.status import is_recording


class RecordingEvents:
    """Safe from any thread."""

    def __init__(self, library: Library, status: Callable[[], RoomStatus]) -> None:
        self._library, self._status = library, status
        self._last, self._lock = RoomStatus(), threading.RLock()

    def queue_changes(self) -> None:
        """Queue the events for what the recorder has done since the last call."""
        with self._lock:
            before, now, db = self._last, self._status(), self._library.db
            old, new = (None if status.state == "idle" else status.meeting_id for status in (before, now))
            if old and old != new:
                outbox.recording_changed(db, old, "stopped")
            if new and old != new:
                self.queue_missing_stops()
                outbox.recording_changed(db, new, "started")
            if new and now.state != (before.state if old == new else "recording"):
                outbox.recording_changed(db, new, "paused" if now.state == "paused" else "resumed")
            self._last = now

    def queue_missing_stops(self) -> None:
        """Queue the `stopped` event that a crash left out. A recording in progress can't be claimed."""
        db = self._library.db
        with self._lock:
            for meeting_id in set(outbox.open_recordings(db)) - {self._last.meeting_id}:
                with suppress(MeetingBusyError, NoSuchMeetingError):
                    if is_recording(db, meeting_id):
                        with claims.claim_stored(self._library, meeting_id):
                            pass
                    outbox.recording_changed(db, meeting_id, "stopped")
