"""Splitting text into comparable words, in any script."""

import re

# Japanese and Chinese are written without spaces; two characters stand in for a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W_{_UNSPACED}]+(?:'[^\W_{_UNSPACED}]+)*")


def words(text: str) -> list[str]:
    """Lower-case words with no punctuation."""
    return _WORD.findall(text.lower().replace("’", "'"))


def spoken_words(text: str) -> list[str]:
    """The same, with one spelling of "okay"."""
    return ["okay" if word == "ok" else word for word in words(text)]
