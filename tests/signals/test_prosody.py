import numpy as np
import pytest
import soundfile

from appliance.config import Config
from appliance.meeting import SAMPLE_RATE
from appliance.recording.folder import Channel, Gap, Person, Recording
from appliance.signals import prosody
from appliance.signals.extract import read_signals, seat_signals
from appliance.signals.streams import OF_SOUND, RATES
from tests.recordings import with_microphones
from tests.signals.heads import write_imu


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
    with_microphones(["seat-0.flac", "lost.flac"], 4, gaps=gaps).save(tmp_path)
    heard, unheard = seat_signals(tmp_path, ["intensity", "head_speed", "head_pose"], Config())
    assert list(heard) == ["intensity"] and unheard == {}
    assert len(heard["intensity"]) == 400
    assert np.isnan(heard["intensity"][50::100]).tolist() == [True, False, False, True]


@pytest.mark.parametrize("name", [*OF_SOUND, "head_spectrogram"])
def test_any_span_of_a_signal_is_as_it_is_in_the_whole(tmp_path, name):
    saved(tmp_path, np.concatenate([tone(11, 200), np.zeros(SAMPLE_RATE), tone(11, 300)]))
    write_imu(tmp_path / "imu.csv", 22)
    gaps = [Gap(start_s=2, end_s=3, cause="paused"), Gap(start_s=11, end_s=12, cause="lost", sensor="A")]
    with_microphones(["seat-0.flac"], 24, "imu.csv", gaps=gaps).save(tmp_path)
    rows, rate = read_signals(tmp_path, Config(), {}).of(0, name), RATES[name]
    whole = rows[:]
    assert len(rows) == len(whole) == 24 * rate and np.isfinite(whole[[rate, 20 * rate]]).all()
    for start_s, end_s in [(0, 0.04), (0.02, 2.5), (2.5, 11.5), (11.5, 23.5), (23.5, 30), (30, 31), (5, 5)]:
        part = slice(round(start_s * rate), round(end_s * rate))
        np.testing.assert_allclose(rows[part], whole[part], rtol=1e-5, atol=1e-4)
    np.testing.assert_array_equal(rows[::5], whole[::5])


def test_speakers_who_share_a_track_share_the_work(tmp_path):
    saved(tmp_path, tone(1, 200)).rename(tmp_path / "mix.flac")
    people = [Person(seat=0, name="A"), Person(seat=1, name="B")]
    Recording(duration_s=1, channels=[Channel(file="mix.flac")], people=people).save(tmp_path)
    signals = read_signals(tmp_path, Config(), {})
    first, second = (signals.of(seat, "intensity") for seat in (0, 1))
    assert first is second and first[50:51] == pytest.approx(-23, abs=0.1)


def test_sound_that_breaks_off_is_missing_and_reported_once(tmp_path, caplog):
    path = saved(tmp_path, np.random.default_rng(0).normal(0, 0.1, 4 * SAMPLE_RATE))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with_microphones([path.name], 4).save(tmp_path)
    bands = read_signals(tmp_path, Config(), {}).of(0, "speech_spectrogram")
    assert np.isfinite(bands[:50]).all() and np.isnan(bands[150:160]).all() and np.isnan(bands[160:]).all()
    assert caplog.text.count("the microphone of seat 1 is left out") == 1
