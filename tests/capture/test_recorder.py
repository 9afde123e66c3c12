import shutil
import signal
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import soundfile

from appliance.capture import recorder as recorder_module
from appliance.capture.compact import compact
from appliance.capture.finish import finish_recording
from appliance.capture.recorder import Recorder
from appliance.errors import RoomboxError
from appliance.recording.folder import Recording
from appliance.recording.journal import RAW, Journal
from appliance.store import meetings
from appliance.system.child import in_child
from tools.servers import until
from tools.virtual import PULSE_EVERY_S
from tools.virtual.camera import FPS, NetworkCamera
from tools.virtual.imu import SerialImu
from tools.virtual.pulses import pulse_times
from tools.virtual.sound import SoundCard, pulses

LOGIN = {"username": "room box", "password": "p@ss/word:#"}


def problems(recorder):
    return {sensor.name: sensor.problem for sensor in recorder.status().sensors if sensor.problem}


def until_stopped(recorder):
    until(lambda: recorder.status().state == "idle", "the recording to stop")
    return " ".join(recorder.status().warnings)


def finished(library, meeting_id):
    folder = library.folder(meeting_id)
    finish_recording(folder)
    compact(folder)
    return Recording.load(folder)


def test_all_kinds_of_sensor_line_up_and_a_pause_stores_nothing(room, card, cards):
    with (
        SoundCard(cards, "solo", pulses(1, 44_100), 44_100),
        NetworkCamera(login=":".join(LOGIN.values())) as camera,
        SerialImu(cards / "imu") as imu,
    ):
        rtsp, mjpeg, ts, raw = (
            {"source": camera.url(kind), **LOGIN} for kind in ("rtsp", "mjpeg", "ts", "raw")
        )
        seats = [
            {"microphone": {"device": "seats", "channel": 1}, "camera": rtsp, "imu": str(imu.path)},
            {"microphone": "solo", "camera": mjpeg},
            {"microphone": "seats", "camera": ts},
        ]
        library = room(seats, recorder={"overview_cameras": [raw]})
        with Recorder(library) as recorder:
            meeting_id = recorder.start()
            folder = library.folder(meeting_id)
            until(lambda: len(list((folder / RAW).glob("*.take"))) >= 7, "every sensor")
            time.sleep(4)
            recorder.pause()
            assert recorder.status().state == "paused"
            time.sleep(PULSE_EVERY_S)
            recorder.resume()
            time.sleep(4)
    pause = Journal.load(folder).pauses[0]
    recording = finished(library, meeting_id)
    assert [gap.cause for gap in recording.gaps if gap.sensor is None] == ["paused"]
    assert {video.seat for video in recording.videos} == {0, 1, 2, None}
    for file in recording.audio_files(folder):
        assert not soundfile.read(file)[0][
            int(pause.start_s * 16_000) + 320 : int(pause.end_s * 16_000)
        ].any()

    found = pulse_times(folder)
    assert len(found) >= 12
    first_s = found["imu-0.csv"][-1]
    for name, times in found.items():
        assert not any(pause.start_s + 0.02 < moment < pause.end_s for moment in times), name
        apart_s = (times - first_s + 1) % PULSE_EVERY_S - 1
        # A pulse that a take's start cut into seems late, so this is the best one.
        assert np.abs(apart_s).min() <= 0.040 + name.endswith("mp4") / FPS, name


def test_a_dead_channel_and_a_stalled_card_are_reported_and_rejoin(room, card, cards, caplog):
    seats = [{"microphone": {"device": "seats", "channel": n}} for n in (0, 1)] + [{"microphone": "solo"}]
    library = room(seats)
    with SoundCard(cards, "solo", pulses(1, 48_000)) as solo, Recorder(library) as recorder:
        meeting_id = recorder.start()
        until(lambda: all(sensor.level for sensor in recorder.status().sensors), "sound")
        working, card.loop = card.loop, card.loop * [1, 0]
        solo.server.send_signal(signal.SIGSTOP)
        expected = {"Seat 2 microphone": "sends only zeros", "Seat 3 microphone": "sends nothing"}
        until(lambda: problems(recorder) == expected, "the reports")
        until(lambda: all(f"{name}: {what}" in caplog.text for name, what in expected.items()), "the log")
        solo.unplug()
        solo.plug_in()
        card.loop = working
        until(lambda: not problems(recorder), "the recovery")
        time.sleep(0.5)
    long_gaps = [gap for gap in finished(library, meeting_id).gaps if gap.end_s - gap.start_s > 2.9]
    assert {gap.sensor: gap.cause for gap in long_gaps} == expected


