"""Whom or what a person faces (Nihei and Nakano, 3.2), from the seating and with no calibration.

The seats are taken to be evenly spaced round a table, with each camera roughly in front of its seat. How far
the camera is off, and how much of a look this person does with the head, are fitted to the meeting itself.
"""

from collections.abc import Sequence

import numpy as np

from appliance.signals.motion import running_mean
from appliance.signals.streams import ELSEWHERE, TABLE, seats_after

# All in degrees, as the tracker reports them.
TABLE_BELOW, ELSEWHERE_ABOVE, ELSEWHERE_BESIDE = 10.0, 20.0, 20.0
LOOK_SPREAD, CAMERA_OFF_SPREAD = 7.0, 15.0
# The share of a look's angle that the head turns. The eyes turn the rest.
HEAD_SHARE, HEAD_SHARE_SPREAD = 0.65, 0.2
# Against the expected values above, a meeting's data counts as this many looks, however long it is.
_LOOKS = 20
_SMOOTHING_S = 0.5


def bearings(seat: int, seats: Sequence[int], *, clockwise: bool) -> dict[int, float]:
    """Each other seat's direction, in degrees to the left of the table's centre. `seats` go round the table."""
    side = 1 if clockwise else -1
    others = seats_after(seat, seats)
    return {other: side * (90 - 180 * step / len(seats)) for step, other in enumerate(others, 1)}


def attention(pose: np.ndarray, others: dict[int, float]) -> np.ndarray:
    """The `attention` signal, from the pose as the camera sees it, which must show a face at some time."""
    pitch, yaw = running_mean(pose[:, 3:5], _SMOOTHING_S).T
    # People look down at notes for a long time, and seldom up, so eye level lies above the median.
    raised = pitch - np.nanpercentile(pitch, 75)
    level = (raised >= -TABLE_BELOW) & (raised <= ELSEWHERE_ABOVE)
    faced = np.where(raised < -TABLE_BELOW, TABLE, ELSEWHERE)
    if others and level.any():
        off = np.abs(yaw[level, None] - _head_directions(yaw[level], np.array(list(others.values()))))
        nearest = np.array(list(others))[off.argmin(axis=1)]
        faced[level] = np.where(off.min(axis=1) <= ELSEWHERE_BESIDE, nearest, ELSEWHERE)
    # The most frequent target round each moment, so that a turn doesn't count for the seats that it passes.
    targets = np.unique(faced)
    seen = np.isfinite(yaw)
    votes = [running_mean(np.where(seen, faced == target, np.nan), 1.0) for target in targets]
    return np.where(seen, targets[np.argmax(votes, axis=0)], np.nan).astype(np.float32)


def _head_directions(yaw: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Where this head points for each direction: the most probable offset and share, found on a grid."""
    counts, edges = np.histogram(yaw, bins=90, range=(-90, 90))
    offset, share = (each.ravel() for each in np.meshgrid(np.arange(-40, 41, 2), np.linspace(0.4, 1.1, 15)))
    means = offset[:, None] + share[:, None] * directions
    near = np.exp(-0.5 * np.square((edges[:-1] + 1 - means[..., None]) / LOOK_SPREAD)).max(axis=1)
    fit = _LOOKS * np.log(near + 0.05) @ counts / len(yaw)
    surprise = np.square(offset / CAMERA_OFF_SPREAD) + np.square((share - HEAD_SHARE) / HEAD_SHARE_SPREAD)
    return means[np.argmax(fit - surprise / 2)]
