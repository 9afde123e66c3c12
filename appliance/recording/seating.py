"""Which seat each of a user's files belongs to, and which microphone each of a transcript's speakers."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import regex

from appliance.errors import InputError
from appliance.meeting import SAMPLE_RATE, Participant, Transcript
from appliance.recording.audio import read_audio
from appliance.recording.folder import Seat

# A speaker's own microphone is this many times more powerful in their cues than in anyone else's.
OWN_MICROPHONE = 2.0
_SEAT = regex.compile(r"(?<![a-z])seat[ _-]?(\d+)", regex.IGNORECASE)
_STEPS_PER_S = 10


@dataclass(frozen=True)
class Plan:
    """A file's name gives its seat. Failing that, one file for each seat is taken in order."""

    names: list[tuple[str, ...]]
    """What each seat may be called: its speaker's name and its sound file's, where it has them."""
    from_zero: bool
    in_order: bool = True

    @classmethod
    def of_sound(cls, seats: Sequence[Seat], sound: Sequence[Path], given: Sequence[Path]) -> "Plan":
        # People count seats from 1, as the page does, unless they have a seat 0.
        numbers = [
            int(number) for path in given for number in _SEAT.findall(f"{path.parent.name}/{path.stem}")
        ]
        if len(sound) == len(seats) > 1:
            return cls([(path.stem,) for path in sound], 0 in numbers)
        return cls([()] * len(seats), 0 in numbers)

    def with_speakers(self, speakers: Sequence[Participant], *, on_microphones: bool) -> "Plan":
        if on_microphones:
            return replace(self, names=[(each.name, *self.names[each.seat]) for each in speakers])
        # If the sound has a seat for each too, it is in doubt whose order the files follow.
        in_order = len(self.names) < max(2, len(speakers))
        return replace(self, names=[(each.name,) for each in speakers], in_order=in_order)

    def videos(self, paths: Sequence[Path]) -> list[int | None]:
        """Whose close-up each is. The rest are overviews."""
        if len(paths) == 1 and not _SEAT.search(paths[0].stem):
            return [None]  # "Call with Ann.mp4" is of the whole call.
        named = [self._named(path) for path in paths]
        if self._by_order(named):
            return list(range(len(paths)))
        return [seat if named.count(seat) == 1 else None for seat in named]

    def imus(self, paths: Sequence[Path]) -> list[int]:
        named = [self._named(path) for path in paths]
        if self._by_order(named):
            return list(range(len(paths)))
        for path, seat in zip(paths, named, strict=True):
            if not self.names:
                raise InputError(
                    path, "an IMU needs a seat; add the sound, or a transcript that names speakers"
                )
            if seat is None or named.count(seat) > 1:
                raise InputError(
                    path,
                    f"can't tell which of the {len(self.names)} seats this IMU belongs to; "
                    "name each IMU's file after its own seat (seat1.csv), sound file or speaker",
                )
        return [seat for seat in named if seat is not None]

    def _named(self, path: Path) -> int | None:
        words = [_words(" ".join(names)) for names in self.names]
        shared = Counter(word for each in words for word in each)
        for name in (path.stem, path.parent.name):
            telling = {word for word in _words(name) if shared[word] == 1}
            seats = [seat for seat, names in enumerate(self.names) if name in names]
            seats = seats or [seat for seat, each in enumerate(words) if each & telling]
            if not seats and (match := _SEAT.search(name)):
                seats = [int(match[1]) - (not self.from_zero)]
            if len(seats) == 1 and 0 <= seats[0] < len(words):
                return seats[0]
        return None

    def _by_order(self, named: list[int | None]) -> bool:
        """A name that all the files share, as their folder's is, says nothing about any."""
        return self.in_order and len(named) == len(self.names) and len(set(named)) == 1


def on_microphones(transcript: Transcript, files: Sequence[Path]) -> Transcript | None:
    """The transcript with its speakers numbered by their microphones, if the sound tells those apart."""
    if not 1 < len(transcript.participants) <= len(files):
        return None
    power = np.hstack([_power(block) for block in read_audio(files, 10)])
    speaking = np.zeros((len(transcript.participants), power.shape[1]), np.float32)
    for cue in transcript.utterances:
        speaking[cue.seat, int(cue.start_s * _STEPS_PER_S) : int(cue.end_s * _STEPS_PER_S) + 1] = 1
    heard = speaking @ power.T / np.maximum(speaking.sum(axis=1, keepdims=True), 1)
    own = heard * (heard > OWN_MICROPHONE * np.sort(heard, axis=0)[-2])
    if not own.any(axis=1).all():
        return None
    seats = own.argmax(axis=1).tolist()
    names = {seats[person.seat]: person.name for person in transcript.participants}
    return Transcript(
        participants=[Participant(seat, names.get(seat, f"Seat {seat + 1}")) for seat in range(len(files))],
        utterances=[replace(cue, seat=seats[cue.seat]) for cue in transcript.utterances],
    )


def _words(name: str) -> set[str]:
    """Bare numbers are left out: microphones and cameras are often counted from different starts."""
    name = unicodedata.normalize("NFKC", name)
    words = regex.split(r"[\W_]+", _SEAT.sub(lambda match: f" seat{int(match[1])} ", name).casefold())
    return {word for word in words if word and not word.isdigit()}


def _power(block: np.ndarray) -> np.ndarray:
    return np.add.reduceat(
        np.square(block), np.arange(0, block.shape[1], SAMPLE_RATE // _STEPS_PER_S), axis=1
    )
