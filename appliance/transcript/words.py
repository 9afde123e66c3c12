"""An utterance's words with their times, which are estimated where no recogniser gave them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from appliance.meeting import Utterance, Word

# Japanese and Chinese have no spaces, so each of their characters stands for a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\s*(?:[{_UNSPACED}][^\w\s]*|[^\s{_UNSPACED}]+)")


def timed_words(utterance: Utterance) -> tuple[Word, ...]:
    return utterance.words or estimate_words(utterance.text, utterance.start_s, utterance.end_s)


def estimate_words(text: str, start_s: float, end_s: float) -> tuple[Word, ...]:
    """The text's words, each with a share of the time that follows its length."""
    texts = _WORD.findall(text)
    ends = list(accumulate(map(len, texts)))
    edges = [start_s, *(round(start_s + (end_s - start_s) * end / ends[-1], 3) for end in ends)]
    return tuple(Word(each, *times) for each, times in zip(texts, pairwise(edges), strict=True))


def with_words(utterance: Utterance, words: Sequence[Word], start_s: float, end_s: float) -> Utterance:
    """The utterance with these words and times. A word that reaches beyond the times is shortened."""

    def inside(moment_s: float) -> float:
        return min(max(moment_s, start_s), end_s)

    fitted = tuple(replace(word, start_s=inside(word.start_s), end_s=inside(word.end_s)) for word in words)
    text = "".join(word.text for word in words).strip()
    return replace(utterance, start_s=start_s, end_s=end_s, text=text, words=fitted)
