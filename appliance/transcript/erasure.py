"""What erasing takes from a transcript. One rule serves the preview and every stored copy of the words."""

from collections.abc import Iterable
from dataclasses import replace

from appliance.meeting import Span, Utterance
from appliance.transcript.words import timed_words, with_words

OMISSION = "…"


def covering(parts: Iterable[Span | Utterance]) -> Span:
    """The time to silence so that all of these go whole. A cue of no length gets a millisecond."""
    spans = [(part.start_s, max(part.end_s, round(part.start_s + 0.001, 3))) for part in parts]
    return Span(min(start_s for start_s, _ in spans), max(end_s for _, end_s in spans))


def touched(utterances: Iterable[Utterance], span: Span) -> list[Utterance]:
    return [
        each
        for each in utterances
        if each.start_s < span.end_s and (each.end_s > span.start_s or each.start_s >= span.start_s)
    ]


def without(utterance: Utterance, silence: Span) -> Utterance | None:
    """What is left of an utterance, if anything. An ellipsis marks the cut, so the rest is not misread."""
    if not touched([utterance], silence):
        return utterance
    words = timed_words(utterance)
    kept = [word for word in words if not silence.holds(word)]
    if len(kept) == len(words) and not (silence.holds(utterance) and not words):
        return utterance
    if not kept:
        return None
    before = sum(word.start_s + word.end_s < 2 * silence.start_s for word in kept)
    if before:
        kept[before - 1] = replace(kept[before - 1], text=kept[before - 1].text + OMISSION)
    else:
        kept[0] = replace(kept[0], text=OMISSION + kept[0].text.lstrip())
    start_s = utterance.start_s if before else silence.end_s
    end_s = utterance.end_s if before < len(kept) else silence.start_s
    return with_words(utterance, kept, start_s, end_s)


def all_without(utterances: Iterable[Utterance], silence: Span) -> list[Utterance]:
    return [rest for each in utterances if (rest := without(each, silence))]
