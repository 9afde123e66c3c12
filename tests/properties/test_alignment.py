"""Putting a device's packets on the meeting's clock, whatever its own clock and the network do."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.capture.align import MAX_DRIFT, aligned_audio
from appliance.meeting import SAMPLE_RATE
from appliance.recording.packets import WINDOW_S, Packet, on_clock
from tests.capture.simulated import PACKET, new_journal_writer, track, write

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)
moments = st.floats(-1e5, 1e5)
PROMPT_EVERY = 20


@seeded
@given(st.lists(st.tuples(st.floats(0, 10), moments), max_size=60))
def test_any_clock_gives_every_packet_once_in_order_and_none_later_than_it_arrived(steps):
    heard = np.cumsum([wait_s for wait_s, _ in steps]).tolist()
    packets = [
        Packet(heard_s, device_s, 0.1, b"") for heard_s, (_, device_s) in zip(heard, steps, strict=True)
    ]
    timed = list(on_clock(packets))
    assert [packet for _, packet in timed] == packets
    assert all(end_s <= packet.heard_s + 1e-6 for end_s, packet in timed)


@seeded
@given(st.lists(st.floats(0, 0.09), min_size=1, max_size=200), moments, st.floats(-200, 200))
def test_jitter_drift_and_the_devices_origin_move_no_packet_by_a_millisecond(delays, origin_s, ppm):
    """As long as some packet in each window, and the last, was not delayed."""
    ended = np.arange(len(delays)) / 10
    assert PROMPT_EVERY / 10 < WINDOW_S
    delays = np.array(delays)
    delays[::-PROMPT_EVERY] = 0
    packets = [
        Packet(end_s + delay_s, origin_s + end_s * (1 + ppm / 1e6), 0.1, b"")
        for end_s, delay_s in zip(ended, delays, strict=True)
    ]
    assert [end_s for end_s, _ in on_clock(packets)] == pytest.approx(ended, abs=0.001)


@settings(seeded, max_examples=40)
@given(
    kept=st.lists(st.integers(0, 9).map(bool), min_size=1, max_size=150).filter(any),
    start_s=st.floats(0, 3),
    ppm=st.floats(-500, 500),
    block_s=st.floats(0.05, 20),
)
def test_sound_stays_at_its_moment_through_drift_and_drops_whatever_the_block(
    tmp_path_factory, kept, start_s, ppm, block_s
):
    """Each packet's samples hold its number. A sound card counts on as if it had dropped nothing."""
    folder, numbers = tmp_path_factory.mktemp("takes"), np.flatnonzero(kept) + 1
    ended = start_s + numbers / 10 * (1 + ppm / 1e6)
    packets = [
        Packet(end_s, count / 10, 0.1, np.full(PACKET, number, "<i2").tobytes())
        for count, (number, end_s) in enumerate(zip(numbers, ended, strict=True), 1)
    ]
    journal_writer = new_journal_writer(folder, track("microphone", 0))
    write(journal_writer, "microphone-0", packets)
    journal_writer.end(20)

    sound = np.concatenate(list(aligned_audio(folder, block_s)), axis=1)[0] * 32768
    assert len(sound) == 20 * SAMPLE_RATE
    assert np.array_equal(sound, next(aligned_audio(folder, 20))[0] * 32768)
    assert np.all(np.diff(sound[sound > 0]) >= 0)
    for number, end_s in zip(numbers, ended, strict=True):
        (places,) = np.nonzero(sound == number)
        assert abs(places[-1] + 1 - end_s * SAMPLE_RATE) <= MAX_DRIFT
        assert abs(len(places) - PACKET) <= PACKET / 100
