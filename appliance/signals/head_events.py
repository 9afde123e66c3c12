"""What the page shows of each head: nods, shakes and attention as spans, and the sensors behind them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import numpy as np

from appliance.config import Config
from appliance.meeting import Progress, no_progress
from appliance.recording.folder import MANIFEST, Kind, Recording
from appliance.recording.tracks import head_events_file, save_track
from appliance.signals.cameras import close_up_takes
from appliance.signals.streams import NOD, RATES, SHAKE, runs

_RATE = RATES["gesture"]


@dataclass(frozen=True, kw_only=True)
class HeadEvents:
    seat: int
    sensors: list[Kind]
    """Those of the person's sensors that gave a signal."""
    nods: list[tuple[float, float]] = field(default_factory=list)
    """Start and end in seconds, like `shakes`."""
    shakes: list[tuple[float, float]] = field(default_factory=list)
    attention: list[tuple[float, float, int]] = field(default_factory=list)
    """Start, end, and the seat that is faced, or TABLE or ELSEWHERE. Nothing where no face was seen."""


def find_head_events(folder: Path, config: Config, progress: Progress = no_progress) -> None:
    """Analyse the close-ups and IMUs for `load_head_events`. The caller holds the meeting's claim."""
    watched = _watched_seats(folder)
    if not watched:
        return
    from appliance.signals.extract import people_sensors

    for sensors in people_sensors(folder, Recording.load(folder), config, progress):
        if sensors.person.seat not in watched:
            continue
        signals = sensors.signal("gesture"), sensors.signal("attention")
        columns = [None if each is None else each[:] for each in signals]
        columns.append(None if sensors.camera is None else sensors.camera[:, 0] * 0)
        columns.append(None if sensors.imu is None else sensors.imu.turning[:, 0] * 0)
        rows = max((len(column) for column in columns if column is not None), default=0)
        filled = [np.full(rows, np.nan) if column is None else column for column in columns]
        save_track(
            head_events_file(folder, sensors.person.seat), np.column_stack([np.arange(rows) / _RATE, *filled])
        )


def head_events_due(folder: Path) -> bool:
    """Whether a close-up or an IMU is still to be analysed."""
    try:
        return not all(head_events_file(folder, seat).exists() for seat in _watched_seats(folder))
    except (OSError, ValueError):  # A deleted or damaged meeting must not stop the worker.
        return False


def load_head_events(folder: Path, merged: Mapping[int, int] | None = None) -> list[HeadEvents]:
    """One for each person of the recording. Until `find_head_events` has run, they list microphones only.

    `merged` leads from a seat that was merged away to the one that remains, which gets the events of both.
    """
    if not (folder / MANIFEST).exists():
        return []
    recording, merged = Recording.load(folder), merged or {}
    files: dict[int, list[Path]] = {}
    for person in recording.people:
        files.setdefault(merged.get(person.seat, person.seat), []).append(
            head_events_file(folder, person.seat)
        )
    heard = bool(recording.audio_files(folder))
    return [_events(seat, own, merged, heard=heard) for seat, own in sorted(files.items())]


def _events(seat: int, files: list[Path], merged: Mapping[int, int], *, heard: bool) -> HeadEvents:
    gestures, attention, gave = [], [], {"microphone": heard, "camera": False, "imu": False}
    for path in files:
        with suppress(FileNotFoundError):
            _, gesture, faced, camera, imu = np.load(path).T
            gestures += _spans(gesture)
            attention += [(start_s, end_s, merged.get(who, who)) for start_s, end_s, who in _spans(faced)]
            gave["camera"] |= bool(np.isfinite(camera).any())
            gave["imu"] |= bool(np.isfinite(imu).any())
    return HeadEvents(
        seat=seat,
        sensors=[kind for kind in get_args(Kind) if gave[kind]],
        nods=sorted((start_s, end_s) for start_s, end_s, kind in gestures if kind == NOD),
        shakes=sorted((start_s, end_s) for start_s, end_s, kind in gestures if kind == SHAKE),
        attention=sorted(attention),
    )


def _watched_seats(folder: Path) -> set[int]:
    if not (folder / MANIFEST).is_file():
        return set()
    recording = Recording.load(folder)
    filmed = {video.seat for video in recording.videos}
    filmed |= {seat for seat, takes in close_up_takes(folder).items() if takes}
    return {person.seat for person in recording.people if person.imu or person.seat in filmed}


def _spans(values: np.ndarray) -> list[tuple[float, float, int]]:
    return [(round(start / _RATE, 2), round(end / _RATE, 2), value) for start, end, value in runs(values)]
