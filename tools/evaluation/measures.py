"""How well scores find the utterances that people put in a summary."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_auc_score

from tools.corpora.labels import Examples


def precision_at_tenth(meeting: Examples, scores: np.ndarray) -> float:
    """Take top utterances until they hold 10% of the words: the share of those words in the human summary."""
    order = np.argsort(-scores, kind="stable")
    counts = meeting.word_counts[order]
    taken = np.searchsorted(np.cumsum(counts), 0.1 * counts.sum()) + 1
    return float(np.average(meeting.shares[order[:taken], 0], weights=counts[:taken]))


def measure(meetings: Sequence[Examples], scores: Sequence[np.ndarray]) -> dict[str, float]:
    """AUROC and the best threshold's F, pooled over utterances; P@10, averaged over meetings."""
    labels, pooled = np.concatenate([meeting.labels[:, 0] for meeting in meetings]), np.concatenate(scores)
    precision, recall, _ = precision_recall_curve(labels, pooled)
    return {
        "AUROC": float(roc_auc_score(labels, pooled)),
        "F": float(np.max(2 * precision * recall / np.maximum(precision + recall, 1e-9))),
        "P@10": float(np.mean(list(map(precision_at_tenth, meetings, scores)))),
    }
