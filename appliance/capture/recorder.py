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

from appliance.capture.announcer import Announcer
from appliance.capture.imu import Subscribe
from appliance.capture.sensors import Sensor, close_all, devices, seat_names
from appliance.capture.tape import Tape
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
WARN_FLOORS, WARN_S = 3, 30 * 60


class Follower(Protocol):
    """What works on a meeting while it is recorded."""

    def follow(self, meeting_id: str, claim: ExitStack, stopped: threading.Event) -> None: ...


@dataclass
class _Session:
    meeting_id: str
    tape: Tape
    sensors: list[Sensor]
    claim: ExitStack
    max_s: float
    spare_at_start: float
    ended: threading.Event = field(default_factory=threading.Event)
    stopped: threading.Event = field(default_factory=threading.Event)
    """Later than `ended`: once the takes are closed and the meeting is queued."""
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
        self._announcer = Announcer(self._settings)
        self._commands = threading.RLock()
        self._session: _Session | None = None
        self._why_stopped: str | None = None
        self._closed = False
        self._checked_at = 0.0

    def __enter__(self) -> "Recorder":
        self._announcer.set_lamp("idle")  # A crash may have left it on.
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        self._announcer.close()

    def close(self) -> None:
        """Stop recording, and refuse to start again."""
        with self._commands:
            self._closed = True
            if self._session:
                self._end()

    def status(self) -> RoomStatus:
        session = self._session
        if session is None:
            low = self._can_record and self._space_warning(self._spare_bytes(None), 0)
            return RoomStatus(
                can_record=self._can_record,
                sensors=[health for device in self._devices for health in device.idle_health()],
                warnings=[warning for warning in (self._why_stopped, low) if warning],
            )
        return RoomStatus(
            state="paused" if session.tape.paused else "recording",
            can_record=True,
            meeting_id=session.meeting_id,
            elapsed_s=round(session.tape.now_s, 1),
            sensors=[health for sensor in session.sensors for health in sensor.health()],
            warnings=[session.low_space] if session.low_space else [],
        )

    def unwatched_s(self) -> float:
        """How long a recording in progress has gone without its checks."""
        return time.monotonic() - self._checked_at if self._session else 0

    def start(self, title: str | None = None, *, private: bool = False, seconds: float | None = None) -> str:
        with self._commands:
            if self._session or self._closed:
                raise RoomboxError(
                    "a meeting is already being recorded" if self._session else "shutting down"
                )
            if not self._can_record:
                raise RoomboxError("the room file names no microphone; `roombox doctor` lists them")
            spare = self._spare_bytes(None)
            if spare <= 0:
                raise RoomboxError("the disk is too full to record; delete meetings or free some space")
            sensors = [Sensor(device) for device in self._devices]
            try:
                _wait_for_microphones(sensors)
                meeting_id, tape, claim = self._create(title, private, sensors)
            except BaseException:
                close_all(sensors)
                raise
            max_s = min(seconds or float("inf"), self._settings.max_hours * 3600)
            session = _Session(meeting_id, tape, sensors, claim, max_s, spare)
            self._session, self._why_stopped, self._checked_at = session, None, time.monotonic()
            self._remember(session)
            if self._follower:
                self._follower.follow(meeting_id, claim.pop_all(), session.stopped)
            threading.Thread(target=self._watch, args=[session], name="recorder", daemon=True).start()
            log.info("Recording meeting %s", meeting_id)
            self._announcer.announce("recording")
        self.look_up_booking(meeting_id)
        return meeting_id

    def look_up_booking(self, meeting_id: str) -> None:
        """In the background, where the calendar can neither delay nor break the recording."""

        def look_up(calendar: RoomCalendar) -> None:
            try:
                calendar.recording_started(meeting_id)
            except Exception as error:
                log.warning("No booking was looked up for meeting %s: %s", meeting_id, error)

        if self.calendar:
            threading.Thread(target=look_up, args=[self.calendar], name="booking", daemon=True).start()

    def pause(self) -> None:
        with self._commands:
            tape = self._current().tape
            if not tape.paused:
                tape.pause()
                self._remember(self._session)
                log.info("Paused")
                self._announcer.announce("paused")

    def resume(self) -> None:
        with self._commands:
            tape = self._current().tape
            if tape.paused:
                tape.resume()
                self._remember(self._session)
                log.info("Resumed")
                self._announcer.announce("recording")

    def stop(self) -> None:
        with self._commands:
            self._end()
            self._remember(None)

    def _remember(self, session: _Session | None) -> None:
        """Store what the schedule needs to respect a pause or a private meeting that no person has ended."""
        unstopped = scheduling.Unstopped(session.meeting_id, session.tape.paused) if session else None
        try:
            scheduling.set_unstopped(self._library.db, unstopped)
        except (sqlite3.Error, OSError, RoomboxError) as error:
            log.error("The recorder's state can't be stored: %s", error)

    def _end(self) -> None:
        with self._commands:
            session = self._current()
            session.ended.set()
            duration_s = session.tape.end(session.max_s)
            close_all(session.sensors)
            with session.claim:
                session.claim.callback(session.stopped.set)
                try:
                    status.recording_ended(self._library.db, session.meeting_id, duration_s)
                except (sqlite3.Error, OSError, RoomboxError) as error:  # The worker finds it all the same.
                    log.error("The end of meeting %s can't be stored yet: %s", session.meeting_id, error)
            self._session = None
            log.info("Stopped recording meeting %s", session.meeting_id)
            self._announcer.announce("idle")
            self.on_stop()

    def _current(self) -> _Session:
        if self._session is None:
            raise RoomboxError("nothing is being recorded")
        return self._session

    def _create(self, title: str | None, private: bool, sensors: list[Sensor]) -> tuple[str, Tape, ExitStack]:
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
                tape = Tape(library.folder(meeting_id), journal)
                for sensor in sensors:
                    sensor.tape = tape
                return meeting_id, tape, claim.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise RoomboxError(f"the recording can't be stored: {explain(error)}") from error

    def _watch(self, session: _Session) -> None:
        while not session.ended.wait(min(CHECK_S, max(0, session.max_s - session.tape.now_s))):
            self._checked_at = time.monotonic()
            _log_changes(session)
            reason = self._reason_to_stop(session)
            if reason is not None:
                with self._commands:
                    if self._session is session:
                        if reason:
                            self._why_stopped = f"The last recording stopped by itself: {reason}."
                            log.warning("Stopping: %s", reason)
                        self._end()

    def _reason_to_stop(self, session: _Session) -> str | None:
        """An empty reason is that the length asked for is reached."""
        tape, settings = session.tape, self._settings
        if tape.failure:
            return f"it could not be written ({explain(tape.failure)})"
        if tape.now_s >= session.max_s:
            if session.max_s < settings.max_hours * 3600:
                return ""
            tape.journal.early_end = "time limit"
            return f"it reached the limit of {settings.max_hours:g} hours"
        silent_s = time.monotonic() - max(sensor.voice_at for sensor in session.sensors)
        if 0 < settings.stop_after_silence_minutes * 60 < silent_s:
            return f"nobody was heard for {settings.stop_after_silence_minutes:g} minutes"
        spare = self._spare_bytes(session)
        warning = self._space_warning(spare, (session.spare_at_start - spare) / max(tape.now_s, 60))
        if warning and not session.low_space:
            log.warning("%s", warning)
        session.low_space = warning
        if spare > 0:
            return None
        tape.journal.early_end = "disk full"
        return "the disk is nearly full"

    def _spare_bytes(self, session: _Session | None) -> float:
        """What may still be recorded. The minimum stays free, and so does the space to finish this meeting."""
        reserved = space_to_finish(session.tape.folder) if session else 0
        return shutil.disk_usage(self._library.root).free - self._min_free_bytes - reserved

    def _space_warning(self, spare: float, bytes_per_s: float) -> str | None:
        if spare <= 0:
            return "The disk is too full to record. Delete meetings or free some space."
        if spare < max((WARN_FLOORS - 1) * self._min_free_bytes, WARN_S * bytes_per_s):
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


def _log_changes(session: _Session) -> None:
    for sensor in session.sensors:
        for health in sensor.health():
            if health.problem != session.problems.get(health.name):
                session.problems[health.name] = health.problem
                log.warning("%s: %s", health.name, health.problem or "works again")
