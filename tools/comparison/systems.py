"""Running the comparison systems on one split, and the shipped model beside them."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import precision_recall_curve

from appliance.analysis.importance import ImportanceModel
from appliance.config.processing import InferenceSettings
from appliance.inference.backends import open_backend
from tools.comparison.forests import FORESTS, forest_scores
from tools.comparison.meetings import Observed, Verdicts, by_meeting, labels_of

LONGEST, SHIPPED = "LU", "Roombox"
NETWORKS = ("2D-CNN", "AlexNet", "3D-CNN")
SYSTEMS = (LONGEST, *FORESTS, *NETWORKS)


def verdicts(
    names: Sequence[str], training: Sequence[Observed], test: Sequence[Observed], epochs: int
) -> Iterator[tuple[str, list[Verdicts]]]:
    """Each system's verdicts on the test meetings. A network structure gives a system for each signal."""
    if LONGEST in names:
        yield LONGEST, longest_utterances(training, test)
    for name, scores in _probabilities(names, training, test, epochs):
        yield name, [Verdicts(each, each > 0.5) for each in by_meeting(scores, test)]


def _probabilities(
    names: Sequence[str], training: Sequence[Observed], test: Sequence[Observed], epochs: int
) -> Iterator[tuple[str, np.ndarray]]:
    yield from forest_scores([name for name in names if name in FORESTS], training, test)
    for name in names:
        if name in NETWORKS:
            from tools.comparison.deep import network_scores  # It imports torch, which takes seconds.

            yield from network_scores(name, training, test, epochs)


def longest_utterances(training: Sequence[Observed], test: Sequence[Observed]) -> list[Verdicts]:
    """LU calls a share of each meeting's longest utterances important: the share with the best F (6.1)."""

    def lengths(meeting: Observed) -> np.ndarray:
        return np.array([each.end_s - each.start_s for each in meeting.examples.utterances])

    def places(meeting: Observed) -> np.ndarray:
        return rankdata(lengths(meeting)) / len(meeting.labels)

    pooled = np.concatenate([places(meeting) for meeting in training])
    precision, recall, cuts = precision_recall_curve(labels_of(training), pooled)
    cut = cuts[np.argmax((precision * recall / np.maximum(precision + recall, 1e-9))[:-1])]
    return [Verdicts(lengths(meeting), places(meeting) >= cut) for meeting in test]


def shipped_model(training: Sequence[Observed], test: Sequence[Observed]) -> list[Verdicts]:
    """It learned without undersampling, so its threshold is the share of important utterances, not 0.5."""
    model, share = ImportanceModel(open_backend(InferenceSettings())), labels_of(training).mean()
    scores = [np.array([each.importance for each in model.score(one.examples.utterances)]) for one in test]
    return [Verdicts(each, each > share) for each in scores]
