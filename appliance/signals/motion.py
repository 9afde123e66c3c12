"""How fast a head turns, its spectrogram, and whether it moves (Nihei and Nakano, 3.2, 4.1.3 and 4.2.2)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.ndimage import uniform_filter1d

from appliance.signals.streams import RATES

RATE = RATES["head_speed"]
# A hole of up to this length is bridged. A longer one is missing data.
MAX_HOLE_S = 0.3
# EM always finds two clusters, so they are used only if this speed, in degrees a second, lies between them.
STILL_SPEED = 8.0
# What the data sheets of cheap gyroscopes allow them to read at rest, in degrees a second.
MAX_OFFSET = 20.0
_EM_SAMPLES = 20_000


@dataclass(frozen=True)
class HeadMotion:
    turning: np.ndarray
    """(rows, 3): angular velocity in degrees a second, about any three perpendicular axes."""
    up: np.ndarray
    """(rows, 3): the vertical, as a unit vector in the same axes. NaN where it is unknown."""
    pitch_axis: np.ndarray | None = None
    """From ear to ear. A camera knows it; a sensor may be mounted any way."""


def on_grid(times: np.ndarray, values: np.ndarray, rows: int) -> np.ndarray:
    """Samples at rising times, as rows at RATE. Those of a faster sensor are averaged."""
    times, values = _averaged(times, values)
    if not len(times):
        return np.full((rows, values.shape[1]), np.nan, np.float32)
    grid = np.arange(rows) / RATE
    result = np.stack([np.interp(grid, times, column) for column in values.T], axis=1, dtype=np.float32)
    bounds = np.concatenate([[-np.inf], times, [np.inf]])
    after = np.searchsorted(bounds, grid)
    since, until = grid - bounds[after - 1], bounds[after] - grid
    result[(since + until > MAX_HOLE_S) & (np.minimum(since, until) > 0.51 / RATE)] = np.nan
    return result


def _averaged(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The known samples, at most one for each row."""
    known = np.isfinite(values).all(axis=1)
    times, values = times[known], values[known]
    _, first, count = np.unique(np.rint(times * RATE), return_index=True, return_counts=True)
    return np.add.reduceat(times, first) / count, np.add.reduceat(values, first) / count[:, None]


def running_mean(values: np.ndarray, seconds: float) -> np.ndarray:
    """The mean of the known rows round each row. Missing rows stay missing."""
    size, known = round(seconds * RATE) | 1, np.isfinite(values)
    total = uniform_filter1d(np.where(known, values, 0).astype(float), size, axis=0, mode="constant")
    share = uniform_filter1d(known.astype(float), size, axis=0, mode="constant")
    return np.where(known, total / np.maximum(share, 1e-9), np.nan)


def from_imu(table: Iterable[np.ndarray], rows: int) -> HeadMotion:
    """From a person's IMU table, in blocks."""
    blocks = chain([np.zeros((0, 7))], table)
    parts = [(*_averaged(each[:, 0], each[:, 1:4]), *_averaged(each[:, 0], each[:, 4:7])) for each in blocks]
    turned_s, turned, pulled_s, pulled = map(np.concatenate, zip(*parts, strict=True))
    turning = on_grid(turned_s, turned, rows)
    known = turning[np.isfinite(turning[:, 0])]
    # A head's turns cancel out over time, so the median reading is the gyroscope's offset.
    if len(known) >= 10 * RATE and np.abs(offset := np.median(known, axis=0)).max() <= MAX_OFFSET:
        turning -= offset
    gravity = running_mean(on_grid(pulled_s, pulled, rows), 2)
    strength = np.linalg.norm(gravity, axis=1, keepdims=True)
    # An accelerometer that reads far less than 1 g has had gravity taken out, or is absent.
    return HeadMotion(turning, gravity / np.where(strength > 0.5, strength, np.nan))


def from_pose(pose: np.ndarray) -> HeadMotion:
    """From the rows of `head_pose`, smoothed because a derivative magnifies the tracker's jitter."""
    angles = running_mean(pose[:, 3:], 0.1)
    turning = np.gradient(angles, axis=0) * RATE if len(pose) > 1 else angles * np.nan
    pitch_axis, up, _ = np.eye(3)
    return HeadMotion(turning.astype(np.float32), np.broadcast_to(up, turning.shape), pitch_axis)


def speed(motion: HeadMotion) -> np.ndarray:
    """The composite angular velocity."""
    return np.linalg.norm(motion.turning, axis=1)


def spectrogram(speeds: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
    """The amplitudes at 1 to 15 Hz in the second round each row, in degrees a second."""
    around = np.arange(*rows.indices(len(speeds)))[:, None] + np.arange(-(RATE // 2), RATE // 2)
    return (np.abs(np.fft.rfft(speeds.take(around, mode="clip"))[:, 1:]) * 2 / RATE).astype(np.float32)


def moving(speeds: np.ndarray) -> np.ndarray:
    """1 in the faster of two clusters that EM finds in the logarithm of this head's speed, else 0."""
    from sklearn.mixture import GaussianMixture

    level = np.log1p(running_mean(speeds, 0.2))
    known, limit = level[np.isfinite(level)], np.log1p(STILL_SPEED)
    if len(known) >= RATE and known.min() < limit < known.max():
        start = np.percentile(known, [[5], [99]])
        mixture = GaussianMixture(2, means_init=start, init_params="random", reg_covar=1e-2, random_state=0)
        mixture.fit(known[:: len(known) // _EM_SAMPLES + 1, None])
        slow, fast = np.sort(mixture.means_[:, 0])
        if slow < limit < fast:
            between = np.linspace(slow, fast, 200)
            limit = between[np.abs(mixture.predict_proba(between[:, None])[:, 0] - 0.5).argmin()]
    return np.where(np.isfinite(level), level > limit, np.nan).astype(np.float32)
