"""What each branch of a room's own model reads of an utterance (Nihei and Nakano, 4.2.2 and 5.2).

The paper pads every utterance to 15 s. Here a clip is as long as its utterance, and clips lie end to end in a
strip, so a convolution runs once over the meeting's speech and is then pooled for each utterance.
"""

import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from appliance.analysis.words import words
from appliance.inference.engine import ShapeRange, Shapes
from appliance.meeting import MAX_UTTERANCE_S, Utterance
from appliance.signals.meeting import MeetingSignals
from appliance.signals.streams import OF_SOUND, RATES, Rows, Signal, seats_after

PLACES = 4
"""The speaker, the next seat, those opposite, and the seat before."""
WORD_BUCKETS = 8192
MAX_TOKENS = 128
STRIP_CLIPS = 64
# With less of the speaker's own signal than this, a branch skips the utterance.
_MIN_COVERAGE = 0.25
# The key under which the mix takes the place of a seat.
_MIX = -1


@dataclass(frozen=True)
class Branch:
    name: str
    reads: str
    """Its input, as users are told."""
    signal: Signal | None
    components: int
    """How many groups of `bands` values a row has. Head pose has two: position and rotation."""
    bands: int
    kernel: tuple[int, int]
    """Frames by bands, like `pool`."""
    pool: tuple[int, int]

    @property
    def window(self) -> int:
        """The frames of the longest utterance."""
        return round(RATES[self.signal] * MAX_UTTERANCE_S) if self.signal else MAX_TOKENS

    @property
    def margin(self) -> int:
        """The frames that the two convolutions use up."""
        return 2 * (self.kernel[0] - 1)

    @property
    def planes(self) -> int:
        return self.components * PLACES if self.signal else self.components

    @property
    def strip_frames(self) -> int:
        return 2 * (self.window + self.margin)

    def steps(self, frames: int) -> int:
        """The length that the convolutions and their pooling leave."""
        return (frames - self.margin) // self.pool[0]

    @property
    def shapes(self) -> Shapes:
        sizes = [(self.margin + self.pool[0], 1), (self.strip_frames, 16), (self.strip_frames, STRIP_CLIPS)]
        return {
            "strip": ShapeRange(*((1, self.planes, frames, self.bands) for frames, _ in sizes)),
            "shares": ShapeRange(*((1, self.steps(frames), clips) for frames, clips in sizes)),
        }


# Stored models depend on these numbers and on `_clip`. A change to either is a new format of `Card`.
BRANCHES = {
    branch.name: branch
    for branch in (
        Branch("HS", "head motion", "head_spectrogram", 1, 15, (3, 3), (2, 2)),
        Branch("SS", "speech spectrum", "speech_spectrogram", 1, 32, (5, 3), (2, 2)),
        Branch("SI", "speech intensity", "intensity", 1, 1, (11, 1), (2, 1)),
        Branch("HP", "head pose", "head_pose", 2, 3, (3, 1), (2, 1)),
        Branch("V", "words", None, 2, 1, (3, 1), (1, 1)),
    )
}
FUSIONS = {"NV": ("HS", "SS", "SI", "HP"), "V-NV": ("HS", "SS", "SI", "HP", "V")}


def clips(
    branch: Branch, utterances: Sequence[Utterance], signals: MeetingSignals
) -> Iterator[tuple[int, np.ndarray]]:
    """The index and the clip, (planes, frames, bands), of each utterance that the branch can read."""
    if branch.signal is None:
        yield from ((n, ids) for n, each in enumerate(utterances) if (ids := _hashed(each.text)).any())
        return
    speakers = {seat: signals.sensor_seat(seat, branch.signal) for seat in {each.seat for each in utterances}}
    own = {seat: source.get(branch.signal) for seat, source in signals.seats.items()}
    # The mix holds everyone's voice, so it is read as a table with the speaker alone at it.
    mix = {_MIX: signals.mix.get(branch.signal) if None in speakers.values() else None}
    if branch.signal in OF_SOUND and _are_identical(list(own.values())):
        own, mix, speakers = {}, {_MIX: next(iter(own.values()))}, dict.fromkeys(speakers)
    references = _references(branch, own) | _references(branch, mix)
    for index, utterance in enumerate(utterances):
        seat = speakers[utterance.seat]
        speaker, streams = (_MIX, mix) if seat is None else (seat, own)
        clip = _clip(branch, utterance, speaker, streams, references)
        if clip is not None:
            yield index, clip


def round_the_table(speaker: int, seats: Sequence[int]) -> list[list[int]]:
    """The seats at each of the PLACES. Four people sit as the paper's did; more share the opposite side."""
    others = seats_after(speaker, seats)
    if len(others) < 2:
        return [[speaker], [], others, []]
    return [[speaker], others[:1], others[1:-1], others[-1:]]


