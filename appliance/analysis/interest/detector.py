"""How likely each utterance is to be involved: a logistic regression for each set of inputs.

These scores are about single people, so they are never stored or shown.
"""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from appliance.analysis.interest.cues import (
    neighbours,
    shared_sound_s,
    sound_cues,
    summed,
    turn_cues,
    voice_cues,
)
from appliance.analysis.interest.hmm import Stream
from appliance.analysis.interest.talk import Talk
from appliance.inference.hub import SHIPPED
from appliance.meeting import HotSpotType

WEIGHTS = "hot-spots.json"
# Words count in the utterance itself, in the exchange round it, and in the minute round it.
REACHES_S = (6, 30)
# A meeting with a smaller share of known words is in another language.
_READABLE = 0.5
# Each second of shared laughter adds to the score, so that it counts even where utterances are few and long.
_PER_SHARED_S, _BESIDE_SHARED = 0.05, 0.8
# Most labels are of amusement, so the prosody-only score, minus this, is used where it is the higher one.
_RAISED = 0.06


class Head(BaseModel):
    """The weights of one logistic regression."""

    bias: float
    cues: list[float]
    words: list[list[float]] = []
    """For each of `word_ranges`, a weight for each word of the vocabulary."""
    usual_wording: float = 0.0
    """What words add on average. It stands in for words that can't be read."""


class Detector(BaseModel):
    format: Literal[1] = 1
    vocabulary: list[str]
    heads: dict[str, Head]
    """By their inputs, as in "words+sounds"."""
    types: dict[HotSpotType, Head] = {}
    audio: Stream | None = None
    """The audio stream of the group-interest HMM."""

    @classmethod
    def shipped(cls) -> "Detector":
        return cls.model_validate_json((SHIPPED / WEIGHTS).read_bytes())

    def involvement(self, talk: Talk) -> np.ndarray:
        if not talk.utterances:
            return np.zeros(0)
        cues = cues_of(talk)
        chances = self._chances("+".join(cues), cues, talk)
        if "sounds" in cues:
            chances = 1 - (1 - _BESIDE_SHARED * chances) * np.exp(-_PER_SHARED_S * shared_sound_s(talk))
        if "prosody" in cues:
            chances = np.maximum(chances, self._chances("prosody", cues, talk) - _RAISED)
        return chances

    def type_chances(self, talk: Talk) -> dict[HotSpotType, np.ndarray]:
        """For each utterance, supposing that it is involved."""
        cues = type_cues(talk)
        odds = {name: np.exp(head.bias + head.cues @ cues) for name, head in self.types.items()}
        return {name: each / sum(odds.values()) for name, each in odds.items()}

    def _chances(self, inputs: str, cues: dict[str, np.ndarray], talk: Talk) -> np.ndarray:
        head = self.heads[inputs]
        logits = head.bias + head.cues @ np.concatenate([cues[name] for name in inputs.split("+")])
        return 1 / (1 + np.exp(-logits - (self._wording(head, talk) if head.words else 0)))

    def _wording(self, head: Head, talk: Talk) -> np.ndarray | float:
        known = set(self.vocabulary)
        if np.mean([word in known for each in talk.words for word in each] or 0) < _READABLE:
            return head.usual_wording
        rows, columns, values = bag_of_words(talk, self.vocabulary)
        return sum(
            summed(np.bincount(rows, values * np.array(weights)[columns], len(first)), (first, end))
            / np.sqrt(end - first)
            for weights, (first, end) in zip(head.words, word_ranges(talk), strict=True)
        )


def cues_of(talk: Talk) -> dict[str, np.ndarray]:
    """For each input that the meeting has."""
    cues = {"words": turn_cues(talk)}
    if talk.sounds:
        cues["sounds"] = sound_cues(talk)
    if talk.prosody is not None:
        cues["prosody"] = voice_cues(talk)
    return cues


def type_cues(talk: Talk) -> np.ndarray:
    objections = {"no", "not", "but", "don't", "doesn't", "isn't", "can't", "why", "wrong", "disagree"}
    counts = np.array([sum(word in objections for word in each) for each in talk.words])
    wording = [counts, *(summed(counts, neighbours(talk, reach_s)) for reach_s in REACHES_S)]
    return np.concatenate([turn_cues(talk), sound_cues(talk), np.sqrt(wording)])


def bag_of_words(talk: Talk, vocabulary: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, columns and values of (utterances, vocabulary). A row has length 1, or no known word."""
    column = {word: number for number, word in enumerate(vocabulary)}
    pairs = [(row, column[word]) for row, each in enumerate(talk.words) for word in column.keys() & each]
    rows, columns = np.array(pairs, int).reshape(-1, 2).T
    return rows, columns, 1 / np.sqrt(np.bincount(rows)[rows])


def word_ranges(talk: Talk) -> list[tuple[np.ndarray, np.ndarray]]:
    own = np.arange(len(talk.utterances))
    return [(own, own + 1), *(neighbours(talk, reach_s) for reach_s in REACHES_S)]
