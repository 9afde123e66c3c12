import shutil
import threading
import time
from functools import partial

import numpy as np
import pytest

from appliance.capture import reading
from appliance.capture.align import aligned_audio
from appliance.capture.compact import compact
from appliance.capture.finish import finish_recording
from appliance.capture.writers import TrackWriter
from appliance.meeting import SAMPLE_RATE
from appliance.recording.folder import Recording
from appliance.recording.packets import Packet, on_clock
from tests.capture.simulated import (
    PACKET,
    black_and_white,
    h264,
    new_journal_writer,
    noise,
    sound,
    track,
    write,
)
from tools.virtual.pulses import pulse_times

LENGTH_S = 7200
PULSES_S = np.array([*np.arange(10, LENGTH_S - 60, 61.37), LENGTH_S - 5.03])


def schedule(seed, start_s, ppm, step_s):
    """For each packet that arrives: its number, when it really ended, and when it arrived.

    The device drifts and drops 40 runs of packets. Arrivals jitter, and now and then stall for up to 5 s.
    """
    chance = np.random.default_rng(seed)
    ended = np.arange(start_s, LENGTH_S, step_s / (1 + ppm / 1e6))
    kept = np.ones(len(ended), bool)
    for pulse_s in chance.choice(PULSES_S[1:], 40, replace=False):
        first = np.searchsorted(ended, pulse_s - chance.uniform(2, 50))
        kept[first : first + chance.integers(1, 1 / step_s + 1)] = False
    stalls = (chance.random(len(ended)) < 0.001) * chance.uniform(0, 5, len(ended))
    heard = np.maximum.accumulate(ended + 0.002 + chance.exponential(0.02, len(ended)) + stalls)
    return zip(np.flatnonzero(kept).tolist(), ended[kept].tolist(), heard[kept].tolist(), strict=True)


def pulsing(moments, length_s):
    since_s = moments - PULSES_S[np.searchsorted(PULSES_S, moments) - 1]
    return (since_s >= 0) & (since_s < length_s)


def near_pulse(moment_s):
    return np.abs(PULSES_S - moment_s).min() < 1


def microphone(seed, start_s, ppm):
    """A sound card can't say that it dropped samples: its count just goes on."""
    quiet = np.ones(PACKET, "<i2").tobytes()
    for count, (_, ended_s, heard_s) in enumerate(schedule(seed, start_s, ppm, 0.1), 1):
        data = quiet
        if near_pulse(ended_s):
            loud = pulsing(ended_s + np.arange(-PACKET, 0) / SAMPLE_RATE, 0.05)
            data = np.where(loud, 20_000, 1).astype("<i2").tobytes()
        yield Packet(heard_s, count / 10, 0.1, data)


def imu(seed, start_s, ppm):
    for number, ended_s, heard_s in schedule(seed, start_s, ppm, 0.5):
        before_s = np.arange(-24, 1) / 50
        rows = np.ones((25, 7))
        # Its clock is set forward by an hour, and later it restarts.
        rows[:, 0] = number / 2 + before_s + (3600 if number > 3000 else 0) - (8000 if number > 9000 else 0)
        rows[:, 1] = 90 * pulsing(ended_s + before_s, 0.05)
        yield Packet(heard_s, rows[-1, 0], 0.48, rows.tobytes())


def camera(seed, start_s, ppm):
    for number, shown_s, heard_s in schedule(seed, start_s, ppm, 0.1):
        white = near_pulse(shown_s) and pulsing(np.array([shown_s]), 0.2)[0]
        yield Packet(heard_s, number / 10, 0, black_and_white()[1][int(white)])


