"""Decoding high and neutral interest with hidden Markov models (Gatica-Perez and others, 3.1).

Each class has a small HMM of its own, and the meeting moves between the two. One stream over joined
features is their early fusion. Several streams, fitted apart, are merged state by state with weights.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from pydantic import BaseModel

# Neighbouring frames are far from independent. Without this weight, every probability would be 0 or 1.
FRAME_WEIGHT = 0.1


class Chain(BaseModel):
    """One class's HMM, with a diagonal Gaussian in each state."""

    start: list[float]
    transitions: list[list[float]]
    means: list[list[float]]
    variances: list[list[float]]
    leaving: float
    """The chance, at each frame, of changing to the other class."""

    def log_likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """(frames, states). A feature that is NaN is left out."""
        variances = np.array(self.variances)
        return -0.5 * np.nansum((frames[:, None] - self.means) ** 2 / variances + np.log(variances), axis=2)


class Stream(BaseModel):
    neutral: Chain
    high: Chain


def chance_of_high(streams: Sequence[tuple[Stream, np.ndarray, float]]) -> np.ndarray:
    """For each frame. A stream comes with its (frames, features) and its weight; weights add up to 1."""
    starts, moves, scores, leaving = [], [], [], []
    for name in ("neutral", "high"):
        chains = [(getattr(stream, name), frames, weight) for stream, frames, weight in streams if weight]
        # A merged state is one state of each stream's chain.
        starts.append(reduce(np.kron, [np.array(chain.start) for chain, _, _ in chains]))
        moves.append(reduce(np.kron, [np.array(chain.transitions) for chain, _, _ in chains]))
        scores.append(reduce(_sums, [weight * chain.log_likelihoods(each) for chain, each, weight in chains]))
        leaving.append(sum(weight * chain.leaving for chain, _, weight in chains))
    transitions = np.block(
        [
            [(1 - leaving[0]) * moves[0], leaving[0] * np.tile(starts[1], (len(moves[0]), 1))],
            [leaving[1] * np.tile(starts[0], (len(moves[1]), 1)), (1 - leaving[1]) * moves[1]],
        ]
    )
    start = np.r_[leaving[1] * starts[0], leaving[0] * starts[1]]
    return _posteriors(start, transitions, FRAME_WEIGHT * np.hstack(scores))[:, len(moves[0]) :].sum(axis=1)


def _sums(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first[:, :, None] + second[:, None]).reshape(len(first), -1)


def _posteriors(start: np.ndarray, transitions: np.ndarray, scores: np.ndarray) -> np.ndarray:
    likelihoods = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-30
    states = np.empty_like(likelihoods)
    expected = start
    for frame, likelihood in enumerate(likelihoods):
        states[frame] = expected * likelihood / (expected @ likelihood)
        expected = states[frame] @ transitions
    ahead = np.ones(len(start))
    for frame in range(len(states) - 1, 0, -1):
        ahead = transitions @ (ahead * likelihoods[frame])
        ahead /= ahead.sum()
        states[frame - 1] *= ahead
    return states / states.sum(axis=1, keepdims=True)
