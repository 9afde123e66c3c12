"""Nods and shakes. Both are strokes to and fro: a shake about the vertical, a nod about a level axis.

Gravity gives the vertical, so it doesn't matter how a sensor is mounted. One stroke is a look at something,
and so are two with a rest between them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from appliance.signals.motion import RATE, HeadMotion, running_mean
from appliance.signals.streams import NOD, SHAKE, runs

MIN_STROKE_SPEED = 5.0  # Degrees a second
MIN_STROKE_DEGREES = 2.0
# In a gesture, each stroke turns back by a similar angle, after a rest not much longer than the strokes.
MAX_ANGLE_RATIO = 4.0
MAX_REST_IN_STROKES, MAX_REST_S = 1.5, 2.0
# Two strokes are a nod only if they are quick, and larger than what a smile does to the face tracker.
MAX_SINGLE_NOD_S, MIN_SINGLE_NOD_DEGREES = 1.0, 4.0


class _Stroke(NamedTuple):
    start: int
    end: int
    degrees: float


def gestures(motion: HeadMotion) -> np.ndarray:
    """The `gesture` signal; NaN where the motion or the vertical is unknown."""
    yaw = np.einsum("ij,ij->i", motion.turning, motion.up)
    level = np.nan_to_num(motion.turning - yaw[:, None] * motion.up)
    # Heads pitch far more than they roll, so the level axis with the most motion runs from ear to ear.
    pitch = level @ (
        np.linalg.eigh(level.T @ level)[1][:, -1] if motion.pitch_axis is None else motion.pitch_axis
    )
    result = np.where(np.isfinite(yaw), 0, np.nan).astype(np.float32)
    yaw, pitch = (np.nan_to_num(running_mean(each, 0.1)) for each in (yaw, pitch))
    for kind, along, across in ((NOD, pitch, yaw), (SHAKE, yaw, pitch)):
        for chain in _chains(_strokes(along, across)):
            if len(chain) > 2 or (kind == NOD and len(chain) == 2 and _is_single_nod(*chain)):
                rows = result[chain[0].start : chain[-1].end]
                rows[np.isfinite(rows)] = kind
    return result


def _is_single_nod(first: _Stroke, second: _Stroke) -> bool:
    quick = second.end - first.start <= MAX_SINGLE_NOD_S * RATE
    return quick and min(abs(first.degrees), abs(second.degrees)) >= MIN_SINGLE_NOD_DEGREES


def _strokes(along: np.ndarray, across: np.ndarray) -> Iterator[_Stroke]:
    turned, strayed = (np.concatenate([[0], np.cumsum(each)]) / RATE for each in (along, np.abs(across)))
    for start, end, direction in runs(np.sign(along) * (np.abs(along) >= MIN_STROKE_SPEED)):
        degrees = turned[end] - turned[start]
        if direction and abs(degrees) >= max(MIN_STROKE_DEGREES, strayed[end] - strayed[start]):
            yield _Stroke(start, end, degrees)


def _chains(strokes: Iterator[_Stroke]) -> Iterator[list[_Stroke]]:
    chain: list[_Stroke] = []
    for stroke in _joined(strokes):
        if chain and not _reverses(chain[-1], stroke):
            yield chain
            chain = []
        chain.append(stroke)
    if chain:
        yield chain


def _joined(strokes: Iterator[_Stroke]) -> list[_Stroke]:
    """Join strokes in one direction that only a hesitation or missing data divides."""
    joined: list[_Stroke] = []
    for stroke in strokes:
        if joined and joined[-1].degrees * stroke.degrees > 0 and stroke.start - joined[-1].end <= RATE / 2:
            joined[-1] = _Stroke(joined[-1].start, stroke.end, joined[-1].degrees + stroke.degrees)
        else:
            joined.append(stroke)
    return joined


def _reverses(first: _Stroke, second: _Stroke) -> bool:
    length = (first.end - first.start + second.end - second.start) / 2
    soon = second.start - first.end <= min(MAX_REST_IN_STROKES * length, MAX_REST_S * RATE)
    return soon and 1 / MAX_ANGLE_RATIO <= -second.degrees / first.degrees <= MAX_ANGLE_RATIO
