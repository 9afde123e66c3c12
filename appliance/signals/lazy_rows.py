"""A signal as long as its meeting, whose rows are computed when they are asked for."""

import math
from collections.abc import Callable

import numpy as np

from appliance.recording.folder import Recording
from appliance.signals.prosody import SILENCE_DB
from appliance.signals.streams import OF_SOUND, RATES, Signal

Reader = Callable[[slice], np.ndarray]
"""Gives the rows that are asked for, or fewer where the sensor's data ends."""


def row_count(recording: Recording, rate: int) -> int:
    return math.ceil(round(recording.duration_s * rate, 6))


class LazyRows:
    """`Rows` that are NaN past the sensor's data and in the recording's gaps."""

    def __init__(self, name: Signal, read: Reader, recording: Recording) -> None:
        rate, self._read = RATES[name], read
        self._count = row_count(recording, rate)
        gaps = [
            (math.ceil(gap.start_s * rate), math.ceil(gap.end_s * rate), gap.sensor is None)
            for gap in recording.gaps
            if gap.sensor is None or name in OF_SOUND
        ]
        self._gaps = np.array(gaps, int).reshape(-1, 3)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, rows: slice) -> np.ndarray:
        first, last, step = rows.indices(self._count)
        last = max(first, last)
        values = self._read(slice(first, last))
        result = np.full((last - first, *values.shape[1:]), np.nan, np.float32)
        result[: len(values)] = values
        for start, end, of_all in self._gaps[(self._gaps[:, 0] < last) & (self._gaps[:, 1] > first)]:
            part = result[max(start - first, 0) : end - first]
            # Within one sensor's gap only silent rows are missing, since other microphones may have worked.
            part[... if of_all else part <= SILENCE_DB] = np.nan
        return np.ascontiguousarray(result[::step])
