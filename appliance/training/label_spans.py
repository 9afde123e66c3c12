"""Which utterances a labelled span of time chooses, and keeping that choice through later edits."""

from collections.abc import Sequence

import numpy as np

from appliance.meeting import Utterance
from appliance.store.labels import Label


def votes_of(utterances: Sequence[Utterance], theirs: Sequence[Label]) -> np.ndarray:
    """An utterance is important when half of it was chosen, or when it holds a chosen span of its speaker."""
    seat, start, end = (
        np.array([(each.seat, each.start_s, each.end_s) for each in utterances]).reshape(-1, 3).T
    )
    chosen_s, holds = np.zeros(len(utterances)), np.zeros(len(utterances), bool)
    for label in theirs:
        if label.important:
            overlap = np.maximum(np.minimum(end, label.end_s) - np.maximum(start, label.start_s), 0)
            overlap *= label.seat is None or seat == label.seat
            chosen_s += overlap
            holds |= (overlap > 0.9 * (label.end_s - label.start_s)) & (label.seat is not None)
    return (holds | (chosen_s > 0.5 * (end - start))).astype(float)


def for_storing(
    labels: Sequence[Label], shown: Sequence[Utterance], unedited: Sequence[Utterance]
) -> list[Label]:
    """Labels made on the utterances as people read them, restated for the seats from before any edit."""
    moved = [
        (now, before.seat) for now, before in zip(shown, unedited, strict=True) if now.seat != before.seat
    ]

    def touches_moved_line(label: Label) -> bool:
        return any(
            label.seat in (line.seat, seat) and line.start_s < label.end_s and line.end_s > label.start_s
            for line, seat in moved
        )

    restated = {label for label in labels if label.important and touches_moved_line(label)}
    chosen = [line for line, vote in zip(unedited, votes_of(shown, list(restated)), strict=True) if vote]
    kept = [label for label in labels if label not in restated]
    return kept + [Label(line.seat, line.start_s, line.end_s, important=True) for line in chosen]
