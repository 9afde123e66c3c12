"""What cutting a text into words must know about the world's scripts."""

from itertools import accumulate, pairwise

import regex

# Japanese and Chinese, which are written without spaces.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Vowel signs, accents and joiners belong to the letter before them.
COMBINING = r"[\p{M}\u200c\u200d]"
# Thai, Lao, Khmer and Burmese, whose words only a dictionary can find.
_BY_DICTIONARY = regex.compile(r"\p{Line_Break=Complex_Context}+")


def cut_by_dictionary(text: str) -> list[str]:
    """The text in pieces, cut before and after each word of Thai and scripts like it."""
    cuts = {0, len(text)}
    for run in _BY_DICTIONARY.finditer(text):
        from icu4py.breakers import WordBreaker  # It is slow to import, and most texts don't need it.

        cuts.update(accumulate(map(len, WordBreaker(run[0], "th")), initial=run.start()))
    return [text[start:end] for start, end in pairwise(sorted(cuts))]
