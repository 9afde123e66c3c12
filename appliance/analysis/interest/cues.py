"""What goes on in and around each utterance: turn-taking, overlap, wordless sounds and raised voices.

Every function gives (cues, utterances). None is scaled to the meeting, so a calm meeting gets low scores.
"""

from collections.abc import Sequence

import numpy as np

from appliance.analysis.interest.talk import Talk
from appliance.meeting import MAX_UTTERANCE_S, Utterance

# Of Wrede and Shriberg's features, those that are relative to the speaker and that the corpus can train.
VOICE_FEATURES = ("z-av-En", "z-ma-av-En", "z-mi-av-En", "bz-av-F0", "bz-ma-av-F0", "bz-mi-av-F0")
_TICKS_PER_S = 10
_LAUGHTER_REACH_S = 10
# Without this floor, a tiny change in a very even voice would count as a raised voice.
_LEAST_SPREAD = 0.5


def turn_cues(talk: Talk) -> np.ndarray:
    timeline = _Timeline(talk)
    length, count = talk.end - talk.start, np.array(list(map(len, talk.words)))
    new_voice = np.r_[False, talk.seat[1:] != talk.seat[:-1]]
    voices, people = timeline.presence(talk.utterances)
    interrupts = voices[np.maximum(timeline.first - 2, 0)] > 0
    events = [np.ones(len(count)), new_voice, interrupts & (count > 2), count <= 1, count / 3]
    events.append(new_voice & (count > 3))
    tracks = [voices > 0, voices > 1, voices > 2, *(timeline.rate(talk.start, each) for each in events)]
    talk_s = np.bincount(talk.seat, length + 0.1)
    return np.array(
        [
            np.log(np.minimum(length, MAX_UTTERANCE_S) + 0.1),
            np.log1p(np.minimum(count, 60)),
            count == 1,
            count <= 3,
            np.sqrt(np.minimum(count / (length + 0.1), 8)),
            np.sqrt(talk_s / talk_s.sum())[talk.seat],
            new_voice,
            np.r_[new_voice[1:], False],
            *people,
            *np.sqrt(np.concatenate([timeline.means(track) for track in tracks])),
        ]
    )


def sound_cues(talk: Talk) -> np.ndarray:
    """Laughter shows as sound without words, from several people at once, just after an utterance."""
    timeline = _Timeline(talk)
    sounding, people = timeline.presence(talk.sounds)
    voices, _ = timeline.presence(talk.utterances)
    starts = timeline.rate(np.array([each.start_s for each in talk.sounds]), np.ones(len(talk.sounds)))
    tracks = [sounding > 0, sounding > 1, sounding > 2, starts, (sounding > 0) & (voices == 0)]
    return np.array([*people, *np.sqrt(np.concatenate([timeline.means(track) for track in tracks]))])


def shared_sound_s(talk: Talk) -> np.ndarray:
    """For each utterance, the seconds of wordless sound up to the next one, not counting the first voice."""
    timeline = _Timeline(talk)
    beyond_one = np.maximum(timeline.presence(talk.sounds)[0] - 1, 0)
    until = np.minimum(np.r_[timeline.first[1:], np.inf], timeline.tick(talk.end + _LAUGHTER_REACH_S)).astype(
        int
    )
    return summed(beyond_one, (timeline.first, until)) / _TICKS_PER_S


def voice_cues(talk: Talk) -> np.ndarray:
    """Each speaker is measured against their own usual voice, so gain and natural pitch don't count."""
    assert talk.prosody is not None
    features = np.array([talk.prosody[name] for name in VOICE_FEATURES])
    own, voiced = np.zeros(features.shape), np.isfinite(features).all(axis=0)
    # Words vary more in live audio than in the corpus, so the scale is that of the speaker's utterances.
    for seat in np.unique(talk.seat[voiced]):
        theirs = voiced & (talk.seat == seat)
        low, middle, high = np.quantile(features[:, theirs], [0.25, 0.5, 0.75], axis=1, keepdims=True)
        own[:, theirs] = np.clip(
            (features[:, theirs] - middle) / np.maximum(high - low, _LEAST_SPREAD), -3, 3
        )
    length, around = np.minimum(talk.end - talk.start, MAX_UTTERANCE_S), []
    for reach_s in (3, 15):
        near = neighbours(talk, reach_s)
        around += [summed(own[row] * length, near) / (summed(length, near) + 1) for row in (0, 3)]
    return np.array([*own, *around])


def neighbours(talk: Talk, reach_s: float) -> tuple[np.ndarray, np.ndarray]:
    """For each utterance, the range of those that start within reach of it, itself included."""
    return np.searchsorted(talk.start, talk.start - reach_s), np.searchsorted(talk.start, talk.end + reach_s)


def summed(values: np.ndarray, ranges: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    totals = np.r_[0, np.cumsum(values)]
    return totals[ranges[1]] - totals[ranges[0]]


class _Timeline:
    """Tracks with a value for each tick of the meeting, and their means over spans around each utterance."""

    def __init__(self, talk: Talk) -> None:
        self._seat = talk.seat
        self._ticks = int(max(talk.duration_s, talk.end.max()) * _TICKS_PER_S) + 2
        self.first = self.tick(talk.start)
        start, end = talk.start, talk.end + 1 / _TICKS_PER_S
        spans = [(start, end), (start - 3, start), (end, end + 2), (end, end + 5)]
        spans += [(start - reach_s, end + reach_s) for reach_s in (10, 40, 300)]
        self._spans = self.tick(np.array(spans).transpose(1, 0, 2))

    def means(self, track: np.ndarray, spans: int | None = None) -> np.ndarray:
        first, last = self._spans[:, :spans]
        return np.maximum(summed(track, (first, last)), 0) / np.maximum(last - first, 1)

    def rate(self, times: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.tick(times), weights, self._ticks) * _TICKS_PER_S

    def presence(self, spoken: Sequence[Utterance]) -> tuple[np.ndarray, np.ndarray]:
        """How many people are heard at each tick; and for each nearby span, that number and the speaker's share."""
        heard, near = np.zeros(self._ticks, int), 5
        people, own = np.zeros((2, near, len(self._seat)))
        for seat in {each.seat for each in spoken}:
            track = np.zeros(self._ticks, bool)
            for each in spoken:
                if each.seat == seat:
                    track[int(each.start_s * _TICKS_PER_S) : int(each.end_s * _TICKS_PER_S) + 1] = True
            means = self.means(track, near)
            heard += track
            people += means > 0
            own[:, self._seat == seat] = means[:, self._seat == seat]
        return heard, np.sqrt(np.concatenate([people, own]))

    def tick(self, times: np.ndarray) -> np.ndarray:
        return np.clip(times * _TICKS_PER_S, 0, self._ticks - 1).astype(int)
