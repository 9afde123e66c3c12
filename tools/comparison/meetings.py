"""A corpus's meeting with everything that the systems read, and the splitting of meetings by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from appliance.analysis.timing import timing_features
from appliance.errors import RoomboxError
from appliance.signals.streams import SeatSignals, Signal
from tools.comparison.motifs import Behaviour, behaviour
from tools.comparison.nonverbal import nonverbal_features
from tools.comparison.verbal import verbal_features
from tools.corpora.heads import read_heads
from tools.corpora.labels import Examples, LabelledMeeting, examples
from tools.corpora.prosody import read_prosody


@dataclass(eq=False)
class Observed:
    name: str
    group: str
    examples: Examples
    signals: list[SeatSignals]

    @classmethod
    def of(cls, meeting: LabelledMeeting, signals: list[SeatSignals]) -> "Observed":
        return cls(meeting.name, meeting.group, examples(meeting.words), signals)

    def has(self, signal: Signal) -> bool:
        return any(signal in seat for seat in self.signals)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.examples.labels[:, 0]

    @cached_property
    def features(self) -> dict[str, np.ndarray]:
        """The feature sets that need no fitting, each as (utterances, features)."""
        utterances = self.examples.utterances
        return nonverbal_features(utterances, self.signals) | {
            "HC_V": verbal_features(utterances),
            "timing": timing_features(utterances).T,
        }

    @cached_property
    def behaviour(self) -> Behaviour:
        return behaviour(self.examples.utterances, self.signals)


class Verdicts(NamedTuple):
    """A system's scores for a meeting's utterances, and which it calls important."""

    scores: np.ndarray
    called: np.ndarray


def annotated_signals(corpora: Path, meeting: LabelledMeeting) -> list[SeatSignals]:
    return (read_heads if meeting.corpus == "ami" else read_prosody)(corpora, meeting.name)


def labels_of(meetings: Sequence[Observed]) -> np.ndarray:
    return np.concatenate([meeting.labels for meeting in meetings])


def by_meeting(values: np.ndarray, meetings: Sequence[Observed]) -> list[np.ndarray]:
    return np.split(values, np.cumsum([len(meeting.labels) for meeting in meetings])[:-1])


def group_folds(
    meetings: Sequence[Observed], count: int | None
) -> Iterator[tuple[list[Observed], list[Observed]]]:
    """Meetings to fit on and meetings to score, with no group in both. Without a count, one group a fold."""
    groups = sorted({meeting.group for meeting in meetings})
    count = len(groups) if count is None else count
    if not 2 <= count <= len(groups):
        raise RoomboxError(
            f"cross-validation needs from 2 folds to one a group, and there are {len(groups)} groups"
        )
    for fold in range(count):
        held_out = groups[fold::count]
        yield (
            [meeting for meeting in meetings if meeting.group not in held_out],
            [meeting for meeting in meetings if meeting.group in held_out],
        )


def undersample(labels: np.ndarray) -> np.ndarray:
    """The rows of equally many important and other utterances (6.1)."""
    classes = np.flatnonzero(labels), np.flatnonzero(~labels)
    size = min(map(len, classes))
    if not size:
        raise RoomboxError("the meetings to fit on need both important and other utterances")
    chance = np.random.default_rng(0)
    return np.sort(np.concatenate([chance.choice(rows, size, replace=False) for rows in classes]))
