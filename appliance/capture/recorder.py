"""The room's recorder: start, pause and stop, and the reasons for which it stops by itself."""

import logging
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Protocol

from appliance.capture.devices import devices, seat_names
from appliance.capture.imu import Subscribe
from appliance.capture.indicator import StateIndicator
from appliance.capture.sensors import Sensor, close_all
from appliance.capture.writers import JournalWriter
from appliance.errors import RoomboxError
from appliance.recording.journal import Journal, space_to_finish
from appliance.room import RoomCalendar, RoomStatus
from appliance.store import claims, holds, scheduling, status
from appliance.store.library import Library
from appliance.system.child import explain

log = logging.getLogger(__name__)

CHECK_S = 0.25
# How long `start` waits for the first microphone, and then for the others. Late ones join when they can.
FIRST_MICROPHONE_S, OTHER_MICROPHONES_S = 15.0, 3.0
# The warning comes when the free space is under this many times the minimum, or would last for less than this.
LOW_SPACE_FACTOR, LOW_SPACE_S = 3, 30 * 60


class Follower(Protocol):
    """What works on a meeting while it is recorded."""

    def follow(self, meeting_id: str, claim: ExitStack, stopped: threading.Event) -> None: ...


@dataclass
class _ActiveRecording:
    meeting_id: str
    journal_writer: JournalWriter
    sensors: list[Sensor]
    claim: ExitStack
    max_s: float
    spare_at_start: float
    ended: threading.Event = field(default_factory=threading.Event)
    stopped: threading.Event = field(default_factory=threading.Event)
    """Set after `ended`, once the takes are closed and the meeting is queued."""
    problems: dict[str, str | None] = field(default_factory=dict)
    low_space: str | None = None


