"""A speaker is measured on a channel only if it is their own microphone."""

import pytest

from appliance.config import Config
from appliance.signals.extract import seat_signals
from tests.signals.talks import channels_heard, import_talk


def heard(folder):
    people = seat_signals(folder, ["speech_spectrogram"], Config())
    return [channels_heard(each["speech_spectrogram"]) for each in people]


@pytest.mark.parametrize(("channels", "speakers"), [(2, 2), (3, 3), (2, 3), (3, 2), (1, 3)])
def test_speakers_who_match_no_channel_get_the_mix(tmp_path, channels, speakers):
    assert heard(import_talk(tmp_path, channels, speakers)) == [list(range(channels))] * speakers


def test_matched_speakers_get_their_own_microphones(tmp_path):
    assert heard(import_talk(tmp_path, 3, 3, own=[2, 0, 1])) == [[0], [1], [2]]
