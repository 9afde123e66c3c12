"""Fitting one stream of the group-interest HMM, with hmmlearn."""

import logging
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from hmmlearn.hmm import GaussianHMM

from appliance.analysis.interest.hmm import Chain, Stream

# Silence is exactly zero, so without added noise a state that models it would have no variance.
_LEAST_VARIANCE = 0.05

logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # It warns of every state that gets few frames.


def fit_stream(frames: Sequence[np.ndarray], labels: Sequence[np.ndarray], states: int) -> Stream:
    """Each meeting has (frames, features), and for each frame 1 (high), 0 (neutral) or NaN (unknown)."""
    known = np.ma.masked_invalid(np.concatenate(frames))
    mean, spread = known.mean(axis=0).filled(0), np.maximum(known.std(axis=0).filled(1), 1e-3)
    spans: dict[float, list[np.ndarray]] = {0: [], 1: []}
    for rows, classes in zip(frames, labels, strict=True):
        for first, end in pairwise(
            [0, *np.flatnonzero(np.diff(np.nan_to_num(classes, nan=-1))) + 1, len(classes)]
        ):
            if classes[first] in spans:
                spans[classes[first]].append(np.nan_to_num((rows[first:end] - mean) / spread))
    neutral, high = (_fit_chain(each, states, mean, spread) for each in spans.values())
    return Stream(neutral=neutral, high=high)


def _fit_chain(spans: list[np.ndarray], states: int, mean: np.ndarray, spread: np.ndarray) -> Chain:
    lengths, rows = list(map(len, spans)), np.concatenate(spans)
    model = GaussianHMM(
        states,
        startprob_prior=2,
        transmat_prior=2,
        means_weight=1e-3,
        n_iter=10,
        random_state=0,
        init_params="c",
        implementation="scaling",
    )
    # The states begin as equal shares of the frames, from quiet to lively.
    shares = np.array_split(rows[np.argsort(rows.sum(axis=1), kind="stable")], states)
    model.means_ = np.array([share.mean(axis=0) for share in shares])
    model.startprob_, model.transmat_ = np.full(states, 1 / states), np.full((states, states), 1 / states)
    noise = np.random.default_rng(0).normal(0, _LEAST_VARIANCE**0.5, rows.shape)
    model.fit(rows + noise, lengths)
    return Chain(
        start=model.startprob_.tolist(),
        transitions=model.transmat_.tolist(),
        means=(model.means_ * spread + mean).tolist(),
        variances=(np.diagonal(model.covars_, axis1=1, axis2=2) * spread**2).tolist(),
        leaving=len(lengths) / (sum(lengths) + 1),
    )