class Recorder:
    """The `Room`. No device is open while it is idle. Leaving its block stops a recording in good order."""

    def __init__(
        self, library: Library, subscribe: Subscribe | None = None, follower: Follower | None = None
    ) -> None:
        self.calendar: RoomCalendar | None = None
        self.on_stop: Callable[[], None] = lambda: None
        self._library = library
        self._follower = follower
        self._settings = library.config.recorder
        self._min_free_bytes = library.config.storage.min_free_mb * 1e6
        self._devices = list(devices(library.config, subscribe))
        self._can_record = any(device.track.kind == "microphone" for device in self._devices)
        self._indicator = StateIndicator(self._settings)
        self._commands = threading.RLock()
        self._active: _ActiveRecording | None = None
        self._why_stopped: str | None = None
        self._closed = False
        self._checked_at = 0.0

    def __enter__(self) -> "Recorder":
        self._indicator.set_lamp("idle")  # A crash may have left it on.
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        self._indicator.close()

    def close(self) -> None:
        """Stop recording, and refuse to start again."""
        with self._commands:
            self._closed = True
            if self._active:
                self._end()

    def status(self) -> RoomStatus:
        active = self._active
        if active is None:
            low = self._can_record and self._space_warning(self._spare_bytes(None), 0)
            return RoomStatus(
                can_record=self._can_record,
                sensors=[health for device in self._devices for health in device.idle_health()],
                warnings=[warning for warning in (self._why_stopped, low) if warning],
            )
        return RoomStatus(
            state="paused" if active.journal_writer.paused else "recording",
            can_record=True,
            meeting_id=active.meeting_id,
            elapsed_s=round(active.journal_writer.now_s, 1),
            sensors=[health for sensor in active.sensors for health in sensor.health()],
            warnings=[active.low_space] if active.low_space else [],
        )

    def unchecked_s(self) -> float:
        """How long a recording in progress has gone without its checks."""
        return time.monotonic() - self._checked_at if self._active else 0

    def start(self, title: str | None = None, *, private: bool = False, seconds: float | None = None) -> str:
        with self._commands:
            if self._active or self._closed:
                raise RoomboxError("a meeting is already being recorded" if self._active else "shutting down")
            if not self._can_record:
                raise RoomboxError("the room file names no microphone; `roombox doctor` lists them")
            spare = self._spare_bytes(None)
            if spare <= 0:
                raise RoomboxError("the disk is too full to record; delete meetings or free some space")
            sensors = [Sensor(device) for device in self._devices]
            try:
                _wait_for_microphones(sensors)
                meeting_id, journal_writer, claim = self._create(title, private, sensors)
            except BaseException:
                close_all(sensors)
                raise
            max_s = min(seconds or float("inf"), self._settings.max_hours * 3600)
            active = _ActiveRecording(meeting_id, journal_writer, sensors, claim, max_s, spare)
            self._active, self._why_stopped, self._checked_at = active, None, time.monotonic()
            self._store_unstopped(active)
            if self._follower:
                self._follower.follow(meeting_id, claim.pop_all(), active.stopped)
            threading.Thread(target=self._watch, args=[active], name="recorder", daemon=True).start()
            log.info("Recording meeting %s", meeting_id)
            self._indicator.indicate("recording")
        self.look_up_booking(meeting_id)
        return meeting_id

    def look_up_booking(self, meeting_id: str) -> None:
        """Look the booking up in a thread, so that the calendar can neither delay nor break the recording."""

        def look_up(calendar: RoomCalendar) -> None:
            try:
                calendar.recording_started(meeting_id)
            except Exception as error:
                log.warning("No booking was looked up for meeting %s: %s", meeting_id, error)

        if self.calendar:
            threading.Thread(target=look_up, args=[self.calendar], name="booking", daemon=True).start()

    def pause(self) -> None:
        with self._commands:
            journal_writer = self._current().journal_writer
            if not journal_writer.paused:
                journal_writer.pause()
                self._store_unstopped(self._active)
                log.info("Paused")
                self._indicator.indicate("paused")

    def resume(self) -> None:
        with self._commands:
            journal_writer = self._current().journal_writer
            if journal_writer.paused:
                journal_writer.resume()
                self._store_unstopped(self._active)
                log.info("Resumed")
                self._indicator.indicate("recording")

    def stop(self) -> None:
        with self._commands:
            self._end()
            self._store_unstopped(None)

    def _store_unstopped(self, active: _ActiveRecording | None) -> None:
        """Store what the schedule needs to respect a pause or a private meeting that no person has ended."""
        unstopped = scheduling.Unstopped(active.meeting_id, active.journal_writer.paused) if active else None
        try:
            scheduling.set_unstopped(self._library.db, unstopped)
        except (sqlite3.Error, OSError, RoomboxError) as error:
            log.error("The recorder's state can't be stored: %s", error)

    def _end(self) -> None:
        with self._commands:
            active = self._current()
            active.ended.set()
            duration_s = active.journal_writer.end(active.max_s)
            close_all(active.sensors)
            with active.claim:
                active.claim.callback(active.stopped.set)
                try:
                    status.recording_ended(self._library.db, active.meeting_id, duration_s)
                except (sqlite3.Error, OSError, RoomboxError) as error:  # The worker will still find it.
                    log.error("The end of meeting %s can't be stored yet: %s", active.meeting_id, error)
            self._active = None
            log.info("Stopped recording meeting %s", active.meeting_id)
            self._indicator.indicate("idle")
            self.on_stop()

    def _current(self) -> _ActiveRecording:
        if self._active is None:
            raise RoomboxError("nothing is being recorded")
        return self._active

    def _create(
        self, title: str | None, private: bool, sensors: list[Sensor]
    ) -> tuple[str, JournalWriter, ExitStack]:
        library = self._library
        try:
            with ExitStack() as claim:
                meeting_id = claim.enter_context(
                    claims.claim_new(library, title, "recording", private=private)
                )
                if library.config.calendar:  # Before any sound is stored, so that no summary comes first.
                    holds.begin(library.db, meeting_id)
                tracks = [device.track for device in self._devices]
                journal = Journal(origin_s=time.monotonic(), seats=seat_names(library.config), tracks=tracks)
                journal_writer = JournalWriter(library.folder(meeting_id), journal)
                for sensor in sensors:
                    sensor.journal_writer = journal_writer
                return meeting_id, journal_writer, claim.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise RoomboxError(f"the recording can't be stored: {explain(error)}") from error

    def _watch(self, active: _ActiveRecording) -> None:
        while not active.ended.wait(min(CHECK_S, max(0, active.max_s - active.journal_writer.now_s))):
            self._checked_at = time.monotonic()
            _log_changes(active)
            reason = self._reason_to_stop(active)
            if reason is not None:
                with self._commands:
                    if self._active is active:
                        if reason:
                            self._why_stopped = f"The last recording stopped by itself: {reason}."
                            log.warning("Stopping: %s", reason)
                        self._end()

    def _reason_to_stop(self, active: _ActiveRecording) -> str | None:
        """Why the recording must stop, or None. The reason is empty when the requested length is reached."""
        journal_writer, settings = active.journal_writer, self._settings
        if journal_writer.failure:
            return f"it could not be written ({explain(journal_writer.failure)})"
        if journal_writer.now_s >= active.max_s:
            if active.max_s < settings.max_hours * 3600:
                return ""
            journal_writer.journal.early_end = "time limit"
            return f"it reached the limit of {settings.max_hours:g} hours"
        silent_s = time.monotonic() - max(sensor.voice_at for sensor in active.sensors)
        if 0 < settings.stop_after_silence_minutes * 60 < silent_s:
            return f"nobody was heard for {settings.stop_after_silence_minutes:g} minutes"
        spare = self._spare_bytes(active)
        warning = self._space_warning(spare, (active.spare_at_start - spare) / max(journal_writer.now_s, 60))
        if warning and not active.low_space:
            log.warning("%s", warning)
        active.low_space = warning
        if spare > 0:
            return None
        journal_writer.journal.early_end = "disk full"
        return "the disk is nearly full"

    def _spare_bytes(self, active: _ActiveRecording | None) -> float:
        """The free space, less the minimum that must stay free and the space needed to finish this meeting."""
        reserved = space_to_finish(active.journal_writer.folder) if active else 0
        return shutil.disk_usage(self._library.root).free - self._min_free_bytes - reserved

    def _space_warning(self, spare: float, bytes_per_s: float) -> str | None:
        if spare <= 0:
            return "The disk is too full to record. Delete meetings or free some space."
        if spare < max((LOW_SPACE_FACTOR - 1) * self._min_free_bytes, LOW_SPACE_S * bytes_per_s):
            return "The disk is filling up, and recording ends when it is nearly full. Delete old meetings."
        return None


def _wait_for_microphones(sensors: list[Sensor]) -> None:
    microphones = [sensor for sensor in sensors if sensor.device.track.kind == "microphone"]
    deadline = time.monotonic() + FIRST_MICROPHONE_S
    while time.monotonic() < deadline and not all(each.delivering or each.failure for each in microphones):
        if any(each.delivering for each in microphones):
            deadline = min(deadline, time.monotonic() + OTHER_MICROPHONES_S)
        time.sleep(0.02)
    if not any(each.delivering for each in microphones):
        causes = "; ".join(f"{each.device.address}: {each.health()[0].problem}" for each in microphones)
        raise RoomboxError(f"no microphone works ({causes}); `roombox doctor` lists the devices")


def _log_changes(active: _ActiveRecording) -> None:
    for sensor in active.sensors:
        for health in sensor.health():
            if health.problem != active.problems.get(health.name):
                active.problems[health.name] = health.problem
                log.warning("%s: %s", health.name, health.problem or "works again")
