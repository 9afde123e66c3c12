"""What the page shows of each head: nods, shakes and attention as spans, and the sensors behind them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from appliance.config import Config
from appliance.meeting import Progress, no_progress
from appliance.recording.folder import MANIFEST, Recording
from appliance.recording.tracks import head_events_file, save_track
from appliance.signals.cameras import close_up_takes
from appliance.signals.streams import NOD, RATES, SHAKE, runs

Sensor = Literal["microphone", "camera", "imu"]
Span = tuple[float, float]
"""Start and end, in seconds."""
_RATE = RATES["gesture"]


@dataclass(frozen=True, kw_only=True)
class HeadEvents:
    seat: int
    sensors: list[Sensor]
    """Those of the seat's sensors that gave a signal."""
    nods: list[Span] = field(default_factory=list)
    shakes: list[Span] = field(default_factory=list)
    attention: list[tuple[float, float, int]] = field(default_factory=list)
    """Start, end, and the seat that is faced, or TABLE or ELSEWHERE. Nothing where no face was seen."""


def find_head_events(folder: Path, config: Config, progress: Progress = no_progress) -> None:
    """Analyse the close-ups and IMUs for `load_head_events`. The caller holds the meeting's claim."""
    watched = _watched_seats(folder)
    if not watched:
        return
    from appliance.signals.extract import sensed_seats

    for seat in sensed_seats(folder, config, progress):
        if seat.number not in watched:
            continue
        columns = [
            None if each is None else each[:] for each in (seat.signal("gesture"), seat.signal("attention"))
        ]
        columns.append(None if seat.camera is None else seat.camera[:, 0] * 0)
        columns.append(None if seat.imu is None else seat.imu.turning[:, 0] * 0)
        rows = max((len(column) for column in columns if column is not None), default=0)
        filled = [np.full(rows, np.nan) if column is None else column for column in columns]
        save_track(head_events_file(folder, seat.number), np.column_stack([np.arange(rows) / _RATE, *filled]))


def head_events_due(folder: Path) -> bool:
    """Whether a close-up or an IMU is still to be analysed."""
    try:
        return not all(head_events_file(folder, seat).exists() for seat in _watched_seats(folder))
    except (OSError, ValueError):  # Deleted just now, or damaged: the worker has other meetings to see to.
        return False


def load_head_events(folder: Path) -> list[HeadEvents]:
    """One for each seat. Until `find_head_events` has run, they list microphones only."""
    seats = Recording.load(folder).seats if (folder / MANIFEST).exists() else []
    marks = []
    for number in range(len(seats)):
        try:
            _, gesture, attention, camera, imu = np.load(head_events_file(folder, number)).T
        except FileNotFoundError:
            gesture = attention = camera = imu = np.zeros(0)
        gave: dict[Sensor, object] = {
            "microphone": any(seat.audio for seat in seats),
            "camera": np.isfinite(camera).any(),
            "imu": np.isfinite(imu).any(),
        }
        gestures = _spans(gesture)
        marks.append(
            HeadEvents(
                seat=number,
                sensors=[sensor for sensor, signal in gave.items() if signal],
                nods=[(start_s, end_s) for start_s, end_s, kind in gestures if kind == NOD],
                shakes=[(start_s, end_s) for start_s, end_s, kind in gestures if kind == SHAKE],
                attention=_spans(attention),
            )
        )
    return marks


def _watched_seats(folder: Path) -> set[int]:
    if not (folder / MANIFEST).is_file():
        return set()
    recording = Recording.load(folder)
    filmed = {video.seat for video in recording.videos}
    filmed |= {seat for seat, takes in close_up_takes(folder).items() if takes}
    return {number for number, seat in enumerate(recording.seats) if seat.imu or number in filmed}


def _spans(values: np.ndarray) -> list[tuple[float, float, int]]:
    return [(round(start / _RATE, 2), round(end / _RATE, 2), value) for start, end, value in runs(values)]
