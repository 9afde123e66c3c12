"""Grouping utterances into the paragraphs that people read."""

from collections.abc import Iterator, Sequence

from appliance.meeting import Utterance

LONG_PAUSE_S = 2.5
# A paragraph ends at the first end of a sentence after this many characters, or without one at twice as many.
LONG_PARAGRAPH = 400
# An interjection has at most this many words and seconds.
SHORT_WORDS, SHORT_S = 3, 2.0
QUESTION_ENDS = ("?", "\N{FULLWIDTH QUESTION MARK}", "\N{ARABIC QUESTION MARK}")
SENTENCE_ENDS = (".", "!", "。", "\N{FULLWIDTH EXCLAMATION MARK}", "।", *QUESTION_ENDS)


def paragraphs(utterances: Sequence[Utterance]) -> Iterator[Sequence[Utterance]]:
    """Each is the speech of its first utterance's speaker, with the interjections of others in their places."""
    first = 0
    while first < len(utterances):
        end = _paragraph_end(utterances, first)
        yield utterances[first:end]
        first = end


def _paragraph_end(utterances: Sequence[Utterance], first: int) -> int:
    """Another's short utterance belongs to the paragraph if its speaker talks through it or goes on after it."""
    own = utterances[first]
    end, length, own_end_s, heard_end_s = first + 1, len(own.text), own.end_s, own.end_s
    for index in range(first + 1, len(utterances)):
        each = utterances[index]
        if each.start_s - heard_end_s >= LONG_PAUSE_S:
            break
        if each.seat == own.seat:
            if length >= LONG_PARAGRAPH * (1 if own.text.endswith(SENTENCE_ENDS) else 2):
                return index
            own, end, length = each, index + 1, length + len(each.text)
            own_end_s = max(own_end_s, each.end_s)
        elif not _is_short(each):
            break
        elif each.end_s <= own_end_s:
            end = index + 1
        elif own.text.endswith(QUESTION_ENDS):  # An answer is a turn, however short.
            break
        heard_end_s = max(heard_end_s, each.end_s)
    return end


def _is_short(utterance: Utterance) -> bool:
    return utterance.end_s - utterance.start_s <= SHORT_S and len(utterance.text.split()) <= SHORT_WORDS
