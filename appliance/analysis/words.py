"""Splitting text into comparable words, in any script."""

import unicodedata

import regex
from icu4py.breakers import WordBreaker

# Japanese and Chinese are written without spaces; two characters stand in for a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Vowel signs, accents and joiners belong to the letter before them.
MARK = r"[\p{M}\u200c\u200d]"
_LETTERS = rf"(?:[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]+{MARK}*)+"
_WORD = regex.compile(rf"[{_UNSPACED}]{{1,2}}|{_LETTERS}(?:'{_LETTERS})*", regex.VERSION1)
# Thai, Lao, Khmer and Burmese, whose words only a dictionary can find.
_BY_DICTIONARY = regex.compile(r"\p{Line_Break=Complex_Context}+")


def spaced(text: str) -> str:
    """The text with composed accents, and with spaces around the words of Thai and scripts like it."""
    text = unicodedata.normalize("NFC", text)
    return _BY_DICTIONARY.sub(lambda run: f" {' '.join(WordBreaker(run[0], 'th'))} ", text)


def words(text: str) -> list[str]:
    """Lower-case words with no punctuation."""
    return _WORD.findall(spaced(text).lower().replace("’", "'"))


def spoken_words(text: str) -> list[str]:
    """The same, with one spelling of "okay"."""
    return ["okay" if word == "ok" else word for word in words(text)]
