"""Cutting each seat's speech into utterances, as the blocks of a meeting go by."""

from dataclasses import dataclass

import numpy as np

from appliance.meeting import MAX_UTTERANCE_S, PAUSE_S
from appliance.speech.crosstalk import Separated
from appliance.speech.frames import FRAME_S, HOP, around, frames, runs

_PAUSE = frames(PAUSE_S)
_LONGEST = int(MAX_UTTERANCE_S / FRAME_S)
_SHORTEST = frames(0.15)
# Sound kept to either side, so that a soft first or last consonant reaches the recogniser.
_PAD = frames(0.14)


@dataclass(frozen=True)
class Clip:
    seat: int
    start_s: float
    end_s: float
    sound: np.ndarray


class Cutter:
    """One seat's. It holds back what may still grow, so the cuts don't depend on where the blocks end."""

    def __init__(self, seat: int) -> None:
        self._seat = seat
        self._first = 0
        self._speaking: np.ndarray = np.zeros(0, bool)
        self._levels: np.ndarray = np.zeros(0)
        self._sound: np.ndarray = np.zeros(0, np.float32)

    def feed(self, block: Separated) -> list[Clip]:
        self._speaking = np.r_[self._speaking, block.speaking[self._seat]]
        self._levels = np.r_[self._levels, block.levels[self._seat]]
        self._sound = np.r_[self._sound, block.sound[self._seat]]
        return self._cut(len(self._speaking) - _PAUSE)

    def finish(self) -> list[Clip]:
        return self._cut(len(self._speaking))

    def _cut(self, settled: int) -> list[Clip]:
        clips = []
        keep, cut_at = settled, -1
        for start, stop in runs(self._speaking, bridge=_PAUSE):
            while stop - start > _LONGEST:
                cut_at = self._quietest(start + _LONGEST // 3, start + _LONGEST - _PAUSE)
                clips.append(self._clip(start, cut_at))
                start = cut_at
            if stop > settled:
                keep = start
            elif stop - start >= _SHORTEST:
                clips.append(self._clip(start, stop))
        self._speaking[: max(keep, 0)] = False
        if keep == cut_at:
            self._speaking[keep] = True
        dropped = max(keep - _PAD, 0)
        self._first += dropped
        self._speaking, self._levels = self._speaking[dropped:], self._levels[dropped:]
        self._sound = self._sound[dropped * HOP :]
        return clips

    def _quietest(self, first: int, last: int) -> int:
        reach = frames(0.08)
        loudness = around(np.log(self._levels[first - reach : last + reach] + 1e-12), reach)
        return first + int(np.argmin(loudness[reach:-reach]))

    def _clip(self, start: int, stop: int) -> Clip:
        sound = self._sound[max(start - _PAD, 0) * HOP : (stop + _PAD) * HOP].copy()
        start_s, end_s = (round((self._first + frame) * FRAME_S, 3) for frame in (start, stop))
        return Clip(self._seat, start_s, end_s, sound)
