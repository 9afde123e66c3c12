"""ICSI's meetings with MRDA's hot-spot labels, the transcribers' notes of sounds, and Murray's prosody.

The corpora folder holds the unpacked annotations as `icsi/` and the `.dadb` tables as `mrda/`.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, parse

import numpy as np

from appliance.analysis.interest.prosody import FEATURES, add_speaker, no_features
from appliance.analysis.interest.talk import Talk
from appliance.meeting import HotSpotType, Utterance
from tools.corpora.labels import Word, examples, split_at_pauses
from tools.corpora.nxt import ID, NITE, Layers, spoken_words
from tools.corpora.summaries import Split

DEVELOPMENT = {"Bed003", "Bed010", "Bmr005", "Bmr014", "Bmr019", "Bmr024", "Bmr030"}
DEVELOPMENT |= {"Bro004", "Bro011", "Bro018", "Bro024"}
# MRDA's standard test set. A full download holds it, and nothing here may use it.
TEST = {"Bed006", "Bed012", "Bed016", "Bmr001", "Bmr010", "Bmr022", "Bmr028"}
TEST |= {"Bro008", "Bro014", "Bro021", "Bro027"}
# These sounds are left out, since a voice detector takes them for silence.
_UNVOICED = re.compile(r"breath|mouth|sniff|hale|click|smack|swallow|whistl")
_HEADER = re.compile(r"\d+=[^=]*=([^.]*)")
_TYPES: dict[str, HotSpotType] = {
    "a": "amused",
    "amused": "amused",
    "d": "disagreeing",
    "disagr": "disagreeing",
}
# The corpus has a normalised mean for each word: no absolute value, and no word's minimum or maximum.
CORPUS_FEATURES = [name for name in FEATURES if re.fullmatch(r"(b|z|bz)-(m.-)?av-(F0|En)", name)]


class Involved(NamedTuple):
    seat: int
    start_s: float
    end_s: float
    type: HotSpotType


@dataclass(frozen=True)
class InvolvedMeeting:
    name: str
    words: list[Word]
    prosody: dict[Word, tuple[float, float]]
    """A word's mean pitch over the speaker's baseline, and its normalised energy. Empty for some meetings."""
    sounds: list[Utterance]
    """Voiced sounds that are no words: mostly laughs, also coughs and sighs. What each was is left out."""
    breaths: list[Utterance]
    involved: list[Involved]
    preliminary: list[Involved]
    """Wrede's earlier labels of some meetings. They have more disagreement, and only train the types."""

    def talk(self) -> Talk:
        """With its sounds, and with what the corpus has of prosody."""
        runs = split_at_pauses(self.words)
        rows = [
            (word.seat, number, *self.prosody[word])
            for number, run in enumerate(runs)
            for word in run
            if min(self.prosody.get(word, [0])) > 0
        ]
        prosody = no_features(len(runs))
        for seat in {row[0] for row in rows}:
            _, utterance, pitch, energy = np.array([row for row in rows if row[0] == seat]).T
            add_speaker(prosody, pitch, energy, np.arange(len(pitch)), utterance.astype(int))
        allowed = {name: prosody[name] for name in CORPUS_FEATURES} if len(rows) > len(runs) else None
        return Talk(examples(self.words).utterances, self.sounds, max(w.end_s for w in self.words), allowed)


def overlapped(talk: Talk, acts: list[Involved]) -> np.ndarray:
    """Which utterances overlap one of their speaker's acts."""
    found = np.zeros(len(talk.utterances), bool)
    for act in acts:
        found |= (talk.seat == act.seat) & (talk.start < act.end_s) & (talk.end > act.start_s)
    return found


def read_split(corpora: Path, split: Split) -> list[InvolvedMeeting]:
    names = sorted(file.stem for file in (corpora / "mrda").glob("*.dadb"))
    if not names:
        raise SystemExit(f"{corpora / 'mrda'}: no .dadb tables here; unpack the MRDA annotations")
    return [
        read_meeting(corpora, name)
        for name in names
        if name not in TEST and (name in DEVELOPMENT) == (split == "development")
    ]


