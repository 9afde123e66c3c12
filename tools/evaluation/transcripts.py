"""How well a transcript matches a reference: word errors, and words on the right seat."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import jiwer
from whisper_normalizer.english import EnglishTextNormalizer

from appliance.meeting import Utterance
from tools.corpora.labels import Word, examples

normalise = EnglishTextNormalizer()


def read_reference(table: Path) -> list[Word]:
    """The audible words of a table with the columns person, start, end, word and audible. Seats go by name."""
    with table.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    people = sorted({row["person"] for row in rows})
    return [
        Word(
            people.index(row["person"]), float(row["start"]), float(row["end"]), row["word"].replace("_", "")
        )
        for row in rows
        if row["audible"] == "1"
    ]


def word_error_rate(reference: Iterable[str], heard: Iterable[str]) -> float:
    return jiwer.wer(_joined(reference), _joined(heard))


def compare(reference: Sequence[Word], utterances: Sequence[Utterance]) -> dict[str, float]:
    """A word is on the right seat when someone who said it within a second of the utterance sits there."""
    said = [utterance.text for utterance in examples(reference).utterances]
    heard = [utterance.text for utterance in sorted(utterances, key=lambda utterance: utterance.start_s)]
    tokens = [(word, token) for word in reference for token in normalise(word.text).split()]
    verdicts = []
    for utterance in utterances:
        near = [
            pair
            for pair in tokens
            if utterance.start_s - 1 < pair[0].end_s and pair[0].start_s < utterance.end_s + 1
        ]
        for token in normalise(utterance.text).split():
            if seats := {word.seat for word, other in near if other == token}:
                verdicts.append(utterance.seat in seats)
    return {
        "WER": word_error_rate(said, heard),
        "right seat": sum(verdicts) / len(verdicts),
        "word count": len(_joined(heard).split()) / len(_joined(said).split()),
    }


def _joined(texts: Iterable[str]) -> str:
    return " ".join(" ".join(map(normalise, texts)).split())
