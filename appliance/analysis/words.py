"""Splitting text into comparable words, in any script."""

import unicodedata

import regex

from appliance.transcript.scripts import COMBINING, UNSPACED, cut_by_dictionary

_LETTERS = rf"(?:[[\p{{L}}\p{{N}}]--[{UNSPACED}]]+{COMBINING}*)+"
# In Japanese and Chinese, two characters count as a word.
_WORD = regex.compile(rf"[{UNSPACED}]{{1,2}}|{_LETTERS}(?:'{_LETTERS})*", regex.VERSION1)


def spaced(text: str) -> str:
    """The text with composed accents, and with spaces around the words of Thai and scripts like it."""
    return " ".join(cut_by_dictionary(unicodedata.normalize("NFC", text)))


def words(text: str) -> list[str]:
    """Lower-case words with no punctuation."""
    return _WORD.findall(spaced(text).lower().replace("’", "'"))


def spoken_words(text: str) -> list[str]:
    """The same, with one spelling of "okay"."""
    return ["okay" if word == "ok" else word for word in words(text)]
