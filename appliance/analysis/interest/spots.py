"""From the involvement of single utterances to the group's level of interest, and to hot spots."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from appliance.analysis.interest.talk import Talk
from appliance.meeting import INTERVAL_S, HotSpot, HotSpotType, Interest

# Involved utterances come in clusters: this many, on the training meetings, count as one.
_CLUSTERING = 1.4
# The level from which a span is hot. It was chosen on the training meetings, and is the same for all.
HOT = 0.35
# A person takes part in a hot spot with a sound, or with this much involvement in their utterances together.
_INVOLVED = 0.05
# A hot spot reaches from its first to its last utterance that has this share of its peak's involvement.
_CORE = 0.3
_MARGIN_S, _JOIN_S = 2.0, 5.0


def per_second(talk: Talk, amounts: np.ndarray) -> np.ndarray:
    """Each utterance's amount, spread evenly over the time that it lasts."""
    seconds = max(math.ceil(talk.duration_s), 1)
    length = np.maximum(talk.end - talk.start, 0.01)
    slopes = np.zeros(seconds + 2)
    for time, slope in ((talk.start, amounts / length), (talk.start + length, -amounts / length)):
        part, whole = np.modf(np.clip(time, 0, seconds))
        np.add.at(slopes, whole.astype(int), slope * (1 - part))
        np.add.at(slopes, whole.astype(int) + 1, slope * part)
    return np.maximum(np.cumsum(slopes)[:seconds], 0)


def level_curve(talk: Talk, involvement: np.ndarray) -> np.ndarray:
    """For each second, the chance that the interval round it has an involved utterance."""
    around = np.convolve(np.pad(per_second(talk, involvement), INTERVAL_S // 2), np.ones(INTERVAL_S), "valid")
    return _level(around)


def interval_levels(talk: Talk, involvement: np.ndarray) -> np.ndarray:
    seconds = per_second(talk, involvement)
    return _level(np.add.reduceat(seconds, np.arange(0, len(seconds), INTERVAL_S)))


def as_interest(levels: np.ndarray, duration_s: float) -> list[Interest]:
    starts = range(0, math.ceil(duration_s), INTERVAL_S)
    return [
        Interest(
            start_s=float(start), end_s=float(min(start + INTERVAL_S, duration_s)), level=round(level, 3)
        )
        for start, level in zip(starts, levels.tolist(), strict=False)
    ]


def hot_spots(
    talk: Talk, involvement: np.ndarray, types: Mapping[HotSpotType, np.ndarray], hot: float = HOT
) -> list[HotSpot]:
    """Spans with a high level in which two or more people are involved (Wrede and Shriberg, 1)."""
    curve = level_curve(talk, involvement)
    spans: list[tuple[float, float, float]] = []
    for first, end in np.flatnonzero(np.diff(np.r_[0, curve >= hot, 0])).reshape(-1, 2):
        near = involvement * ((talk.start < end + INTERVAL_S // 2) & (talk.end >= first - INTERVAL_S // 2))
        core = near >= _CORE * near.max()
        start_s, end_s = talk.start[core].min() - _MARGIN_S, talk.end[core].max() + _MARGIN_S
        score = curve[first:end].max()
        while spans and start_s < spans[-1][1] + _JOIN_S:
            before = spans.pop()
            start_s, end_s, score = min(start_s, before[0]), max(end_s, before[1]), max(score, before[2])
        spans.append((start_s, end_s, score))

    spots = []
    for start_s, end_s, score in spans:
        inside = involvement * ((talk.start < end_s) & (talk.end > start_s))
        people = Counter(dict(enumerate(np.bincount(talk.seat, inside))))
        laughing = [each.seat for each in talk.sounds if each.start_s < end_s and each.end_s > start_s]
        people.update(laughing)
        if sum(amount >= _INVOLVED for amount in people.values()) >= 2:
            votes = {
                name: chances @ inside for name, chances in types.items() if laughing or name != "amused"
            }
            spots.append(
                HotSpot(
                    start_s=round(max(float(start_s), 0.0), 3),
                    end_s=round(min(float(end_s), talk.duration_s), 3),
                    score=round(float(score), 3),
                    type=max(votes, key=votes.__getitem__, default=None),
                )
            )
    return spots


def _level(involved_utterances: np.ndarray) -> np.ndarray:
    return 1 - np.exp(-involved_utterances / _CLUSTERING)
