"""The CO features: behaviours that occur together, found by motif discovery (Nihei and Nakano, 4.1.3).

A frame's state is a bit mask of 28 elements: for each rank, speaking, moving, still, and facing the table or
one of the three other ranks. A motif is a mask too, and occurs in the frames whose state holds all its bits.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from appliance.meeting import Utterance
from appliance.signals.streams import TABLE, SeatSignals
from tools.comparison.nonverbal import RANKS, ranks
from tools.comparison.windows import Windows

BEHAVIOURS = 4 + RANKS - 1
ELEMENTS = 1 << np.arange(RANKS * BEHAVIOURS)
MOST_MOTIFS = 125
# A motif must cover this share of its leading element's frames, and this share of all frames.
_COINCIDENCE, _SUPPORT = 0.05, 0.001


@dataclass(frozen=True)
class Behaviour:
    """A meeting's 33 ms frames, gathered by state."""

    states: np.ndarray
    frames: np.ndarray
    """How many frames have each state."""
    shares: sparse.csr_array
    """(utterances, states): the share of each utterance that is spent in each state."""

    def features(self, motifs: Sequence[int]) -> np.ndarray:
        """The share of each utterance that each element, and then each motif, covers."""
        masks = np.array([*ELEMENTS, *motifs])
        return self.shares @ (self.states[:, None] & masks == masks).astype(np.float32)


def behaviour(utterances: Sequence[Utterance], signals: Sequence[SeatSignals]) -> Behaviour:
    windows = Windows(utterances, signals)
    rank, moving, faced = ranks(windows), windows.frames("moving"), windows.frames("attention")
    spans = [np.arange(first, stop) for first, stop in windows.edges("moving")]
    lengths = np.array([len(span) for span in spans])
    owners, frames = np.repeat(np.arange(len(spans)), lengths), np.concatenate(spans)
    speaking = np.zeros(moving.shape, bool)
    speaking[windows.speakers[owners], frames] = True

    state = np.zeros(moving.shape[1], np.int64)
    for seat, own in enumerate(rank):
        elements = [speaking[seat], moving[seat] == 1, moving[seat] == 0, faced[seat] == TABLE]
        elements += [
            np.isin(faced[seat], np.flatnonzero(rank == other)) for other in range(RANKS) if other != own
        ]
        for bit, present in zip(ELEMENTS[own * BEHAVIOURS :], elements, strict=False):
            state[present] |= bit
    states, index, counts = np.unique(state, return_inverse=True, return_counts=True)
    shares = sparse.csr_array((1 / lengths[owners], (owners, index[frames])), (len(spans), len(states)))
    return Behaviour(states, counts, shares.astype(np.float32))


def discover(meetings: Sequence[Behaviour]) -> list[int]:
    """Motifs by clustering the elements' coincidences, after Vahdatpour, Amini and Sarrafzadeh (2009).

    A motif starts from the commonest element, and adds those that coincide with it often enough. The motif's
    occurrences are then removed, so that what remains of its elements can join other motifs.
    """
    states, index = np.unique(np.concatenate([each.states for each in meetings]), return_inverse=True)
    frames = np.bincount(index, np.concatenate([each.frames for each in meetings]))
    left = states[:, None] & ELEMENTS > 0
    least = _SUPPORT * frames.sum()
    motifs: list[int] = []
    while len(motifs) < MOST_MOTIFS and (sizes := frames @ left).max() >= least:
        members = [sizes.argmax()]
        covered = np.flatnonzero(left[:, members[0]])
        while True:
            together = frames[covered] @ left[covered]
            together[members] = 0
            if together.max() < max(_COINCIDENCE * sizes.max(), least):
                break
            members.append(together.argmax())
            covered = covered[left[covered, members[-1]]]
        left[np.ix_(covered, members)] = False
        if len(members) > 1:
            motifs.append(int(ELEMENTS[members].sum()))
    return motifs
