"""Pitch and loudness, from audio files."""

import csv
import itertools
from functools import partial

import numpy as np
import pytest
import soundfile
import soxr

from appliance.analysis.interest.find import find_interest
from appliance.analysis.interest.prosody import FEATURES, prosodic_features
from appliance.config import Config
from appliance.meeting import SAMPLE_RATE, Utterance
from appliance.recording.audio import channel_file, write_audio
from appliance.signals.extract import read_signals
from tests.recordings import with_microphones
from tools.room_simulation import lay_out

ALLOWED = Config.model_validate({"interest": {"voice_and_video": True}})


def record(folder, voices):
    duration_s = write_audio(folder, len(voices), [voices])
    with_microphones([channel_file(channel) for channel in range(len(voices))], duration_s).save(folder)
    return duration_s


def test_all_48_features_match_the_tones_that_were_played(tmp_path):
    # A tone whose pitch and level wander. Three utterances of three words lie on it, end to end.
    chance, time = np.random.default_rng(0), np.arange(11 * SAMPLE_RATE) / SAMPLE_RATE
    knots = np.linspace(0, 11, 23)
    pitch = np.interp(time, knots, chance.uniform(120, 220, len(knots)))
    energy = np.interp(time, knots, chance.uniform(-30, -14, len(knots)))
    tone = 2**0.5 * 10 ** (energy / 20) * np.sin(2 * np.pi * np.cumsum(pitch) / SAMPLE_RATE)
    record(tmp_path, tone[None].astype(np.float32))
    said = [Utterance(seat=0, start_s=1 + 3 * n, end_s=4 + 3 * n, text="one two three") for n in range(3)]
    found = prosodic_features(said, read_signals(tmp_path, ALLOWED, {}))

    pitch, energy = (each[SAMPLE_RATE:-SAMPLE_RATE].reshape(3, 3, -1) for each in (pitch, energy))
    over_baseline = np.log(pitch / np.quantile(pitch, 0.05))
    signals = {"a-F0": pitch, "b-F0": over_baseline, "a-En": energy}
    for name, values in {"z-F0": pitch, "bz-F0": over_baseline, "z-En": energy}.items():
        signals[name] = (values - values.mean()) / values.mean(axis=2).std()
    operations = {"av": np.mean, "ma": np.max, "mi": np.min}
    assert len(set(FEATURES)) == len(found) == 48
    for name in FEATURES:
        normalisation, *steps, signal = name.split("-")
        values = signals[f"{normalisation}-{signal}"]
        if steps == ["rg"]:
            expected = np.ptp(values, axis=(1, 2))
        else:
            expected = operations[steps[0]](operations[steps[-1]](values, axis=2), axis=1)
        assert found[name] == pytest.approx(expected, abs=0.03 * np.ptp(values)), name


@pytest.fixture(scope="module")
def readers(shared_data):
    """For each of three real readers, pieces of 3 s with about the words that are in them."""
    folder = shared_data / "speech/librispeech_test_other"
    with (folder / "transcripts.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    pieces = {}
    for row in rows:
        sound, words = soundfile.read(folder / row["file"], dtype="float32")[0], row["text"].split()
        count = len(sound) // (3 * SAMPLE_RATE)
        for part, text in zip(range(count), np.array_split(words, max(count, 1)), strict=False):
            piece = sound[part * 3 * SAMPLE_RATE :][: 3 * SAMPLE_RATE]
            pieces.setdefault(row["speaker"], []).append((0.02 * piece / piece.std(), " ".join(text)))
    return list(pieces.values())[:3]


def meet(folder, readers, voice=lambda seat, start_s: (1, 1), heated=False, config=ALLOWED):
    """Three minutes of turns; if heated, all talk at once from 90 to 105 s. `voice` is gain and pitch."""
    starts = [(int(start_s // 14) % 3, start_s) for start_s in np.arange(0.5, 177, 3.5).tolist()]
    if heated:
        starts = [each for each in starts if not 87 < each[1] < 105]
        starts += [(n % 3, 90 + 1.15 * n) for n in range(11)]
    lines, turns, said = [itertools.cycle(each) for each in readers], [], []
    for seat, start_s in sorted(starts, key=lambda each: each[1]):
        (sound, text), (gain, pitch) = next(lines[seat]), voice(seat, start_s)
        sound = gain * soxr.resample(sound, SAMPLE_RATE * pitch, SAMPLE_RATE)
        turns.append((seat, start_s, np.resize(sound, 3 * SAMPLE_RATE)))
        said.append(Utterance(seat=seat, start_s=start_s, end_s=start_s + 3, text=text))
    return find_interest(
        said, [], record(folder, lay_out(turns)), partial(read_signals, folder, config, {}), folder, config
    )


def levels(found):
    return np.array([each.level for each in found.interest])


def test_one_speakers_gain_or_higher_voice_makes_no_hot_spot(tmp_path, readers):
    plain = meet(tmp_path, readers)
    assert (plain.hot_spots, plain.inputs) == ([], ["words", "timing", "pitch", "speech intensity"])
    for gain, pitch in [(4, 1), (1, 1.4)]:
        changed = meet(tmp_path, readers, lambda seat, _, voice=(gain, pitch): voice if seat == 1 else (1, 1))
        assert changed.hot_spots == []
        assert levels(changed) == pytest.approx(levels(plain), abs=0.02)


def test_several_voices_that_rise_and_overlap_do(tmp_path, readers):
    def rising(seat, start_s):
        return (2.5, 1.25) if 90 <= start_s < 105 else (1, 1)

    found = meet(tmp_path, readers, rising, heated=True)
    (spot,) = found.hot_spots
    assert 85 < spot.start_s < 95 and 100 < spot.end_s < 110
    assert spot.type in ("disagreeing", "other")
    assert levels(found)[6] > 2 * levels(meet(tmp_path, readers, heated=True))[6]
