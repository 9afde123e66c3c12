import os
import random
import time

import numpy as np
import pytest
import soundfile

from appliance.capture import writers
from appliance.capture.align import aligned_audio
from appliance.capture.compact import compact
from appliance.capture.finish import finish_recording
from appliance.errors import RoomboxError
from appliance.recording import takes
from appliance.recording.folder import Recording
from appliance.recording.journal import RAW, Pause
from appliance.recording.packets import Packet
from appliance.recording.takes import TakeWriter, read_take, take_paths
from tests.capture.simulated import (
    black_and_white,
    interrupted_meeting,
    new_journal_writer,
    noise,
    sound,
    track,
    write,
)
from tools.servers import until


@pytest.mark.parametrize(
    "tail", [b"", bytes(5000), random.Random(0).randbytes(5000)], ids=["cut", "zeros", "junk"]
)
def test_a_take_torn_anywhere_gives_its_whole_packets(tmp_path, tail):
    packets = [Packet(n, n, 0.5, bytes([n + 1]) * 20) for n in range(4)]
    writer, ends = TakeWriter(tmp_path / "take", b"header"), []
    for packet in packets:
        writer.write(packet)
        ends.append(writer.size)
    writer.close()
    whole = (tmp_path / "take").read_bytes()
    for size in range(len(whole) + 1):
        (tmp_path / "torn").write_bytes(whole[:size] + tail)
        assert list(read_take(tmp_path / "torn"))[1:] == packets[: sum(end <= size for end in ends)]


def test_packets_reach_the_disk_while_the_take_is_open(tmp_path, monkeypatch):
    """A power cut keeps what has been synced."""
    synced = []
    monkeypatch.setattr(os, "fdatasync", lambda descriptor: synced.append(os.fstat(descriptor).st_size))
    writer = TakeWriter(tmp_path / "take", b"")
    for packet in sound(noise(0.2)):
        writer.write(packet)
        until(lambda: writer.size in synced, "a sync", 30)
    writer.close()
    assert takes.SYNC_S <= 1


def test_sound_from_a_pause_is_not_stored_even_if_it_arrives_later(tmp_path):
    journal_writer = new_journal_writer(tmp_path, track("microphone", 0))
    journal_writer.journal.pauses.append(Pause(start_s=3, end_s=6))
    samples = np.ones(160_000, np.int16)
    samples[48_000:96_000] = 12_345
    held_up = [p._replace(heard_s=7 + p.heard_s / 1000) if 4 < p.heard_s < 7 else p for p in sound(samples)]
    write(journal_writer, "microphone-0", held_up)
    stored = b"".join(path.read_bytes() for path in take_paths(tmp_path / RAW, "microphone-0"))
    assert np.full(4, 12_345, "<i2").tobytes() not in stored
    audio = np.concatenate(list(aligned_audio(tmp_path)), axis=1)[0]
    assert audio[:47_000].all() and audio[98_000:].all()


def test_a_long_video_is_split_at_key_frames_and_leaves_no_gap(tmp_path, monkeypatch):
    journal_writer = new_journal_writer(tmp_path, track("microphone", 0), track("camera", 0))
    write(journal_writer, "microphone-0", sound(noise(10)))
    header, (_, white) = black_and_white()
    monkeypatch.setattr(writers, "MAX_TAKE_BYTES", 35 * (len(white) + 33))
    write(journal_writer, "camera-0", [Packet(n / 10, n / 10, 0, white) for n in range(100)], header)
    finish_recording(tmp_path)
    compact(tmp_path)
    recording = Recording.load(tmp_path)
    assert len(recording.videos) >= 3
    assert recording.gaps == []


def test_takes_are_kept_when_the_audio_made_from_them_is_incomplete(library):
    folder = library.folder(interrupted_meeting(library, noise(5)))
    finish_recording(folder)
    soundfile.write(folder / "seat-0.flac", noise(4), 16_000)
    with pytest.raises(RoomboxError, match=r"seat-0\.flac is incomplete"):
        compact(folder)
    assert take_paths(folder / RAW, "microphone-0")


def test_a_camera_that_sent_junk_costs_no_other_sensor_anything(tmp_path):
    journal_writer = new_journal_writer(
        tmp_path, track("microphone", 0), track("camera", 0), track("camera", 1)
    )
    write(journal_writer, "microphone-0", sound(noise(5)))
    header, (black, _) = black_and_white()
    write(journal_writer, "camera-0", [Packet(n / 10, n / 10, 0, b"\0\0\1junk") for n in range(50)], header)
    write(journal_writer, "camera-1", [Packet(n / 10, n / 10, 0, black) for n in range(50)], header)
    finish_recording(tmp_path)
    with pytest.raises(RoomboxError, match="camera 0: its video can't be converted"):
        compact(tmp_path)
    assert [video.seat for video in Recording.load(tmp_path).videos] == [1]
    assert [path.name for path in (tmp_path / RAW).glob("*.take")] == ["camera-0.00001.take"]


def test_a_step_of_the_wall_clock_changes_nothing(tmp_path, monkeypatch):
    journal_writer = new_journal_writer(tmp_path, track("microphone", 0), origin_s=time.monotonic() - 10)
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() - 3600)
    assert 10 <= journal_writer.end(1000) < 600
