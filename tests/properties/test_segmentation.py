"""Where utterances begin and end. That the cuts don't depend on the blocks is in speech/test_segments.py."""

from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from appliance.meeting import PAUSE_S
from appliance.speech.frames import FRAME_S, HOP, frames
from tests.properties.meetings import seeded
from tests.speech.test_segments import cut


@seeded
@given(st.lists(st.integers(1, 40) | st.integers(1, 1500), min_size=1, max_size=12), st.integers(20, 1500))
def test_utterances_are_in_order_span_no_pause_and_carry_their_own_sound(lengths, block):
    clips = cut(lengths, block)
    assert all(first[1] <= second[0] for first, second in pairwise(clips))
    edges = np.cumsum([0, *lengths]) * FRAME_S
    silences = zip(edges[::2], edges[1::2], lengths[::2], strict=False)
    pauses = [(start, end) for start, end, length in silences if length >= frames(PAUSE_S)]
    for start_s, end_s, first_sample, count in clips:
        assert all(min(end_s, end) - max(start_s, start) < FRAME_S / 2 for start, end in pauses)
        assert first_sample <= round(start_s / FRAME_S) * HOP
        assert round(end_s / FRAME_S) * HOP <= first_sample + count
