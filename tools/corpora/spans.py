"""Turning a corpus's labelled spans of time into the streams that sensors give."""

from collections.abc import Sequence

import numpy as np

from appliance.signals.streams import RATES, Signal


def stream(signal: Signal, spans: Sequence[tuple[float, float, float]]) -> np.ndarray:
    """The signal from its (start, end, value) spans. Time that none covers was not annotated: NaN."""
    rate = RATES[signal]
    values = np.full(round(max((end_s for _, end_s, _ in spans), default=0) * rate), np.nan, np.float32)
    for start_s, end_s, value in spans:
        values[round(start_s * rate) : round(end_s * rate)] = value
    return values
