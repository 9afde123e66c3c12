"""Deciding each clip's language, and sending it to the recogniser for that language."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cache
from operator import attrgetter
from statistics import fmean
from typing import Protocol

import numpy as np

from appliance.config.processing import SpeechSettings
from appliance.errors import RoomboxError
from appliance.inference.backends import Backend
from appliance.speech.clips import Clip, Window, pack
from appliance.speech.recognisers.protocol import LanguageIdentifier, Recogniser, Recognition
from appliance.speech.recognisers.table import MODELS

_SAMPLE_S = 8
# Less speech than this, or weaker odds, doesn't show a language: mumbled English passes for many.
_ENOUGH_S = 3
_ROOM_ODDS, _CHANNEL_ODDS = 3, 20
_CERTAIN = 0.95
# Moonshine turns other languages into fluent English, and its words then seldom score above this.
_DOUBTFUL_LOG_PROBABILITY = -0.5
_DURATION = attrgetter("duration_s")

ClipsByLanguage = dict[str, list[Clip]]


class LanguageRouter(Protocol):
    def assign(self, clips: Sequence[Clip], earlier: Sequence[Recognition]) -> ClipsByLanguage:
        """Called for each batch in turn. `earlier` is the result of a batch before it."""

    def recognise(self, clips: ClipsByLanguage) -> list[Recognition]:
        """Safe from any thread, also while later batches are assigned."""


def open_router(settings: SpeechSettings, backend: Backend, pool: Executor) -> LanguageRouter:
    """Loads the models that the settings need, and no others."""
    model = MODELS[settings.model]
    load = cache(lambda loader: loader(backend, pool))
    if settings.language == "auto":
        return DetectedLanguages(load(model.identifier), load(model.english), load(model.other_languages))
    return FixedLanguage(
        settings.language, load(model.english if settings.language == "en" else model.other_languages)
    )


class FixedLanguage:
    def __init__(self, language: str, recogniser: Recogniser) -> None:
        if language not in recogniser.languages:
            known = ", ".join(sorted(recogniser.languages))
            raise RoomboxError(f"speech.language is {language!r}; it must be auto or one of {known}")
        self._language, self._recogniser = language, recogniser

    def assign(self, clips: Sequence[Clip], earlier: Sequence[Recognition]) -> ClipsByLanguage:
        return {self._language: list(clips)}

    def recognise(self, clips: ClipsByLanguage) -> list[Recognition]:
        return self._recogniser.recognise(clips[self._language], self._language)


class DetectedLanguages:
    """Finds each channel's language, and remembers the room's and which channels speak English."""

    def __init__(
        self, identifier: LanguageIdentifier, english: Recogniser, other_languages: Recogniser
    ) -> None:
        self._identifier, self._english, self._other_languages = identifier, english, other_languages
        self._room_language: str | None = None
        self._english_channels: set[int] = set()

    def assign(self, clips: Sequence[Clip], earlier: Sequence[Recognition]) -> ClipsByLanguage:
        self._english_channels -= {each.window.channel for each in earlier if each.language != "en"}
        languages = self._channel_languages(clips)
        assigned: ClipsByLanguage = {}
        for clip in clips:
            assigned.setdefault(languages[clip.channel], []).append(clip)
        return assigned

    def recognise(self, clips: ClipsByLanguage) -> list[Recognition]:
        results, misassigned = self._check_english(self._recognise(clips.get("en", []), "en"))
        for language, its_clips in (*misassigned.items(), *clips.items()):
            if language != "en":
                results += self._recognise(its_clips, language)
        return results

    def _channel_languages(self, clips: Sequence[Clip]) -> dict[int, str]:
        """Channels known to speak English aren't identified again: `_check_english` notices when they change."""
        languages = dict.fromkeys(self._english_channels, "en")
        windows = sorted(
            pack([clip for clip in clips if clip.channel not in languages], _SAMPLE_S), key=_DURATION
        )
        samples = list({window.channel: window for window in windows}.values())
        if not samples:
            return languages
        probabilities = self._identifier.identify(samples)
        weights = [min(sample.duration_s, _SAMPLE_S) for sample in samples]
        pooled = {
            language: float(
                np.exp(np.average(np.log([each[language] + 1e-9 for each in probabilities]), weights=weights))
            )
            for language in probabilities[0]
        }
        if self._room_language is None or sum(weights) >= _ENOUGH_S:
            longest = max(samples, key=_DURATION)
            self._room_language = self._likeliest(longest, pooled, self._room_language or "en", _ROOM_ODDS)
        for sample, each in zip(samples, probabilities, strict=True):
            languages[sample.channel] = self._room_language
            if sample.duration_s >= _ENOUGH_S:
                languages[sample.channel] = self._likeliest(sample, each, self._room_language, _CHANNEL_ODDS)
                if languages[sample.channel] == "en":
                    self._english_channels.add(sample.channel)
        return languages

    def _check_english(self, results: list[Recognition]) -> tuple[list[Recognition], ClipsByLanguage]:
        """The results that really are English, and the clips of the others by language."""
        doubtful = [
            each.window
            for each in results
            if each.log_probability < _DOUBTFUL_LOG_PROBABILITY and each.window.duration_s >= _ENOUGH_S
        ]
        misassigned: ClipsByLanguage = {}
        for window, probabilities in zip(doubtful, self._identifier.identify(doubtful), strict=True):
            if (language := self._likeliest(window, probabilities, "en", _CHANNEL_ODDS)) != "en":
                misassigned.setdefault(language, []).extend(window.clips)
                results = [each for each in results if each.window is not window]
        return results, misassigned

    def _likeliest(self, sample: Window, probabilities: dict[str, float], expected: str, odds: float) -> str:
        """An accent can pass for a language, so an uncertain guess must also give likelier words than `expected`."""
        best = max(probabilities, key=probabilities.__getitem__)
        if probabilities[best] < odds * probabilities[expected]:
            return expected
        if probabilities[best] >= _CERTAIN and sample.duration_s >= _ENOUGH_S:
            return best
        return max(
            (expected, best),
            key=lambda language: fmean(
                each.log_probability for each in self._recognise(sample.clips, language)
            ),
        )

    def _recognise(self, clips: Sequence[Clip], language: str) -> list[Recognition]:
        return (self._english if language == "en" else self._other_languages).recognise(clips, language)