def read_meeting(corpora: Path, name: str) -> InvolvedMeeting:
    icsi = corpora / "icsi"
    layers = Layers(
        file for folder in ("Words", "Segments") for file in (icsi / folder).glob(f"{name}.*.xml")
    )
    measured = {
        link.attrib["href"].partition("#")[2]: (float(each.attrib["f0_mean"]), float(each.attrib["energy"]))
        for file in (icsi / "Contributions/AutomaticProsody").glob(f"{name}.*.xml")
        for each in parse(file).iter("prosody")
        for link in each.iter(f"{NITE}child")
    }
    meeting, seats = InvolvedMeeting(name, [], {}, [], [], [], []), {}
    channels = zip(layers.named(".segs.xml"), layers.named(".words.xml"), strict=True)
    for seat, (segments, root) in enumerate(channels):
        seats.update({segment.get("participant", ""): seat for segment in segments})
        spoken = {element: Word(seat, start, end, text) for element, text, start, end in spoken_words(root)}
        meeting.words.extend(spoken.values())
        meeting.prosody.update(
            (word, measured[element.attrib[ID]])
            for element, word in spoken.items()
            if element.attrib[ID] in measured
        )
        for segment in segments:
            for description, start_s, end_s in _sounds(segment, list(layers.children([segment])), spoken):
                unvoiced = "laugh" not in description and _UNVOICED.search(description)
                sound = Utterance(seat=seat, start_s=start_s, end_s=end_s, text="")
                (meeting.breaths if unvoiced else meeting.sounds).append(sound)
    meeting.involved.extend(involved_acts(corpora / "mrda" / f"{name}.dadb", seats))
    meeting.preliminary.extend(
        Involved(
            seats.get(each.attrib["participant"], -1),
            float(each.attrib["starttime"]),
            float(each.attrib["endtime"]),
            _TYPES.get(each.attrib["type"], "other"),
        )
        for file in sorted((icsi / "Contributions/WredeHotspots").glob(f"{name}.*.involvement.xml"))
        for each in parse(file).iter("involvement")
    )
    return meeting


def involved_acts(table: Path, seats: dict[str, int]) -> Iterator[Involved]:
    """The twelfth field has a `number=level=types` header where a hot spot opens, and `b` for involvement."""
    types = ""
    with table.open(encoding="latin-1", newline="") as file:
        for row in csv.reader(file, quoting=csv.QUOTE_NONE):
            types = [types, *_HEADER.findall(row[11])][-1]
            if any(re.fullmatch(r"\d*b-?", tag) for tag in re.split(r"[.*#]", _HEADER.sub("", row[11]))):
                kind = _TYPES.get("d" if "d" in types else types[:1], "other")
                yield Involved(seats.get(row[7], -1), float(row[0]), float(row[1]), kind)


def _sounds(
    segment: Element, elements: list[Element], spoken: dict[Element, Word]
) -> Iterator[tuple[str, float, float]]:
    """A sound has no times of its own: it fills the gap that the words leave round it in its segment."""
    start_s, last_s = (float(segment.get(name) or "nan") for name in ("starttime", "endtime"))
    waiting: list[str] = []
    for element in [*elements, None]:
        word = None if element is None else spoken.get(element)
        if element is not None and element.tag == "vocalsound":
            waiting.append(element.get("description", "").lower())
        elif word or element is None:
            edges = np.linspace(start_s, word.start_s if word else last_s, len(waiting) + 1).tolist()
            for description, begin_s, end_s in zip(waiting, edges, edges[1:], strict=False):
                if end_s - begin_s >= 0.15:  # The box keeps nothing shorter.
                    yield description, round(begin_s, 3), round(end_s, 3)
            start_s, waiting = word.end_s if word else last_s, []
