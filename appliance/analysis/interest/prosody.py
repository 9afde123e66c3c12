"""Wrede and Shriberg's 48 pitch and energy features of an utterance (their section 4.1).

A name has a normalisation, the operation over the utterance's words, the one within each word where that
differs, and the signal: `bz-ma-av-F0` is the highest of the words' mean pitches, over the speaker's
baseline and as a z-score.
"""

from collections.abc import Sequence

import numpy as np

from appliance.analysis.words import words
from appliance.meeting import Utterance
from appliance.signals.meeting import MeetingSignals
from appliance.signals.streams import RATES

_NORMALISATIONS = {"F0": ("a", "b", "z", "bz"), "En": ("a", "z")}
_OPERATIONS = ("av", "ma", "mi", "rg", "ma-av", "av-ma", "av-mi", "mi-av")
FEATURES = tuple(
    f"{normalisation}-{operation}-{signal}"
    for signal, normalisations in _NORMALISATIONS.items()
    for normalisation in normalisations
    for operation in _OPERATIONS
)
# The lowest pitch that a speaker really uses. Their very lowest values are halved by the tracker.
BASELINE_QUANTILE = 0.05

Features = dict[str, np.ndarray]
"""By name, a value for each utterance; NaN where it has no voiced frame."""


def prosodic_features(utterances: Sequence[Utterance], signals: MeetingSignals) -> Features:
    """All 48, from each speaker's pitch and intensity.

    Not every transcript has word times, so an utterance is cut into as many equal parts as it has words.
    """
    features = no_features(len(utterances))
    for seat in {each.seat for each in utterances}:
        own = [(number, each) for number, each in enumerate(utterances) if each.seat == seat]
        pitches, levels = signals.of(seat, "pitch"), signals.of(seat, "intensity")
        if pitches is None or levels is None:
            continue
        pitch, intensity = np.full(len(pitches), np.nan), levels[:].astype(float)
        word, owner, counted = np.full(len(pitch), -1), np.zeros(len(pitch), int), 0
        for number, utterance in own:
            span = slice(round(utterance.start_s * RATES["pitch"]), round(utterance.end_s * RATES["pitch"]))
            parts = max(len(words(utterance.text)), 1)
            word[span] = counted + np.linspace(0, parts, len(word[span]), endpoint=False).astype(int)
            pitch[span], owner[span], counted = pitches[span], number, counted + parts
        voiced = np.isfinite(pitch + intensity)
        add_speaker(features, pitch[voiced], intensity[voiced], word[voiced], owner[voiced])
    return features


def no_features(utterances: int) -> Features:
    return {name: np.full(utterances, np.nan) for name in FEATURES}


def add_speaker(
    features: Features, pitch: np.ndarray, energy: np.ndarray, word: np.ndarray, utterance: np.ndarray
) -> None:
    """Fill in one speaker's utterances. Each value, in order, has its word's and utterance's number."""
    if not len(pitch):
        return
    word_starts = np.flatnonzero(np.diff(word, prepend=-1))
    utterance_starts = np.flatnonzero(np.diff(utterance[word_starts], prepend=-1))

    def z_scores(values: np.ndarray) -> np.ndarray:
        """On the scale of the words' means, which is all that the training corpus has."""
        means = _summaries(values, word_starts)["av"]
        return (values - means.mean()) / (means.std() + 1e-6)

    over_baseline = np.log(pitch / np.quantile(pitch, BASELINE_QUANTILE))
    normalised = {
        "a-{}-F0": pitch,
        "b-{}-F0": over_baseline,
        "z-{}-F0": z_scores(pitch),
        "bz-{}-F0": z_scores(over_baseline),
        "a-{}-En": energy,
        "z-{}-En": z_scores(energy),
    }
    for pattern, values in normalised.items():
        found = {
            outer if outer == inner else f"{outer}-{inner}": by_utterance
            for inner, by_word in _summaries(values, word_starts).items()
            for outer, by_utterance in _summaries(by_word, utterance_starts).items()
        }
        found["rg"] = found["ma"] - found["mi"]
        for operation in _OPERATIONS:
            features[pattern.format(operation)][utterance[word_starts[utterance_starts]]] = found[operation]


def _summaries(values: np.ndarray, starts: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "av": np.add.reduceat(values, starts) / np.diff(starts, append=len(values)),
        "ma": np.maximum.reduceat(values, starts),
        "mi": np.minimum.reduceat(values, starts),
    }