def test_pulses_line_up_through_two_hours_of_drift_drops_and_stalls(tmp_path):
    tracks = track("microphone", 0), track("microphone", 1), track("imu", 0), track("camera", 0)
    journal_writer = new_journal_writer(tmp_path, *tracks)
    write(journal_writer, "microphone-0", microphone(1, 0.1, +200))
    write(journal_writer, "microphone-1", microphone(2, 3.7, -200))
    write(journal_writer, "imu-0", imu(3, 1.2, +200))
    write(journal_writer, "camera-0", camera(4, 2.5, -200), black_and_white()[0])
    finish_recording(tmp_path)
    compact(tmp_path)

    found = pulse_times(tmp_path)
    assert set(found) == {"seat-0.flac", "imu-0.csv", "seat-1.flac", "camera-0-00001.mp4"}
    errors = {name: times - PULSES_S for name, times in found.items()}
    print(
        {name: f"{error.min() * 1000:.0f} to {error.max() * 1000:.0f} ms" for name, error in errors.items()}
    )
    video = errors.pop("camera-0-00001.mp4")
    assert np.ptp([*errors.values(), 0 * PULSES_S], axis=0).max() <= 0.040
    assert max(np.abs(video - error).max() for error in errors.values()) <= 0.040 + 0.1
    gaps = Recording.load(tmp_path).gaps
    # A packet that is delayed just before a drop can split its gap in two.
    assert sum(np.diff([0, *(gap.start_s for gap in gaps if gap.sensor == "microphone 0")]) > 1.5) == 40
    late_start = next(gap for gap in gaps if gap.sensor == "microphone 1")
    assert (late_start.start_s, late_start.end_s) == (0, pytest.approx(3.6, abs=0.02))
    shutil.rmtree(tmp_path)


def test_a_steady_microphone_is_stored_sample_for_sample(tmp_path):
    samples, chance = noise(20), np.random.default_rng(0)
    jittered = (p._replace(heard_s=p.heard_s + chance.exponential(0.002)) for p in sound(samples))
    write(new_journal_writer(tmp_path, track("microphone", 0)), "microphone-0", jittered)
    stored = np.concatenate(list(aligned_audio(tmp_path)), axis=1)[0] * 32768
    assert np.array_equal(np.trim_zeros(stored), samples)


def test_a_clock_that_is_set_forward_moves_nothing_before_it():
    packets = [Packet(n / 10, n / 10 + 500 * (n > 50), 0, b"") for n in range(100)]
    assert [moment for moment, _ in on_clock(packets)] == pytest.approx([n / 10 for n in range(100)])


def test_reordered_video_frames_keep_their_moments(tmp_path):
    header, packets = h264(
        [255 * (n == 25) + n % 5 * (n != 25) for n in range(60)], bf="3", g="10", sc_threshold="0"
    )
    assert any(packet.pts != packet.dts for packet in packets)
    sent_s = np.maximum.accumulate([packet.pts for packet in packets]) / 10
    frames = [
        Packet(1 + heard_s, p.pts / 10, 0, bytes(p), p.is_keyframe, (p.pts - p.dts) / 10)
        for p, heard_s in zip(packets, sent_s, strict=True)
    ]
    journal_writer = new_journal_writer(tmp_path, track("microphone", 0), track("camera", 0))
    write(journal_writer, "microphone-0", sound(noise(8)))
    write(journal_writer, "camera-0", frames, header)
    finish_recording(tmp_path)
    compact(tmp_path)
    assert pulse_times(tmp_path)["camera-0-00001.mp4"] == pytest.approx([3.5], abs=0.002)


def test_a_recording_in_progress_reads_as_it_will_afterwards(tmp_path, monkeypatch):
    """The second microphone is dead, which must not hold up the first."""
    monkeypatch.setattr(reading, "LIVE_LAG_S", 600)
    origin_s = time.monotonic() - 700
    journal_writer = new_journal_writer(
        tmp_path, track("microphone", 0), track("microphone", 1), origin_s=origin_s
    )
    packets, writer, ended = list(sound(noise(30), origin_s)), TrackWriter("microphone-0"), threading.Event()
    live = aligned_audio(
        tmp_path, 2, partial(reading.timed_packets, tmp_path, recording=lambda: not ended.is_set())
    )
    for packet in packets[:100]:
        writer.write(journal_writer, packet)
    blocks = [next(live) for _ in range(3)]
    for packet in packets[100:]:
        writer.write(journal_writer, packet)
    writer.disconnected()
    journal_writer.end(31)
    ended.set()
    audio = np.concatenate([*blocks, *live], axis=1)
    assert audio.shape == (2, 31 * SAMPLE_RATE)
    assert np.array_equal(audio, np.concatenate(list(aligned_audio(tmp_path)), axis=1))
    assert np.array_equal(audio[0, : 30 * SAMPLE_RATE] * 32768, noise(30))
