"""How much each person faced whoever was speaking. It scores individuals, so it is shown only on request."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from appliance.meeting import Utterance
from appliance.signals.head_events import HeadEvents

_TICKS_PER_S = 10


def facing_shares(utterances: Sequence[Utterance], heads: Sequence[HeadEvents]) -> dict[int, float]:
    """By seat: of the time in which the person's face was seen and only others spoke, the share spent facing one."""
    if not utterances or not any(each.attention for each in heads):
        return {}
    ticks = round(max(each.end_s for each in utterances) * _TICKS_PER_S)
    speaking: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(ticks, bool))
    for each in utterances:
        speaking[each.seat][_ticks(each.start_s, each.end_s)] = True
    anyone = np.any(list(speaking.values()), axis=0)
    shares = {}
    for head in heads:
        listening, seen, facing = anyone & ~speaking[head.seat], 0, 0
        for start_s, end_s, target in head.attention:
            span = _ticks(start_s, end_s)
            seen += int(listening[span].sum())
            facing += int((listening[span] & speaking[target][span]).sum())
        if seen:
            shares[head.seat] = facing / seen
    return shares


def _ticks(start_s: float, end_s: float) -> slice:
    return slice(round(start_s * _TICKS_PER_S), round(end_s * _TICKS_PER_S))
