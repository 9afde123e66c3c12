"""What every speech recogniser and language identifier offers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from appliance.meeting import Word
from appliance.speech.clips import Clip, Window


@dataclass(frozen=True)
class Recognition:
    """The words of one clip, or of several clips of one channel that were recognised together."""

    window: Window
    language: str
    words: list[list[Word]]
    """A list for each of the window's clips, with times on the meeting's clock. They may stray outside the clip."""
    log_probability: float
    """The mean over the tokens, which tells how well the words explain the sound."""


class Recogniser(Protocol):
    @property
    def languages(self) -> Collection[str]:
        """Whisper's codes for the languages that it can write."""

    def recognise(self, clips: Sequence[Clip], language: str) -> list[Recognition]:
        """Every clip is in exactly one result.

        It is called from several threads at once, so the steps of successive batches overlap. The result
        must depend on the arguments alone.
        """


class LanguageIdentifier(Protocol):
    def identify(self, windows: Sequence[Window]) -> list[dict[str, float]]:
        """For each window, the probability of every language."""