def test_recording_needs_one_microphone_and_nothing_else(room, card, cards):
    absent = {"microphone": str(cards / "unplugged"), "camera": "rtsp://127.0.0.1:1/", "imu": "/nowhere"}
    library = room([absent, {}, {"microphone": "seats"}])
    with Recorder(library) as recorder:
        assert problems(recorder) == {"Seat 1 microphone": "not connected", "Seat 1 IMU": "not connected"}
        meeting_id = recorder.start(seconds=1)
        with pytest.raises(RoomboxError, match="already being recorded"):
            recorder.start()
        assert until_stopped(recorder) == ""
        card.unplug()
        with pytest.raises(RoomboxError, match=r"no microphone works .*seats: not connected"):
            recorder.start()
        with pytest.raises(RoomboxError, match="nothing is being recorded"):
            recorder.pause()
    assert [(each.id, each.status) for each in meetings.newest_first(library.db)] == [(meeting_id, "queued")]
    recording = finished(library, meeting_id)
    assert recording.duration_s == 1
    tracks = [soundfile.read(file)[0].any() for file in recording.audio_files(library.folder(meeting_id))]
    assert tracks == [False, False, True]


def test_it_stops_at_the_longest_length_and_announces_each_change(room, card, cards):
    lamp = [
        sys.executable,
        "-c",
        "import sys; print(sys.argv[2], file=open(sys.argv[1], 'a'))",
        str(cards / "lamp"),
    ]
    settings = {"max_hours": 2 / 3600, "lamp_command": lamp, "chime": True, "speaker": card.speaker}
    with closing(
        in_child("appliance.capture.portaudio", "record", f"{card.speaker}-monitor", [0])
    ) as speaker:
        packets = filter(None, speaker)
        next(packets)
        with Recorder(room(recorder=settings)) as recorder:
            recorder.start()
            assert "reached the limit" in until_stopped(recorder)
        notes = []
        for packet in packets:
            samples = np.frombuffer(packet.data, "<i2")
            pitch = np.abs(np.fft.rfft(samples, 16_000)).argmax()
            if np.abs(samples).max() > 500:
                notes.append(660 if pitch < 770 else 880)
            if notes[-2:] == [880, 660]:  # The falling chime, after the rising one.
                break
    assert notes[0] == 660
    assert (cards / "lamp").read_text().split() == ["idle", "recording", "idle"]


def test_a_loud_steady_hum_counts_as_silence_and_sound_does_not(room, card):
    with Recorder(room(recorder={"stop_after_silence_minutes": 2.5 / 60})) as recorder:
        recorder.start()
        time.sleep(3.5)
        assert recorder.status().state == "recording"
        card.loop = 0.2 * np.sin(np.arange(48_000) * 2 * np.pi / 480)[:, None] * [1, 1]
        assert "nobody was heard" in until_stopped(recorder)


def test_it_warns_before_the_floor_and_ends_cleanly_at_it(room, card, monkeypatch):
    library, usage = room(storage={"min_free_mb": 1000}), shutil.disk_usage(Path())
    free = [50e9]
    monkeypatch.setattr(recorder_module.shutil, "disk_usage", lambda _: usage._replace(free=free[0]))
    with Recorder(library) as recorder:
        meeting_id = recorder.start()
        assert recorder.status().warnings == []
        time.sleep(0.5)
        free[0] = 2e9
        assert "filling up" in until(lambda: recorder.status().warnings, "the warning")[0]
        assert recorder.status().state == "recording"
        free[0] = 0.9e9
        assert "the disk is nearly full" in until_stopped(recorder)
        with pytest.raises(RoomboxError, match="too full"):
            recorder.start()
    assert finished(library, meeting_id).duration_s >= 0.5


def test_a_broken_calendar_or_lamp_doesnt_break_recording(room, card, caplog):
    class RoomCalendar:
        def recording_started(self, meeting_id):
            raise ValueError("no calendar")

    with Recorder(room(recorder={"lamp_command": ["false", "token"]})) as recorder:
        recorder.calendar = RoomCalendar()
        recorder.start()
        until(lambda: "no calendar" in caplog.text and "lamp_command failed" in caplog.text, "the log")
        assert recorder.status().state == "recording"
    assert "token" not in caplog.text
