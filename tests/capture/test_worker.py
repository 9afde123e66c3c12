import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest

from appliance.capture.finish import finish_recording
from appliance.errors import NoSuchMeetingError
from appliance.jobs import importing
from appliance.jobs.worker import Worker
from appliance.meeting import Participant, Transcript, Utterance
from appliance.recording.folder import MANIFEST, Recording, save_transcript
from appliance.recording.journal import RAW
from appliance.store import claims, deletions, meetings, status
from tests.capture.simulated import interrupted_meeting, noise
from tools.servers import until

CUES = "WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ann>We launch in March.\n"


def queued(library):
    path = library.root.parent / "talk.vtt"
    path.write_text(CUES)
    return importing.add_files(library, [path])


def settled(library, meeting_id):
    until(lambda: meetings.info(library.db, meeting_id).status in ("ready", "failed"), "the job to end")
    return library.load(meeting_id)


def working_child():
    """The id of the worker's child, once it has lowered its priority."""
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            if int(fields[1]) == os.getpid() and fields[0] != "Z" and int(fields[16]) > os.nice(0):
                return int(stat.parent.name)
    return None


def block(path):
    """Whoever reads this file waits for ever."""
    path.unlink(missing_ok=True)
    os.mkfifo(path)


@contextmanager
def being_read(path):
    """Waits until somebody is stuck on a file that `block` made, and keeps them so."""

    def connect():
        with suppress(OSError):
            return os.open(path, os.O_WRONLY | os.O_NONBLOCK)

    with os.fdopen(until(connect, "the video's turn"), "wb"):
        yield


def test_a_job_that_keeps_failing_ends_with_its_cause_and_holds_up_no_other(room, caplog):
    library = room(queue={"attempts": 2, "retry_s": 0})
    broken, good = queued(library), queued(library)
    (library.folder(broken) / MANIFEST).write_text("{}")
    with Worker(library):
        failed = settled(library, broken)
        assert settled(library, good).utterances[0].text == "We launch in March."
    assert failed.status == "failed"
    assert "recording.json: is damaged" in failed.error
    assert caplog.text.count(f"Could not process meeting {broken}") == 2


def test_a_job_that_hangs_is_ended(room):
    library = room(queue={"attempts": 1, "stall_minutes": 0.02})
    meeting_id = queued(library)
    block(library.folder(meeting_id) / MANIFEST)
    with Worker(library):
        meeting = settled(library, meeting_id)
        assert (meeting.status, meeting.error) == ("failed", "no progress for 0.02 minutes")
        assert working_child() is None


@pytest.mark.skipif(os.nice(0) >= 10, reason="the child is told by its lower priority")
def test_a_killed_job_resumes_at_its_checkpoint_at_low_priority(room):
    library = room(queue={"retry_s": 0})
    meeting_id = interrupted_meeting(library, noise(3))
    checkpoint = library.folder(meeting_id) / "recognised.json"
    block(checkpoint)
    with Worker(library):
        until((library.folder(meeting_id) / MANIFEST).exists, "the recovery")
        child = until(working_child, "the child")
        os.kill(child, signal.SIGSTOP)
        said = Utterance(seat=0, start_s=0, end_s=2, text="Only the checkpoint knows this.")
        save_transcript(checkpoint, Transcript(participants=[Participant(0, "Seat 1")], utterances=[said]))
        os.kill(child, signal.SIGKILL)
        meeting = settled(library, meeting_id)
    assert (meeting.status, meeting.error, meeting.revision, meeting.duration_s) == ("ready", None, 1, 3)
    assert meeting.utterances[0].text == said.text


def test_an_interrupted_import_is_removed_and_one_in_progress_is_left_alone(library):
    with claims.claim_new(library, "Killed", "queued") as killed:
        (library.folder(killed) / ".0badc0de.seat-0.flac").write_text("half")
    empty = interrupted_meeting(library, np.zeros(0, np.int16))
    with claims.claim_new(library, "Running", "queued") as running, Worker(library):
        until(lambda: status.needing_work(library.db) == [running], "the clean-up")
        until(
            lambda: [folder.name for folder in library.recordings.iterdir()] == [running], "their files to go"
        )
    with pytest.raises(NoSuchMeetingError):
        library.load(empty)


def with_stuck_video(library):
    """A meeting whose video's conversion will hang, and the take that it hangs on."""
    meeting_id = interrupted_meeting(library, noise(3), camera=True)
    finish_recording(library.folder(meeting_id))  # It reads the takes too, for their gaps.
    block(stuck := library.folder(meeting_id) / RAW / "camera-0.00002.take")
    return meeting_id, stuck


def test_a_summary_never_waits_for_video(library):
    first, stuck = with_stuck_video(library)
    with Worker(library):
        assert settled(library, first).status == "ready"
        with being_read(stuck):
            assert settled(library, queued(library)).status == "ready"
    stuck.unlink()
    with Worker(library):
        until(lambda: not stuck.parent.exists(), "compaction to end")
    assert len(Recording.load(library.folder(first)).videos) == 1


def test_a_deletion_doesnt_wait_for_video_either(library, monkeypatch):
    monkeypatch.setattr("appliance.store.claims.RELEASE_TIMEOUT_S", 120)
    meeting_id, stuck = with_stuck_video(library)
    with Worker(library):
        settled(library, meeting_id)
        with being_read(stuck):
            deletions.delete(library, meeting_id)
    assert list(library.recordings.iterdir()) == []
