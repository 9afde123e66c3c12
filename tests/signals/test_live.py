"""Head pose from a camera's takes: while they grow, after a kill, and before there is a video."""

import threading

import av
import numpy as np
import pytest

from appliance.capture.camera import stream_header
from appliance.capture.compact import compact
from appliance.capture.finish import finish_recording
from appliance.capture.writers import TrackWriter
from appliance.config import Config
from appliance.recording.erase import erase_span
from appliance.recording.journal import Pause
from appliance.recording.packets import Packet
from appliance.recording.tracks import extend_track, pose_file
from appliance.signals.extract import seat_signals
from appliance.signals.head_events import find_head_events, load_head_events
from appliance.signals.live import follow_heads
from appliance.signals.streams import TABLE
from tests.capture.simulated import new_journal_writer, noise, sound, track, write
from tests.signals.heads import write_looks
from tools.servers import until


@pytest.fixture(scope="module")
def looks(tmp_path_factory, shared_data):
    """A header, and the 80 packets of `write_looks` as a camera sends them from the meeting's first second."""
    with av.open(str(write_looks(tmp_path_factory.mktemp("film") / "a.mp4", shared_data))) as film:
        frames = [(bytes(each), each.is_keyframe) for each in film.demux() if each.size]
        return stream_header(film.streams.video[0]), [
            Packet(1 + number / 10, number / 10, 0, *frame) for number, frame in enumerate(frames)
        ]


def meeting(folder):
    journal_writer = new_journal_writer(folder, track("microphone", 0), track("camera", 0))
    write(journal_writer, "microphone-0", sound(noise(10)))
    return journal_writer


def stored(folder):
    return np.load(pose_file(folder, 0)) if pose_file(folder, 0).exists() else np.zeros((0, 7))


def test_a_head_is_followed_across_a_pause_and_only_the_tail_is_left(tmp_path, looks):
    (header, packets), journal_writer, ended = looks, meeting(tmp_path), threading.Event()
    follower = threading.Thread(target=follow_heads, args=(tmp_path, Config(), lambda: not ended.is_set()))
    follower.start()
    camera = TrackWriter("camera-0")
    camera.header = header
    journal_writer.journal.pauses.append(Pause(start_s=1.95, end_s=2.5))
    journal_writer.journal.save(tmp_path)
    try:
        for packet in packets[:70]:
            camera.write(journal_writer, packet)
        until(lambda: len(stored(tmp_path)) > 10, "the second take")
    finally:
        ended.set()
        follower.join()
    live = stored(tmp_path)
    for packet in packets[70:]:
        camera.write(journal_writer, packet)
    camera.disconnected()
    finish_recording(tmp_path)

    pose = seat_signals(tmp_path, ["head_pose"], Config())[0]["head_pose"]
    rows = stored(tmp_path)
    np.testing.assert_array_equal(rows[: len(live)], live)
    assert rows[:, 0] == pytest.approx(np.r_[10:20, 30:90] / 10) and np.isfinite(rows).all()
    assert np.isnan(pose[60:89]).all() and pose[45, 4] > 15 and pose[240, 4] < -15

    compact(tmp_path)
    np.testing.assert_array_equal(seat_signals(tmp_path, ["head_pose"], Config())[0]["head_pose"], pose)
    erase_span(tmp_path, 4, 6)
    seat_signals(tmp_path, ["head_pose"], Config())
    assert np.isnan(stored(tmp_path)[20:40, 1:]).all() and np.isfinite(stored(tmp_path)[40:]).all()


def test_takes_give_the_poses_and_marks_that_their_video_gives(tmp_path, looks):
    write(meeting(tmp_path), "camera-0", looks[1], looks[0])
    finish_recording(tmp_path)
    find_head_events(tmp_path, Config())
    from_takes, (events,) = stored(tmp_path), load_head_events(tmp_path)
    assert [(round(start), round(end)) for start, end, to in events.attention if to == TABLE] == [(5, 7)]
    compact(tmp_path)
    assert load_head_events(tmp_path) == [events]
    pose_file(tmp_path, 0).unlink()
    find_head_events(tmp_path, Config())
    np.testing.assert_array_equal(stored(tmp_path), from_takes)


def test_a_damaged_packet_costs_only_its_own_frame(tmp_path, looks):
    header, packets = looks
    write(
        meeting(tmp_path),
        "camera-0",
        [*packets[:9], packets[9]._replace(data=b"\xff" * 99), *packets[10:20]],
        header,
    )
    finish_recording(tmp_path)
    assert "head_pose" in seat_signals(tmp_path, ["head_pose"], Config())[0]
    assert stored(tmp_path)[:, 0] == pytest.approx(np.r_[10:19, 20:30] / 10)


def test_rows_that_a_kill_left_uncounted_are_written_over(tmp_path):
    path, rows = pose_file(tmp_path, 0), np.arange(700_000, dtype=np.float32).reshape(-1, 7)
    extend_track(path, 0, rows[:3])
    with path.open("ab") as file:
        file.write(b"half a row")
    np.testing.assert_array_equal(np.load(path), rows[:3])
    extend_track(path, 3, rows[3:])
    np.testing.assert_array_equal(np.load(path), rows)
