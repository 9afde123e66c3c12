"""What erasing takes from a transcript. One rule serves the preview and every stored copy of the words."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from appliance.meeting import Span, Transcript, Utterance
from appliance.transcript.edits import Edits, Line
from appliance.transcript.overlay import lay_over
from appliance.transcript.words import timed_words, with_words

OMISSION = "…"
_Part = TypeVar("_Part", Span, Utterance)


def covering(parts: Iterable[Span | Utterance]) -> Span:
    """The time to silence so that all of these go whole. A cue of no length gets a millisecond."""
    spans = [(part.start_s, max(part.end_s, round(part.start_s + 0.001, 3))) for part in parts]
    return Span(min(start_s for start_s, _ in spans), max(end_s for _, end_s in spans))


def touched(parts: Iterable[_Part], span: Span) -> list[_Part]:
    return [
        each
        for each in parts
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


def erase(found: Transcript, edits: Edits, silence: Span) -> tuple[Transcript, Edits]:
    """Both without the silenced words. Of a line that loses words, nothing is kept but what people still read."""
    lines = []
    for line in lay_over(found.utterances, edits):
        rest = without(line.wording, silence)
        if rest is None:
            continue
        if rest is line.wording and without(line.found, silence) is line.found:
            lines.append(Line(line.found, replace(line.edit, anchor=line.found)))
        else:  # The rest counts as a correction, so that no later run hears a word back into it.
            heard = replace(rest, seat=line.found.seat)
            lines.append(Line(heard, replace(line.edit, anchor=heard, correction=heard)))
    voices = {
        seat: [each for each in spans if not touched([each], silence)] for seat, spans in edits.voices.items()
    }
    return (
        replace(
            found, utterances=[line.found for line in lines], wordless=all_without(found.wordless, silence)
        ),
        replace(
            edits,
            lines=[line.edit for line in lines if not line.edit.changes_nothing],
            voices={seat: spans for seat, spans in voices.items() if spans},
        ),
    )
