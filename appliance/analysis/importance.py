"""Scoring utterances with the shipped V-NV model. `models/README.md` is its model card."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from appliance.analysis.kinds import kind
from appliance.analysis.timing import TIMING_FEATURES, timing_features
from appliance.analysis.verbal import (
    LEXICAL_FEATURES,
    WINDOW_TOKENS,
    english_words,
    lexical_features,
    pack,
    word_pieces,
)
from appliance.inference.backends import CORES, Backend
from appliance.inference.engine import ShapeRange, Shapes
from appliance.inference.hub import SHIPPED
from appliance.meeting import Utterance

TEXT_ENCODER, FUSION, VOCABULARY = "text-encoder.onnx", "v-nv.int8.onnx", "vocabulary.txt"
TEXT_WIDTH = 384
_WINDOWS_PER_RUN = 8
# A long meeting is fused in parts, each padded with more neighbouring utterances than the network can see.
_PART, _NEIGHBOURS = 1920, 64

SHAPES: dict[str, Shapes] = {
    TEXT_ENCODER: {"tokens": ShapeRange((1, WINDOW_TOKENS), *[(_WINDOWS_PER_RUN, WINDOW_TOKENS)] * 2)},
    FUSION: {
        name: ShapeRange((1, rows, 1), (1, rows, 512), (1, rows, _PART + 2 * _NEIGHBOURS))
        for name, rows in (("timing", TIMING_FEATURES), ("lexical", LEXICAL_FEATURES), ("text", TEXT_WIDTH))
    },
}


class ImportanceModel:
    def __init__(self, backend: Backend, folder: Path = SHIPPED) -> None:
        self._tokenizer: Tokenizer = word_pieces(folder / VOCABULARY)
        self._encoder = backend.load(folder / TEXT_ENCODER, SHAPES[TEXT_ENCODER], CORES)
        self._fusion = backend.load(folder / FUSION, SHAPES[FUSION])
        self.backend = self._fusion.backend

    def score(
        self, utterances: Sequence[Utterance], only: Sequence[Utterance] | None = None
    ) -> list[Utterance]:
        """The utterances in order of start, with their ids, importance and kind.

        With `only`, just those are given, with the same scores. The encoder then reads just their neighbours.
        """
        ordered = sorted(utterances, key=lambda utterance: (utterance.start_s, utterance.seat))
        if not ordered:
            return []
        spoken = english_words(ordered)
        keys = {utterance.key for utterance in only or ordered}
        wanted = np.array([utterance.key in keys for utterance in ordered])
        seen = np.convolve(wanted, np.ones(2 * _NEIGHBOURS + 1))[_NEIGHBOURS:-_NEIGHBOURS] > 0
        fused, decision, action, nonverbal = self._logits(ordered, spoken, seen)
        # Without readable words, the nonverbal branch decides (Nihei and Nakano, 6.1).
        logits = [fused[index] if words else nonverbal[index] for index, words in enumerate(spoken)]
        importance = 1 / (1 + np.exp(-np.array(logits)))
        return [
            replace(
                utterance,
                id=index + 1,
                importance=round(float(importance[index]), 4),
                kind=kind(spoken[index], decision[index], action[index]),
            )
            for index, utterance in enumerate(ordered)
            if wanted[index]
        ]

    def _logits(
        self, utterances: Sequence[Utterance], spoken: list[list[str]], seen: np.ndarray
    ) -> np.ndarray:
        inputs = {
            "timing": timing_features(utterances),
            "lexical": lexical_features(spoken, utterances),
            "text": self._embed(spoken, [utterance.seat for utterance in utterances], seen),
        }
        parts = []
        for first in range(0, len(utterances), _PART):
            lead = min(first, _NEIGHBOURS)
            part = slice(first - lead, first + _PART + _NEIGHBOURS)
            (logits,) = self._fusion.run({name: array[None, :, part] for name, array in inputs.items()})
            parts.append(logits[0, :, lead : lead + _PART])
        return np.concatenate(parts, axis=1)

    def _embed(self, spoken: list[list[str]], seats: list[int], seen: np.ndarray) -> np.ndarray:
        """(TEXT_WIDTH, utterances): the mean state of each utterance's tokens, at least of those `seen`."""
        windows = pack(spoken, seats, self._tokenizer)
        sums = np.zeros((len(spoken), TEXT_WIDTH), np.float32)
        needed = np.flatnonzero((seen[windows.owners] & (windows.owners >= 0)).any(axis=1))
        for first in range(0, len(needed), _WINDOWS_PER_RUN):
            rows = needed[first : first + _WINDOWS_PER_RUN]
            (states,) = self._encoder.run({"tokens": windows.tokens[rows]})
            owned = windows.owners[rows] >= 0
            owners = windows.owners[rows][owned]
            starts = np.flatnonzero(np.diff(owners, prepend=-1))
            sums[owners[starts]] = (
                np.add.reduceat(states[owned], starts) / np.diff(starts, append=len(owners))[:, None]
            )
        return sums.T
