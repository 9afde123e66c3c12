"""Random forests on the hand-crafted features (Nihei and Nakano, 6.2), with their selection (4.1.4)."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from scipy import sparse, stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer

from appliance.analysis.words import words
from tools.comparison.meetings import Observed, labels_of, undersample
from tools.comparison.motifs import discover
from tools.comparison.windows import known_mean, ratio

FORESTS = {
    "HC_V": ("HC_V",),
    "BOW": ("BOW",),
    "V_ALL": ("HC_V", "BOW"),
    "SP/OT": ("SP/OT",),
    "PR": ("PR",),
    "CO": ("CO",),
    "SP/OT+PR": ("SP/OT", "PR"),
    "SP/OT+CO": ("SP/OT", "CO"),
    "PR+CO": ("PR", "CO"),
    "NV-ALL": ("SP/OT", "PR", "CO"),
    "HC_V-SP/OT": ("HC_V", "SP/OT"),
    "BOW-SP/OT": ("BOW", "SP/OT"),
    "V_ALL-SP/OT": ("HC_V", "BOW", "SP/OT"),
    # Not in the paper: with Roombox's own turn-taking features, as a harder baseline.
    "HC_V-timing": ("HC_V", "timing"),
}
_SELECTED = ("SP/OT", "PR", "CO")
_TREES = 100
_LEAF, _SPARSE_LEAF = 20, 3
# Missing values become this, since sparse forests take no NaN. It lies below every real value.
_MISSING = -1e6


def select(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Which columns differ between the classes: by a t-test at 5%, and by a Cohen's d above 0.2 in size."""
    summaries = []
    for rows in (features[labels].astype(float), features[~labels].astype(float)):
        mean, count = known_mean(rows), np.isfinite(rows).sum(axis=0)
        summaries += [mean, np.sqrt(ratio(np.nansum((rows - mean) ** 2, axis=0), count - 1)), count]
    with np.errstate(divide="ignore", invalid="ignore"):
        test = stats.ttest_ind_from_stats(*summaries)
        cohens_d = test.statistic * np.sqrt(1 / summaries[2] + 1 / summaries[5])
    return (test.pvalue < 0.05) & (np.abs(cohens_d) > 0.2)


def forest_scores(
    names: Sequence[str], training: Sequence[Observed], test: Sequence[Observed]
) -> Iterator[tuple[str, np.ndarray]]:
    """Each forest's probabilities for the test utterances. Motifs, words and selection never see them."""
    labels, everyone = labels_of(training), [*training, *test]
    rows = undersample(labels)

    @cache
    def block(name: str) -> sparse.csr_matrix:
        """A feature set for the training utterances, and then the test utterances."""
        if name == "BOW":
            texts = [each.text for meeting in everyone for each in meeting.examples.utterances]
            return CountVectorizer(analyzer=words, min_df=5).fit(texts[: len(labels)]).transform(texts)
        if name == "CO":
            motifs = discover([meeting.behaviour for meeting in training])
            features = np.concatenate([meeting.behaviour.features(motifs) for meeting in everyone])
        else:
            features = np.concatenate([meeting.features[name] for meeting in everyone])
        if name in _SELECTED:
            features = features[:, select(features[: len(labels)], labels)]
        return sparse.csr_matrix(np.nan_to_num(features, nan=_MISSING))

    for name in names:
        table = sparse.hstack([block(each) for each in FORESTS[name]], format="csr", dtype=np.float32)
        if not table.shape[1]:  # No feature passed the selection, so the forest knows nothing.
            yield name, np.full(table.shape[0] - len(labels), 0.5)
            continue
        has_words = "BOW" in FORESTS[name]
        table = table if has_words else table.toarray()
        forest = RandomForestClassifier(
            _TREES, min_samples_leaf=_SPARSE_LEAF if has_words else _LEAF, random_state=0, n_jobs=-1
        )
        yield name, forest.fit(table[rows], labels[rows]).predict_proba(table[len(labels) :])[:, 1]
