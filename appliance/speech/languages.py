"""Finding each seat's language, and sending its speech to the recogniser for it."""

from collections.abc import Collection, Sequence
from concurrent.futures import Executor

import numpy as np

from appliance.config.processing import SpeechSettings
from appliance.errors import RoomboxError
from appliance.inference.backends import Backend
from appliance.speech.packing import Window, pack
from appliance.speech.recognisers import Encoded, Heard, Moonshine, Recogniser, Whisper
from appliance.speech.segments import Clip

_SAMPLE_S = 8
# Less speech than this, or weaker odds, doesn't show a language: mumbled English passes for many.
_ENOUGH_S = 3
_ROOM_ODDS, _SEAT_ODDS = 3, 20
_CERTAIN = 0.95
# Moonshine turns other languages into fluent English, and is then seldom surer of its words than this.
_DOUBTFUL = -0.5


Prepared = dict[str, list[Encoded]]
"""By language."""


class Listener:
    """Recognises a meeting stretch by stretch, remembering who speaks what.

    One stretch may be prepared while those before it are written.
    """

    def __init__(self, settings: SpeechSettings, backend: Backend, pool: Executor) -> None:
        self._settings = settings
        self._room: str | None = None
        self._english_seats: set[int] = set()
        if settings.language == "en" and settings.model == "base":
            self._english: Recogniser = Moonshine(backend, pool)
            return
        self._whisper = Whisper(settings.model, backend, pool)
        self._english = Moonshine(backend, pool) if settings.model == "base" else self._whisper
        if settings.language not in ("auto", *self._whisper.languages):
            known = ", ".join(sorted(self._whisper.languages))
            raise RoomboxError(f"speech.language is {settings.language!r}; it must be auto or one of {known}")

    def prepare(self, clips: Sequence[Clip], switched: Collection[int] = ()) -> Prepared:
        """`switched` are the seats that `write` has since found speaking another language than English."""
        if self._settings.language != "auto":
            return self._encode({self._settings.language: list(clips)})
        self._english_seats -= set(switched)
        languages = self._seat_languages(clips)
        spoken: dict[str, list[Clip]] = {}
        for clip in clips:
            spoken.setdefault(languages[clip.seat], []).append(clip)
        return self._encode(spoken)

    def write(self, prepared: Prepared) -> tuple[list[Heard], set[int]]:
        """What was said, and which seats switched from English."""
        if self._settings.language != "auto":
            return self._decode(prepared), set()
        english, foreign = self._check_doubtful(self._decode({"en": prepared.pop("en", [])}))
        switched = {clip.seat for clips in foreign.values() for clip in clips}
        return english + self._decode(self._encode(foreign)) + self._decode(prepared), switched

    def _seat_languages(self, clips: Sequence[Clip]) -> dict[int, str]:
        """Seats known to speak English aren't asked again: `_check_doubtful` notices when they change."""
        languages = dict.fromkeys(self._english_seats, "en")
        windows = sorted(
            pack([clip for clip in clips if clip.seat not in languages], _SAMPLE_S), key=_seconds
        )
        samples = list({window.seat: window for window in windows}.values())
        if not samples:
            return languages
        chances = self._whisper.identify(samples)
        weights = [min(sample.seconds, _SAMPLE_S) for sample in samples]
        pooled = {
            language: float(
                np.exp(np.average(np.log([each[language] + 1e-9 for each in chances]), weights=weights))
            )
            for language in chances[0]
        }
        if self._room is None or sum(weights) >= _ENOUGH_S:
            self._room = self._likeliest(max(samples, key=_seconds), pooled, self._room or "en", _ROOM_ODDS)
        for sample, each in zip(samples, chances, strict=True):
            enough = sample.seconds >= _ENOUGH_S
            languages[sample.seat] = (
                self._likeliest(sample, each, self._room, _SEAT_ODDS) if enough else self._room
            )
            if enough and languages[sample.seat] == "en":
                self._english_seats.add(sample.seat)
        return languages

    def _check_doubtful(self, english: list[Heard]) -> tuple[list[Heard], dict[str, list[Clip]]]:
        """What is English after all, and the other clips by language."""
        doubts = [
            heard.window
            for heard in english
            if heard.confidence < _DOUBTFUL and heard.window.seconds >= _ENOUGH_S
        ]
        foreign: dict[str, list[Clip]] = {}
        for window, chances in zip(doubts, self._whisper.identify(doubts), strict=True):
            if (language := self._likeliest(window, chances, "en", _SEAT_ODDS)) != "en":
                foreign.setdefault(language, []).extend(window.clips)
                english = [heard for heard in english if heard.window is not window]
        return english, foreign

    def _likeliest(self, sample: Window, chances: dict[str, float], expected: str, odds: float) -> str:
        """Whisper takes an accent for a language, so a doubtful one must also explain the words better."""
        best = max(chances, key=chances.__getitem__)
        if chances[best] < odds * chances[expected]:
            return expected
        if chances[best] >= _CERTAIN and sample.seconds >= _ENOUGH_S:
            return best
        return max(
            (expected, best), key=lambda each: self._decode(self._encode({each: sample.clips}))[0].confidence
        )

    def _encode(self, spoken: dict[str, list[Clip]]) -> Prepared:
        return {language: self._recogniser(language).encode(clips) for language, clips in spoken.items()}

    def _decode(self, prepared: Prepared) -> list[Heard]:
        return [
            heard
            for language, encoded in prepared.items()
            for heard in self._recogniser(language).decode(encoded, language)
        ]

    def _recogniser(self, language: str) -> Recogniser:
        return self._english if language == "en" else self._whisper


def _seconds(window: Window) -> float:
    return window.seconds
