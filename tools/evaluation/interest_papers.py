"""Wrede and Shriberg's and Gatica-Perez and others' own methods, on what ICSI has of their features."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from appliance.analysis.interest.detector import Detector
from appliance.analysis.interest.group import (
    GROUP_SIZE,
    audio_frames,
    group_frames,
    interval_means,
    speaker_frames,
)
from appliance.analysis.interest.hmm import chance_of_high
from appliance.analysis.interest.spots import interval_levels
from appliance.analysis.interest.talk import Talk
from appliance.training.hmm import fit_stream
from tools.corpora.involvement import CORPUS_FEATURES, overlapped
from tools.train_interest import Labelled

Frames = Callable[[Talk], np.ndarray]
ALPHAS = np.linspace(0, 1, 11)
STATES = (1, 2, 4)


def ranking(meetings: Sequence[Labelled]) -> list[tuple[str, float]]:
    """Their Table 3: the difference between the two classes' means, after normalising each feature."""
    values, involved = _utterances(meetings)
    differences = (values[involved].mean(axis=0) - values[~involved].mean(axis=0)) / values.std(axis=0)
    return sorted(zip(CORPUS_FEATURES, differences.tolist(), strict=True), key=lambda pair: -abs(pair[1]))


def fit_wrede(meetings: Sequence[Labelled]) -> Callable[[Talk], np.ndarray]:
    """Gives the levels of a meeting. The paper names no classifier, so this is a logistic regression."""
    values, involved = _utterances(meetings)
    model, usual = LogisticRegression(max_iter=500).fit(values, involved), values.mean(axis=0)

    def levels(talk: Talk) -> np.ndarray:
        values = _features(talk)
        return interval_levels(talk, model.predict_proba(np.where(np.isnan(values), usual, values))[:, 1])

    return levels


def hmm_features(detector: Detector) -> dict[str, Frames]:
    def by_seat(talk: Talk) -> np.ndarray:
        frames = speaker_frames(talk)[:GROUP_SIZE]
        return np.hstack(list(np.pad(frames, ((0, GROUP_SIZE - len(frames)), (0, 0), (0, 0)))))

    return {
        "HMM, early fusion of four seats": by_seat,
        "HMM, features averaged over the group": group_frames,
        "The same HMM with the detector's level": lambda talk: audio_frames(talk, detector.involvement(talk)),
    }


def evaluate_hmm(
    frames: Frames, training: Sequence[Labelled], meetings: Sequence[Labelled]
) -> tuple[list[np.ndarray], np.ndarray]:
    """The meetings' levels, and the Expected Performance Curve over their frames.

    For each alpha, the number of states and the threshold are those that did best on a third of the
    training meetings. The levels come from the model chosen for alpha 0.5.
    """
    features = {each.meeting.name: frames(each.talk) for each in (*training, *meetings)}

    def decode(fitting: Sequence[Labelled], scored: Sequence[Labelled], states: int) -> list[np.ndarray]:
        rows = [features[each.meeting.name] for each in fitting]
        stream = fit_stream(rows, [each.seconds for each in fitting], states)
        return [chance_of_high([(stream, features[each.meeting.name], 1)]) for each in scored]

    validation, rest = training[::3], [each for n, each in enumerate(training) if n % 3]
    labels, tried = np.concatenate([each.seconds for each in validation]), []
    for states in STATES:
        precision, recall, cuts = precision_recall_curve(
            labels, np.concatenate(decode(rest, validation, states))
        )
        # Precision on a handful of frames is luck.
        points = np.c_[precision[:-1], recall[:-1], cuts, np.full(len(cuts), states)]
        tried.append(points[points[:, 1] >= 0.05])
    points = np.concatenate(tried)[::-1]
    chosen = [points[np.argmax(points[:, :2] @ [alpha, 1 - alpha]), 2:] for alpha in ALPHAS]
    decoded = {states: decode(training, meetings, int(states)) for states in {states for _, states in chosen}}
    high, curve = np.concatenate([each.seconds for each in meetings]) > 0, []
    for alpha, (cut, states) in zip(ALPHAS, chosen, strict=True):
        called = np.concatenate(decoded[states]) >= cut
        curve.append((called & high).sum() * (alpha / max(called.sum(), 1) + (1 - alpha) / high.sum()))
    return list(map(interval_means, decoded[chosen[len(chosen) // 2][1]])), np.array(curve)


def draw(curves: dict[str, np.ndarray], high_share: float, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1), xlabel="α", ylabel="α · precision + (1 − α) · recall")
    for name, curve in curves.items():
        axes.plot(ALPHAS, curve, marker=".", label=name)
    axes.plot([0, 1], [1, high_share], ":", color="grey", label="Every frame called high")
    axes.legend(frameon=False, loc="lower left")
    figure.savefig(path, dpi=110)


def _features(talk: Talk) -> np.ndarray:
    assert talk.prosody is not None
    return np.array([talk.prosody[name] for name in CORPUS_FEATURES]).T


def _utterances(meetings: Sequence[Labelled]) -> tuple[np.ndarray, np.ndarray]:
    values = np.concatenate([_features(each.talk) for each in meetings])
    involved = np.concatenate([overlapped(each.talk, each.meeting.involved) for each in meetings])
    measured = np.isfinite(values).all(axis=1)
    return values[measured], involved[measured]
