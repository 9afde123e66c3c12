import numpy as np
import pytest
import soundfile

from appliance.config import Config
from appliance.meeting import SAMPLE_RATE
from appliance.recording.folder import Gap, Recording, Seat
from appliance.signals import prosody
from appliance.signals.extract import seat_signals


def saved(tmp_path, samples):
    soundfile.write(tmp_path / "seat-0.flac", samples, SAMPLE_RATE)
    return tmp_path / "seat-0.flac"


def tone(seconds, hertz):
    return 0.1 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE)


def test_a_tone_has_its_level_and_band_at_its_time_across_blocks(tmp_path):
    path = saved(tmp_path, np.concatenate([np.zeros(19 * SAMPLE_RATE), tone(2, 1125), np.zeros(1234)]))
    level, bands = prosody.intensity(path), prosody.speech_spectrogram(path)
    assert level[1902:2099] == pytest.approx(-23, abs=0.1)
    assert level[[1900, 2100]] == pytest.approx(-26, abs=0.3)
    assert level[:1898] == pytest.approx(prosody.SILENCE_DB)
    assert bands.shape == (1054, 32)
    assert (bands[951:1050].argmax(axis=1) == 4).all()
    assert bands[951:1050, 4] == pytest.approx(-23, abs=0.2)


def test_pitch_is_found_in_a_voice_and_not_in_noise_or_silence(tmp_path):
    low, high = (sum(tone(1, hertz * n) / n for n in range(1, 6)) for hertz in (95, 240))
    noise = np.random.default_rng(0).normal(0, 0.1, SAMPLE_RATE)
    path = saved(tmp_path, np.concatenate([low, noise, high, 0 * noise]))
    found = prosody.pitch(path, prosody.loud(prosody.intensity(path)))
    assert found[3:97] == pytest.approx(95, rel=0.01)
    assert found[203:297] == pytest.approx(240, rel=0.01)
    assert np.isnan(found[103:197]).all() and np.isnan(found[303:]).all()


def test_pauses_and_a_dead_microphone_are_missing_but_another_sensors_gap_is_not(tmp_path):
    saved(tmp_path, np.concatenate([tone(3, 200), np.zeros(SAMPLE_RATE)]))
    gaps = [
        Gap(start_s=0, end_s=1, cause="paused"),
        Gap(start_s=1, end_s=2, cause="sends nothing", sensor="camera"),
        Gap(start_s=3, end_s=4, cause="sends nothing", sensor="microphone"),
    ]
    seats = [Seat(name="A", audio="seat-0.flac"), Seat(name="B", audio="lost.flac")]
    Recording(duration_s=4, seats=seats, gaps=gaps).save(tmp_path)
    heard, unheard = seat_signals(tmp_path, ["intensity", "head_speed", "head_pose"], Config())
    assert list(heard) == ["intensity"] and unheard == {}
    assert len(heard["intensity"]) == 400
    assert np.isnan(heard["intensity"][50::100]).tolist() == [True, False, False, True]
