"""A meeting as the hot-spot detector sees it: utterances, wordless sounds and, if allowed, prosody."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from appliance.analysis.interest.prosody import Features
from appliance.analysis.words import spoken_words
from appliance.meeting import Utterance

# Laughter as recognisers and caption writers spell it.
_LAUGH = re.compile(
    r"[\[(*<（][^\])*>）]{0,20}?(?:laugh|chuckl|giggl|笑)[^\])*>）]{0,20}[\])*>）]"
    r"|\b(?:h[ae]){2,}h?\b|\bha(?:[ ,-]{1,2}ha)+\b|^\W*(?:hah?|heh)\W*$|[はハふフ]{3,}",
    re.IGNORECASE,
)
_LAUGH_S = 1.2
# With fewer written laughs than one in this time, the transcript is taken not to note laughter.
_WRITTEN_EVERY_S = 300


@dataclass(frozen=True)
class Talk:
    utterances: Sequence[Utterance]
    """In order of start."""
    sounds: Sequence[Utterance]
    """Voice without words. Empty if neither the recogniser nor the transcript noted any."""
    duration_s: float
    prosody: Features | None = None

    @cached_property
    def start(self) -> np.ndarray:
        return np.array([each.start_s for each in self.utterances])

    @cached_property
    def end(self) -> np.ndarray:
        return np.array([each.end_s for each in self.utterances])

    @cached_property
    def seat(self) -> np.ndarray:
        return np.array([each.seat for each in self.utterances], int)

    @cached_property
    def words(self) -> list[list[str]]:
        return [spoken_words(each.text) for each in self.utterances]


def talk_of(utterances: Sequence[Utterance], wordless: Sequence[Utterance], duration_s: float) -> Talk:
    """Laughter that is written in the text is moved to the wordless sounds."""
    spoken, written = [], []
    for utterance in sorted(utterances, key=lambda each: (each.start_s, each.seat)):
        text, laughs = _LAUGH.subn(" ", utterance.text)
        if has_words := any(map(str.isalnum, text)):
            spoken.append(replace(utterance, text=text) if laughs else utterance)
        if laughs:
            start_s = max(utterance.start_s, utterance.end_s - _LAUGH_S) if has_words else utterance.start_s
            written.append(replace(utterance, start_s=start_s, text=""))
    listened = wordless or len(written) * _WRITTEN_EVERY_S >= duration_s
    return Talk(spoken, [*wordless, *written] if listened else [], duration_s)
