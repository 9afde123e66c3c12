"""Statistics of people's signals over spans of a meeting. One is NaN where no frame is known."""

from collections.abc import Sequence

import numpy as np

from appliance.meeting import Utterance
from appliance.signals.streams import RATES, SeatSignals, Signal


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


def known_mean(values: np.ndarray) -> np.ndarray:
    """The mean over the first axis of what is not NaN."""
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def where_known(values: np.ndarray, source: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(source), np.nan, values).astype(np.float32)


class Windows:
    """One span of time for each utterance, and the signals to measure in it."""

    def __init__(
        self, utterances: Sequence[Utterance], signals: Sequence[SeatSignals], times: np.ndarray | None = None
    ) -> None:
        """`times` holds a start and an end for each utterance; by default its own."""
        self.speakers = np.array([utterance.seat for utterance in utterances])
        own = np.array([(utterance.start_s, utterance.end_s) for utterance in utterances])
        self.times = own if times is None else np.maximum(times, 0)
        self.signals = signals
        self.seats = max(len(signals), self.speakers.max() + 1)
        self.speaks = np.arange(self.seats)[:, None] == self.speakers
        """(seats, utterances)"""

    def has(self, signal: Signal) -> bool:
        return any(signal in seat for seat in self.signals)

    def edges(self, signal: Signal) -> np.ndarray:
        """(utterances, 2): each window's first frame, and the one after its last."""
        edges = np.round(self.times * RATES[signal]).astype(int)
        edges[:, 1] = np.maximum(edges[:, 1], edges[:, 0] + 1)
        return edges

    def frames(self, signal: Signal) -> np.ndarray:
        """(seats, frames), reaching past the last window."""
        frames = np.full((self.seats, self.edges(signal).max() + 1), np.nan, np.float32)
        for row, seat in zip(frames, self.signals, strict=False):
            known = seat.get(signal, row[:0])[: len(row)]
            row[: len(known)] = known
        return frames

    def _reduce(self, operation: np.ufunc, signal: Signal, frames: np.ndarray) -> np.ndarray:
        return operation.reduceat(frames, self.edges(signal).ravel(), axis=1, dtype=float)[:, ::2]

    def mean(self, signal: Signal, frames: np.ndarray) -> np.ndarray:
        """(seats, utterances), of frames at this signal's rate."""
        known = ~np.isnan(frames)
        return ratio(
            self._reduce(np.add, signal, np.where(known, frames, 0)), self._reduce(np.add, signal, known)
        )

    def statistics(self, signal: Signal, frames: np.ndarray) -> np.ndarray:
        """(seats, utterances, 3): mean, variance and maximum."""
        mean = self.mean(signal, frames)
        variance = np.maximum(self.mean(signal, frames**2) - mean**2, 0)
        return np.stack([mean, variance, self._reduce(np.fmax, signal, frames)], axis=-1)

    def of_speaker(self, measured: np.ndarray) -> np.ndarray:
        """(seats, utterances, ...) to (utterances, ...)."""
        return measured[self.speakers, np.arange(len(self.speakers))]

    def of_others(self, measured: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """(seats, utterances, features) to the mean over the listeners, or over those `among` the seats."""
        listens = ~self.speaks & np.reshape(among, (-1, 1))
        return known_mean(np.where(listens[..., None], measured, np.nan))
