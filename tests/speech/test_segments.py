import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.meeting import MAX_UTTERANCE_S, SAMPLE_RATE
from appliance.speech.frames import FRAME_S, HOP, add_spectra, frames, spectra
from appliance.speech.speakers.segments import Segmenter


def cut(lengths, block=10**6, levels=None):
    """`lengths` are frames of silence and of speech by turns."""
    speaking = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
    levels = np.random.default_rng(0).random(speaking.shape) if levels is None else levels
    sound = np.arange(speaking.size * HOP, dtype=np.float32)
    segmenter, clips = Segmenter(0), []
    for first in range(0, speaking.size, block):
        part = slice(first, first + block)
        clips += segmenter.feed(sound[first * HOP : part.stop * HOP], speaking[part], levels[part])
    clips += segmenter.finish()
    assert all(clip.sound[0] == round(clip.sound_start_s * SAMPLE_RATE) for clip in clips)
    return [(clip.start_s, clip.end_s, clip.sound[0], len(clip.sound)) for clip in clips]


def test_only_a_pause_of_300_ms_ends_an_utterance():
    clips = cut([frames(each) for each in (1.6, 1.6, 0.272, 1.6, 0.304, 1.6, 1)])
    assert [clip[:2] for clip in clips] == [(1.6, 5.072), (5.376, 6.976)]


def test_a_long_run_is_cut_at_its_quietest():
    levels = np.ones(frames(24))
    levels[frames(10.9) : frames(11.1)] = 0.01
    first, second = cut([0, frames(24)], levels=levels)
    assert first[1] == second[0]
    assert abs(first[1] - 11) < 0.1


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.integers(1, 30) | st.integers(1, 2500), min_size=1, max_size=12), st.integers(20, 1500))
def test_cuts_do_not_depend_on_the_blocks_and_lose_no_speech(lengths, block):
    clips = cut(lengths, block)
    assert clips == cut(lengths)
    assert all(0 < end - start <= MAX_UTTERANCE_S for start, end, *_ in clips)
    edges = np.cumsum(lengths) * FRAME_S
    for start, end in zip(edges[::2], edges[1::2], strict=False):
        covered = sum(max(0, min(end, clip[1]) - max(start, clip[0])) for clip in clips)
        assert end - start < 0.15 or covered > end - start - 0.01


def test_removing_a_frames_whole_spectrum_leaves_silence():
    sound = np.random.default_rng(0).normal(size=40 * HOP).astype(np.float32)
    chosen = (np.arange(40) >= 10) & (np.arange(40) < 30)
    result = add_spectra(sound, chosen, -spectra(sound)[chosen])
    assert np.abs(result[11 * HOP : 29 * HOP]).max() < 1e-5
    assert np.array_equal(result[: 9 * HOP], sound[: 9 * HOP])
