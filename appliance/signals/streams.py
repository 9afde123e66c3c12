"""A person's nonverbal signals (Nihei and Nakano, 4.1 and 4.2.2).

Each is an array whose row n describes the moment n / rate on the meeting's clock. Rows that a sensor
missed, or that were erased, are NaN. A signal that the person has no sensor for is absent.
"""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np

Signal = Literal[
    "intensity",  # dB
    "pitch",  # Hz; NaN where unvoiced
    "speech_spectrogram",  # 32 bands, dB
    "head_speed",  # composite angular velocity, degrees a second
    "head_spectrogram",  # 15 bands, 1 to 15 Hz
    "head_pose",  # position x, y, z in face widths, then pitch, yaw and roll in degrees from rest
    "moving",  # 1 or 0
    "gesture",  # 0 none, 1 nod, 2 shake
    "attention",  # the seat that is faced, or TABLE or ELSEWHERE
]
SeatSignals = dict[Signal, np.ndarray]


class Rows(Protocol):
    """An array, or an object that computes rows on demand, since ten hours of spectrograms fill the memory."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> np.ndarray: ...


class SignalSource(Protocol):
    """Signals by name: a SeatSignals, or an object that reads a sensor when it is asked."""

    def get(self, name: Signal, /) -> Rows | None: ...


RATES: dict[Signal, int] = {
    "intensity": 100,
    "pitch": 100,
    "speech_spectrogram": 50,
    "head_speed": 30,
    "head_spectrogram": 30,
    "head_pose": 30,
    "moving": 30,
    "gesture": 30,
    "attention": 30,
}
OF_SOUND = ("intensity", "pitch", "speech_spectrogram")
NOD, SHAKE = 1, 2
TABLE, ELSEWHERE = -1, -2


def seats_after(seat: int, seats: Sequence[int]) -> list[int]:
    """The other seats in their order round the table, starting with the one after this."""
    place = seats.index(seat)
    return [*seats[place + 1 :], *seats[:place]]


def runs(values: np.ndarray) -> list[tuple[int, int, int]]:
    """The first row, the row after the last, and the value of each run of one number. NaN rows are skipped."""
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        return []
    breaks = (np.diff(known) > 1) | (np.diff(values[known]) != 0)
    starts, ends = known[np.append(True, breaks)], known[np.append(breaks, True)] + 1
    return list(zip(starts.tolist(), ends.tolist(), values[starts].astype(int).tolist(), strict=True))
