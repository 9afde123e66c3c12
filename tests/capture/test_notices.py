"""What goes wrong while a meeting is recorded is said with its minutes."""

import errno
import json
import re
import shutil
import time

import pytest

from appliance.capture.compact import compact
from appliance.capture.recorder import Recorder
from appliance.exports import to_json
from appliance.jobs import stages, tasks
from appliance.recording.journal import RAW
from appliance.recording.packets import Packet
from appliance.recording.takes import TakeWriter
from appliance.store import claims, retention
from tests.capture.simulated import black_and_white, new_journal_writer, noise, sound, track, write
from tools.servers import until
from tools.virtual.box import Box, seat
from tools.virtual.sound import SoundCard, pulses

QUIET = "[recorder]\nchime = false\n[storage]\nmin_free_mb = 0\n"


def notices(library, meeting_id):
    return json.loads(to_json(library.load(meeting_id))).get("notices", [])


def stored_bytes(folder, key):
    return sum(path.stat().st_size for path in (folder / RAW).glob(f"{key}*.take"))


def test_an_unplugged_microphone_and_a_kill_are_told_also_after_the_media_has_expired(
    card, cards, monkeypatch
):
    def record(key, seconds):
        enough = stored_bytes(folder, key) + seconds * 32_000
        until(lambda: stored_bytes(folder, key) > enough, "the sound")

    box = Box(cards, QUIET + "keep_media_days = 1\n" + seat("seats") + seat("solo") + 'name = "Bob"\n')
    with SoundCard(cards, "solo", pulses(1, 48_000)) as solo, box:
        meeting_id = box.send("start")["meeting_id"]
        folder = box.library.folder(meeting_id)
        record("microphone-1", 1.5)
        solo.unplug()
        record("microphone-0", 3)
        box.kill()
        until(lambda: not box.family(), "the end of its processes")
    tasks.recover_recordings(box.library)

    told = notices(box.library, meeting_id)
    assert any(re.match(r"The recording was cut short at 0:\d\d by a crash", each) for each in told)
    assert any(re.match(r"Bob’s microphone recorded nothing .* under other names", each) for each in told)

    later = time.time() + 2 * retention.DAY_S
    monkeypatch.setattr(retention.time, "time", lambda: later)
    retention.expire(box.library)
    assert not list(folder.glob("*.flac"))
    stages.process(box.library, meeting_id)
    assert notices(box.library, meeting_id) == told


@pytest.mark.parametrize(
    ("number", "cause"), [(errno.EIO, "the disk failed"), (errno.ENOSPC, "the disk was full")]
)
def test_a_recording_that_can_no_longer_be_written_says_why_it_ended(room, card, monkeypatch, number, cause):
    def fail(*_):
        raise OSError(number, "no")

    library = room()
    with Recorder(library) as recorder:
        meeting_id = recorder.start()
        until(lambda: stored_bytes(library.folder(meeting_id), "microphone-0") > 16_000, "the sound")
        monkeypatch.setattr(TakeWriter, "write", fail)
        until(lambda: recorder.status().state == "idle", "the recording to stop")
    stages.process(library, meeting_id)
    assert f"because {cause}, so anything said after that is missing." in " ".join(
        notices(library, meeting_id)
    )


@pytest.mark.parametrize("cause", ["the disk was full", "it reached the room's time limit"])
def test_a_recording_that_reaches_a_limit_says_why_it_ended(room, card, monkeypatch, cause):
    library = room(recorder={"max_hours": 1 if "disk" in cause else 2 / 3600})
    with Recorder(library) as recorder:
        meeting_id = recorder.start()
        if "disk" in cause:
            until(lambda: stored_bytes(library.folder(meeting_id), "microphone-0") > 16_000, "the sound")
            full = shutil.disk_usage(library.root)._replace(free=0)
            monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
        until(lambda: recorder.status().state == "idle", "the recording to stop")
    stages.process(library, meeting_id)
    assert f"because {cause}, so" in " ".join(notices(library, meeting_id))


def test_a_lost_camera_is_told_before_its_video_is_converted_and_a_good_end_is_not(library):
    header, (black, _) = black_and_white()
    with claims.claim_new(library, None, "recording") as meeting_id:
        camera = track("camera", 0)
        journal_writer = new_journal_writer(library.folder(meeting_id), track("microphone", 0), camera)
        write(journal_writer, "microphone-0", sound(noise(10)))
        write(journal_writer, camera.key, (Packet(n / 10, n / 10, 0, black) for n in range(25)), header)
        journal_writer.end(10)
    expected = ["Seat 1’s camera recorded nothing from 0:02 to the end. The transcript is not affected."]
    stages.process(library, meeting_id)
    assert notices(library, meeting_id) == expected
    compact(library.folder(meeting_id))
    stages.process(library, meeting_id)
    assert notices(library, meeting_id) == expected
