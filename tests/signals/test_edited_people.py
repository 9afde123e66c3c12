"""The signals of people who were added or merged on the page."""

import numpy as np
import pytest

from appliance.analysis.branches import BRANCHES, clips
from appliance.analysis.interest.prosody import prosodic_features
from appliance.analysis.listening import facing_shares
from appliance.config import Config
from appliance.meeting import Utterance
from appliance.recording.tracks import head_events_file, save_track
from appliance.signals.extract import read_signals
from appliance.signals.head_events import load_head_events
from appliance.signals.meeting import MeetingSignals
from appliance.signals.streams import NOD
from tests.signals.talks import channels_heard, import_talk

ADDED = 7


@pytest.fixture
def folder(tmp_path):
    return import_talk(tmp_path, 3, 3, own=[0, 1, 2])


def said(*seats):
    return [Utterance(seat=seat, start_s=n, end_s=n + 0.9, text="one two") for n, seat in enumerate(seats)]


@pytest.mark.parametrize(
    ("merged", "seat", "channels"),
    [
        ({}, ADDED, [0, 1, 2]),
        ({0: 2}, 2, [0, 1, 2]),
        ({0: 2}, 1, [1]),
        ({1: ADDED}, ADDED, [1]),
        ({ADDED: 1}, 1, [1]),
    ],
)
def test_only_someone_with_exactly_one_microphone_is_measured_on_it(folder, merged, seat, channels):
    assert channels_heard(read_signals(folder, Config(), merged).of(seat, "speech_spectrogram")) == channels


def test_a_branch_reads_the_mix_for_an_added_person_and_the_others_as_before(folder):
    signals, branch = read_signals(folder, Config(), {}), BRANCHES["SS"]
    (_, own), (_, added) = clips(branch, said(0, ADDED), signals)
    np.testing.assert_array_equal(own, next(clips(branch, said(0), signals))[1])
    assert own.any(axis=(1, 2)).tolist() == [True, True, False, True]
    assert added.any(axis=(1, 2)).tolist() == [True, False, False, False]
    assert np.flatnonzero(added[0].mean(axis=0) > 2).tolist() == [0, 4, 8]


def test_an_added_person_has_the_prosody_of_the_mix_and_nobodys_head():
    def sound(hertz):
        return {"pitch": np.full(300, hertz), "intensity": np.zeros(300)}

    signals = MeetingSignals({4: {**sound(100.0), "head_spectrogram": np.ones((90, 15))}}, mix=sound(200.0))
    assert prosodic_features(said(4, ADDED), signals)["a-av-F0"].tolist() == [100, 200]
    assert [index for index, _ in clips(BRANCHES["HS"], said(4, ADDED), signals)] == [0]


def test_a_merged_person_keeps_the_head_sensor_of_either_seat(folder):
    time = np.arange(60) / 30
    for seat, gesture, faced in ((0, NOD, 1), (1, 0, 0)):
        rows = np.column_stack([time, *(np.full(60, value) for value in (gesture, faced, 0, 0))])
        save_track(head_events_file(folder, seat), rows)
    listener, merged = heads = load_head_events(folder, {0: ADDED, 2: ADDED})
    assert (merged.seat, merged.nods, listener.attention) == (ADDED, [(0, 2)], [(0, 2, ADDED)])
    assert facing_shares(said(ADDED), heads) == {1: 1}
    speed = np.ones(60)
    assert MeetingSignals({0: {"head_speed": speed}, 1: {}}, merged={0: 1}).of(1, "head_speed") is speed
