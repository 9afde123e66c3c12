"""ELAN (EAF 3.0): a tier of utterances for each person, with tiers of scores and marks that depend on it."""

from collections import Counter

from pympi.Elan import Eaf, to_string

from appliance.meeting import Meeting, Utterance
from appliance.system.text import one_line

# No person's tier has an "@" in its name, and importers don't take "notes" for speech.
NOTICES_TIER = "notes@Roombox"
_VERSION = {
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_MARKS = {True: "important", False: "not important"}

Annotation = tuple[int, int, Utterance]
"""Start and end in milliseconds, and what is said."""


def to_eaf(meeting: Meeting) -> str:
    eaf = Eaf(author="Roombox")
    eaf.adocument.update(_VERSION, DATE=meeting.started_at)
    eaf.header.update(MEDIA_FILE="", TIME_UNITS="milliseconds")
    eaf.remove_tier("default")
    eaf.add_linguistic_type("utterance")
    eaf.add_linguistic_type("label", "Symbolic_Association", timealignable=False)
    if meeting.notices:
        eaf.add_tier(NOTICES_TIER)
        end = max(round(meeting.duration_s * 1000), 1)
        eaf.add_annotation(NOTICES_TIER, 0, end, one_line(" ".join(meeting.notices)))
    for name, (person, annotations) in _tiers(meeting).items():
        eaf.add_tier(name, "utterance", part=person)
        eaf.add_tier(f"importance@{name}", "label", parent=name)
        eaf.add_tier(f"mark@{name}", "label", parent=name)
        for start, end, utterance in annotations:
            eaf.add_annotation(name, start, end, one_line(utterance.text))
            parent = f"a{eaf.maxaid}"
            _add_label(eaf, f"importance@{name}", parent, str(utterance.importance))
            if utterance.marked is not None:
                _add_label(eaf, f"mark@{name}", parent, _MARKS[utterance.marked])
    eaf.properties = [("roombox.meeting", meeting.id), ("lastUsedAnnotationId", eaf.maxaid)]
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{to_string(eaf)}'


def _add_label(eaf: Eaf, tier: str, parent: str, value: str) -> None:
    """`Eaf.add_ref_annotation` searches the whole tier by time, and so picks the wrong one of two that touch."""
    eaf.tiers[tier][1][eaf.generate_annotation_id()] = (parent, value, None, None)


def _tiers(meeting: Meeting) -> dict[str, tuple[str, list[Annotation]]]:
    """Each tier's person and utterances, in milliseconds.

    ELAN forbids overlap within a tier, so a cue that overlaps the same person's last goes on a further tier.
    """
    lanes: dict[int, list[list[Annotation]]] = {person.seat: [[]] for person in meeting.participants}
    for utterance in meeting.utterances:
        start = round(utterance.start_s * 1000)
        own = lanes[utterance.seat]
        if all(lane and lane[-1][1] > start for lane in own):
            own.append([])
        free = next(lane for lane in own if not lane or lane[-1][1] <= start)
        free.append((start, max(round(utterance.end_s * 1000), start + 1), utterance))

    tiers: dict[str, tuple[str, list[Annotation]]] = {}
    used: Counter[str] = Counter()
    for person in meeting.participants:
        name = one_line(person.name)
        # Only the names of dependent tiers may hold an "@".
        base = tier = name.replace("@", " at ") or "Speaker"
        for lane in lanes[person.seat]:
            while tier in tiers:
                used[base] += 1
                tier = f"{base} ({used[base] + 1})"
            tiers[tier] = name, lane
    return tiers
