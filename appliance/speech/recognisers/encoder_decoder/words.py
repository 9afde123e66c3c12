"""Grouping a decoder's tokens into words."""

import math
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from appliance.speech.recognisers.encoder_decoder.decoding import Hypothesis

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_PART_OF_A_CHARACTER = "\ufffd"


@dataclass(frozen=True)
class DecodedWord:
    text: str
    probability: float
    attention: np.ndarray
    """(tokens, frames), without the tokens that are only punctuation."""


def split_words(hypothesis: Hypothesis, to_text: Callable[[list[int]], str]) -> list[DecodedWord]:
    """The words join into the hypothesis's text. In scripts without spaces, each is a few characters."""
    tokens = hypothesis.tokens
    text = to_text(tokens)
    # Punctuation has no sound, and the decoder writes it while it already attends to the next word.
    spoken = [
        any(each.isalnum() or each == _PART_OF_A_CHARACTER for each in to_text([token])) for token in tokens
    ]
    if not any(spoken):
        return []
    cuts = [(0, 0)]  # Where each word starts: its first token and its first character.
    for index in range(1, len(tokens)):
        before = to_text(tokens[:index])
        if (
            text.startswith(before)
            and _starts_a_word(text[len(before) :])
            and any(spoken[cuts[-1][0] : index])
        ):
            cuts.append((index, len(before)))
    if not any(spoken[cuts[-1][0] :]):
        cuts.pop()
    words = []
    for (first, start), (last, stop) in pairwise([*cuts, (len(tokens), len(text))]):
        rows = [row for row in range(first, last) if spoken[row]]
        probability = math.exp(sum(hypothesis.log_probabilities[row] for row in rows))
        words.append(
            DecodedWord(text[start:stop], probability, np.array([hypothesis.attention[row] for row in rows]))
        )
    return words


def _starts_a_word(text: str) -> bool:
    """Whether the text starts with a space and a word, or with a letter of a script that has no spaces."""
    if text.startswith(" "):
        return any(map(str.isalnum, text[1:].partition(" ")[0]))
    first = text[:1]
    return first.isalpha() and unicodedata.name(first, "").startswith(_UNSPACED_SCRIPTS)
