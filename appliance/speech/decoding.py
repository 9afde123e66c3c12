"""Greedy decoding of a batch of windows, shared by both recognisers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from appliance.inference.engine import MAX_VARIABLE_FACTOR, Engine, Precision
from appliance.speech.layouts import Layout


@dataclass
class Decoded:
    tokens: list[int] = field(default_factory=list)
    log_chances: list[float] = field(default_factory=list)
    attention: list[np.ndarray] = field(default_factory=list)
    """For each token, where in the window's frames it was heard."""

    def confidence(self) -> float:
        """The mean log probability of what is new. A decoder that invents text is surest when it repeats it."""
        pairs = list(zip([None, *self.tokens], self.tokens, strict=False))
        return float(np.mean([self.log_chances[pairs.index(pair)] for pair in dict.fromkeys(pairs)]))

    def truncate(self, length: int) -> None:
        del self.tokens[length:], self.log_chances[length:], self.attention[length:]


class Batch:
    """The decoder's state for the windows that are still being written."""

    def __init__(
        self, decoder: Engine, layout: Layout, memories: Sequence[np.ndarray], precision: Precision = "int8"
    ) -> None:
        self._decoder = decoder
        self._position = 0
        memory: np.ndarray = np.zeros((len(memories), max(map(len, memories)), layout.width), np.float32)
        mask = np.full((len(memories), 1, memory.shape[1]), -1e9, np.float32)
        for row, each in enumerate(memories):
            memory[row, : len(each)], mask[row, :, : len(each)] = each, 0
        scales = np.abs(memory).max(axis=1, keepdims=True) / MAX_VARIABLE_FACTOR + 1e-12
        memory /= scales
        if precision == "int8":
            memory = np.rint(memory).astype(np.int8)
        empty = np.zeros((len(memories), layout.heads, 0, layout.head_size), np.float32)
        self._caches = layout.caches
        self._state = {
            "memory": memory,
            "turned": memory.transpose(0, 2, 1).copy(),
            "scales": scales,
            "mask": mask,
            **dict.fromkeys(self._caches, empty),
        }

    def step(self, tokens: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Feed each window a token; get the next one's logits and attention."""
        inputs = {"tokens": np.array(tokens, np.int32), "position": np.array([self._position], np.int32)}
        logits, attention, *caches = self._decoder.run(inputs | self._state)
        self._state.update(zip(self._caches, caches, strict=True))
        self._position += 1
        return logits, attention.mean(axis=1)

    def keep(self, rows: list[int]) -> None:
        self._state = {name: array[rows] for name, array in self._state.items()}


def greedy(
    batch: Batch, prompts: np.ndarray, limits: Sequence[int], end: int, banned: Sequence[int] | np.ndarray
) -> list[Decoded]:
    """`prompts` has a row for each window, and `limits` is the most tokens that its sound could hold."""
    for column in prompts.T[:-1]:
        batch.step(column)
    results = [Decoded() for _ in prompts]
    writing, tokens = list(range(len(prompts))), prompts[:, -1]
    while writing:
        logits, attention = batch.step(tokens)
        peaks = logits.max(axis=1, keepdims=True)
        totals = peaks[:, 0] + np.log(np.exp(logits - peaks).sum(axis=1))
        logits[:, banned] = -np.inf
        if not results[writing[0]].tokens:  # There is speech, and both models are apt to give up at once.
            logits[:, end] = -np.inf
        tokens = logits.argmax(axis=1)
        going = []
        for row, (window, token) in enumerate(zip(writing, tokens.tolist(), strict=True)):
            result = results[window]
            if token != end:
                result.tokens.append(token)
                result.log_chances.append(float(logits[row, token] - totals[row]))
                result.attention.append(attention[row])
                if not _cut_loop(result) and len(result.tokens) < limits[window]:
                    going.append(row)
        if len(going) < len(writing):
            batch.keep(going)
            writing, tokens = [writing[row] for row in going], tokens[going]
    return results


def _cut_loop(result: Decoded) -> bool:
    """If the text has begun to repeat itself, keep one round and say so."""
    tokens = result.tokens
    for period in range(1, len(tokens) // 3 + 1):
        rounds = max(3, -(-12 // period))
        if tokens[-1] == tokens[-1 - period] and tokens[-period * rounds :] == tokens[-period:] * rounds:
            result.truncate(len(tokens) - period * (rounds - 1))
            return True
    return False
