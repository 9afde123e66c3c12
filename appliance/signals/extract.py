"""From a recording folder to every seat's signals. A sensor that fails costs its own signals, and no more."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import soundfile

from appliance.config import Config
from appliance.meeting import Progress, no_progress
from appliance.recording.folder import MIX, Recording
from appliance.recording.imu import table_blocks
from appliance.signals import attention, gestures, motion, pose, prosody
from appliance.signals.streams import OF_SOUND, TABLE, Rows, SeatSignals, Signal
from appliance.signals.stretches import Reader, Stretches, row_count

log = logging.getLogger(__name__)

# Where an IMU knows less of the meeting than this, the camera stands in for the rest.
ENOUGH_IMU = 0.95


def seat_signals(
    folder: Path, wanted: Collection[Signal], config: Config, progress: Progress = no_progress
) -> list[SeatSignals]:
    """For each seat, those of the wanted signals that its sensors give, whole."""
    return [
        {name: rows[:] for name in wanted if (rows := seat.signal(name)) is not None}
        for seat in sensed_seats(folder, config, progress)
    ]


def sensed_seats(folder: Path, config: Config, progress: Progress = no_progress) -> Iterator["SensedSeat"]:
    """Head pose is kept in the folder, so whoever reads a head's signals holds the meeting's claim."""
    recording = Recording.load(folder)
    shared = _Sound(folder / MIX, recording, "sound") if recording.audio_files(folder) else None
    for number, seat in enumerate(recording.seats):
        sound = shared
        if seat.audio and _own_microphones(recording):
            sound = _Sound(folder / seat.audio, recording, f"microphone of seat {number + 1}")
        yield SensedSeat(folder, recording, number, sound, config, progress)
        progress("Reading signals", (number + 1) / len(recording.seats))


class _Sound:
    """A sound file's signals. Seats that share it are given the very same ones."""

    def __init__(self, path: Path, recording: Recording, sensor: str) -> None:
        self._path, self._recording, self._sensor = path, recording, sensor
        self._signals: dict[Signal, Rows | None] = {}
        self._damaged = False

    def signal(self, name: Signal) -> Rows | None:
        if name not in self._signals:
            self._signals[name] = None
            with _or_left_out(self._path.parent, self._sensor):
                self._signals[name] = Stretches(name, self._reader(name), self._recording)
        return self._signals[name]

    @cached_property
    def _intensity(self) -> np.ndarray:
        return prosody.intensity(self._path)

    def _reader(self, name: Signal) -> Reader:
        if name == "intensity":
            return self._intensity.__getitem__
        if name == "pitch":  # The intensity has shown that the whole file can be read.
            return partial(prosody.pitch, self._path, prosody.loud(self._intensity))
        soundfile.info(self._path)
        return self._spectrogram

    def _spectrogram(self, rows: slice) -> np.ndarray:
        if not self._damaged:
            with _or_left_out(self._path.parent, self._sensor):
                return prosody.speech_spectrogram(self._path, rows)
        self._damaged = True
        return np.zeros((0, prosody.BANDS))


@dataclass(frozen=True)
class SensedSeat:
    """Reads each of a seat's sensors when a signal first needs it."""

    folder: Path
    recording: Recording
    number: int
    sound: _Sound | None
    config: Config
    progress: Progress

    def get(self, name: Signal, /) -> Rows | None:
        """Like `signal`, but it keeps nothing of the head's sensors, so many long seats can be at hand."""
        return replace(self).signal(name)

    def signal(self, name: Signal) -> Rows | None:
        if name in OF_SOUND:
            return None if self.sound is None else self.sound.signal(name)
        read = self._head(name)
        return None if read is None else Stretches(name, read, self.recording)

    @cached_property
    def imu(self) -> motion.HeadMotion | None:
        if table := self.recording.seats[self.number].imu:
            with _or_left_out(self.folder, f"IMU of seat {self.number + 1}"):
                found = motion.from_imu(
                    table_blocks(self.folder / table), row_count(self.recording, motion.RATE)
                )
                return found if np.isfinite(found.turning).any() else None
        return None

    @cached_property
    def camera(self) -> np.ndarray | None:
        """The pose as the camera sees it; None if it never saw a face."""

        def reached(seconds: float) -> None:
            share = seconds / max(self.recording.duration_s, 1)
            self.progress("Reading signals", (self.number + share) / len(self.recording.seats))

        with _or_left_out(self.folder, f"camera of seat {self.number + 1}"):
            track = pose.track_head(self.folder, self.recording, self.number, self.config, reached)
            found = motion.on_grid(
                track[:, 0].astype(float), track[:, 1:], row_count(self.recording, motion.RATE)
            )
            return found if np.isfinite(found).any() else None
        return None

    def _head(self, name: Signal) -> Reader | None:
        if name in ("head_pose", "attention"):
            if self.camera is None:
                return None
            seen = pose.from_rest(self.camera) if name == "head_pose" else self._attention(self.camera)
            return seen.__getitem__
        values = None if self.imu is None else _of_motion(name, self.imu)
        if (values is None or np.isfinite(values).mean() < ENOUGH_IMU) and self.camera is not None:
            seen = _of_motion(name, motion.from_pose(self.camera))
            values = seen if values is None else np.where(np.isfinite(values), values, seen)
        if values is None or not np.isfinite(values).any():
            return None
        return partial(motion.spectrogram, values) if name == "head_spectrogram" else values.__getitem__

    def _attention(self, seen: np.ndarray) -> np.ndarray:
        seats, clockwise = len(self.recording.seats), self.config.signals.seating == "clockwise"
        faced = attention.attention(seen, attention.bearings(self.number, seats, clockwise=clockwise))
        if seats > 2 and not _own_microphones(self.recording):
            faced[faced != TABLE] = np.nan  # A transcript's speakers come in no order round the table.
        return faced


def _own_microphones(recording: Recording) -> bool:
    """Otherwise the seats are a transcript's speakers, who share whatever sound there is."""
    return all(seat.audio for seat in recording.seats)


@contextmanager
def _or_left_out(folder: Path, sensor: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The decoders and OpenCV have many errors of their own.
        log.warning("Meeting %s: the %s is left out: %s", folder.name, sensor, error)


def _of_motion(name: Signal, head: motion.HeadMotion) -> np.ndarray:
    if name == "gesture":
        return gestures.gestures(head)
    return motion.moving(motion.speed(head)) if name == "moving" else motion.speed(head)