def strip(branch: Branch, some: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """A branch's inputs: the clips end to end, and the share that each step has in each clip's mean."""
    joined = np.concatenate(some, axis=1, dtype=np.float32 if branch.signal else np.int32)
    shares = np.zeros((branch.steps(joined.shape[1]), len(some)), np.float32)
    first = 0
    for number, clip in enumerate(some):
        steps = branch.steps(clip.shape[1])
        shares[first : first + steps, number] = 1 / steps
        first += clip.shape[1] // branch.pool[0]
    return {"strip": joined[None], "shares": shares[None]}


def strips(
    branch: Branch, numbered: Iterable[tuple[int, np.ndarray]]
) -> Iterator[tuple[list[int], dict[str, np.ndarray]]]:
    """Strips within the branch's `shapes`, each with the numbers of its clips."""
    held: dict[int, np.ndarray] = {}
    frames = 0
    for number, clip in numbered:
        if frames + clip.shape[1] > branch.strip_frames or len(held) == STRIP_CLIPS:
            yield list(held), strip(branch, list(held.values()))
            held, frames = {}, 0
        held[number] = clip
        frames += clip.shape[1]
    if held:
        yield list(held), strip(branch, list(held.values()))


def _hashed(text: str) -> np.ndarray:
    """Each token and each pair of neighbours as a hash that many share, so no vocabulary is ever stored.

    Scripts without spaces are read character by character, which needs no dictionary.
    """
    tokens = [
        token
        for word in words(unicodedata.normalize("NFKC", text))
        for token in (word if unicodedata.east_asian_width(word[0]) == "W" else [word])
    ][:MAX_TOKENS]
    rows = [tokens, [f"{before} {token}" for before, token in pairwise(["", *tokens])]]
    numbers = [[1 + zlib.crc32(each.encode()) % (WORD_BUCKETS - 1) for each in row] for row in rows]
    edge = BRANCHES["V"].margin // 2
    return np.pad(np.array(numbers, np.int32), ((0, 0), (edge, edge)))[..., None]


def _are_identical(streams: Sequence[Rows | None]) -> bool:
    """Whether there are streams and all hold the same signal, as when one microphone feeds every channel."""
    known = [stream for stream in streams if stream is not None]
    return 0 < len(known) == len(streams) and all(
        np.array_equal(one[first : first + 500], other[first : first + 500], equal_nan=True)
        for one, other in pairwise(known)
        if one is not other
        for first in range(0, len(one), 500)
    )


def _references(branch: Branch, streams: Mapping[int, Rows | None]) -> dict[int, np.ndarray | float]:
    """By seat, the value that counts as zero: the person's usual pose, or the meeting's loud speech."""
    if branch.name not in ("HP", "SI"):
        return dict.fromkeys(streams, 0.0)
    sampled = (
        np.empty(0) if each is None else np.asarray(each[::5], np.float32) for each in streams.values()
    )
    samples = (each[np.isfinite(each).all(axis=tuple(range(1, each.ndim)))] for each in sampled)
    if branch.name == "HP":
        usual = (np.median(each, axis=0) if len(each) else 0.0 for each in samples)
        return dict(zip(streams, usual, strict=True))
    loud = max((float(np.percentile(each, 98)) for each in samples if len(each)), default=0.0)
    return dict.fromkeys(streams, loud)


def _clip(
    branch: Branch,
    utterance: Utterance,
    speaker: int,
    streams: Mapping[int, Rows | None],
    references: Mapping[int, np.ndarray | float],
) -> np.ndarray | None:
    """`streams` are by seat, in order round the table, and `speaker` is one of their seats."""
    row_of = {seat: row for row, seat in enumerate(streams)}
    rate = branch.window / MAX_UTTERANCE_S
    length = min(max(round((utterance.end_s - utterance.start_s) * rate), branch.pool[0]), branch.window)
    frames = length - length % branch.pool[0] + branch.margin
    first = round(utterance.start_s * rate) - branch.margin // 2
    table = np.full((len(streams), frames, branch.components * branch.bands), np.nan, np.float32)
    for rows, (seat, stream) in zip(table, streams.items(), strict=True):
        if stream is not None:
            part = stream[max(first, 0) : first + frames] - references[seat]
            rows[max(-first, 0) :][: len(part)] = part.reshape(-1, rows.shape[1])
    if np.isfinite(table[row_of[speaker]]).mean() < _MIN_COVERAGE:
        return None
    table = _scaled(branch, table, row_of[speaker])
    known = np.isfinite(table)
    table[~known] = 0
    groups = [[row_of[seat] for seat in seats] for seats in round_the_table(speaker, list(streams))]
    places = np.array(
        [table[group].sum(axis=0) / np.maximum(known[group].sum(axis=0), 1) for group in groups], np.float32
    )
    by_component = places.reshape(PLACES, frames, branch.components, branch.bands).transpose(2, 0, 1, 3)
    return by_component.reshape(branch.planes, frames, branch.bands)


def _scaled(branch: Branch, table: np.ndarray, speaker_row: int) -> np.ndarray:
    """From -4 to 4, with 0 for silence, stillness or the usual pose. Outliers would skew the paper's min-max."""
    if branch.name == "SS":  # Only the spectrum's shape is kept, since the SI branch reads the loudness.
        table = np.maximum(table - np.nanmean(np.fmax.reduce(table[speaker_row], axis=1)) + 60, 0) / 20
    elif branch.name == "SI":
        table = np.maximum(table + 60, 0) / 20
    elif branch.name == "HS":
        table = np.log1p(np.maximum(table, 0))
    else:
        table = table / np.array([0.25, 0.25, 0.25, 20, 20, 20], np.float32)
    return np.clip(table, -4, 4)
