"""Transcribing a meeting while it is recorded."""

import os
import signal
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np
import pytest

from appliance.capture import reading
from appliance.capture.writers import TrackWriter
from appliance.errors import MeetingBusyError
from appliance.jobs import importing, stages
from appliance.jobs.follower import Follower
from appliance.jobs.worker import Worker
from appliance.meeting import SAMPLE_RATE
from appliance.recording.folder import MIX, Recording
from appliance.speech.transcribe import BLOCK_S, BLOCKS_PER_BATCH
from appliance.store import claims, meetings
from tests.capture.simulated import new_journal_writer, noise, sound, track, write
from tests.capture.test_worker import settled, working_child
from tools.servers import until
from tools.virtual.speech import conversation

BATCH_S = BLOCK_S * BLOCKS_PER_BATCH


def talk(seconds):
    """Two seats' samples: four sentences across every block's edge, and quiet between."""
    said = conversation(2, SAMPLE_RATE)
    samples = np.random.default_rng(0).normal(0, 0.0005, ((seconds + 20) * SAMPLE_RATE, 2))
    for start_s in (0, *range(BLOCK_S - 5, seconds, BLOCK_S)):
        samples[start_s * SAMPLE_RATE :][: len(said)] = said
    return (samples[: seconds * SAMPLE_RATE].T * 32767).astype(np.int16)


@contextmanager
def recording(library, follower, seats, first_s):
    """A followed meeting that is `first_s` old in the block, and that gets its remaining sound after it."""
    claim, stopped, length_s = ExitStack(), threading.Event(), seats.shape[1] / SAMPLE_RATE
    meeting_id = claim.enter_context(claims.claim_new(library, None, "recording"))
    origin_s = time.monotonic() - first_s
    tracks = [track("microphone", seat) for seat in range(len(seats))]
    journal_writer = new_journal_writer(library.folder(meeting_id), *tracks, origin_s=origin_s)
    writers = [
        (TrackWriter(each.key), list(sound(row, origin_s))) for each, row in zip(tracks, seats, strict=True)
    ]

    def store(part):
        for writer, packets in writers:
            for packet in packets[part]:
                writer.write(journal_writer, packet)

    store(slice(first_s * 10))
    follower.follow(meeting_id, claim, stopped)
    try:
        yield meeting_id
        store(slice(first_s * 10, None))
        journal_writer.journal.end_s = length_s
        journal_writer.journal.save(journal_writer.folder)
        meetings.update(library.db, meeting_id, status="queued", duration_s=length_s)
    finally:
        for writer, _ in writers:
            writer.disconnected()
        stopped.set()


def test_a_followed_meeting_is_the_same_as_its_files_processed(library):
    with Follower(library) as follower:
        with recording(library, follower, talk(BATCH_S + 20), BATCH_S + 10) as meeting_id:
            folder = library.folder(meeting_id)
            until(lambda: any(each.stat().st_size > 1e5 for each in folder.glob(f".*{MIX}")), "the audio")
            with pytest.raises(MeetingBusyError), claims.claim(library, meeting_id):
                pass
        assert follower.finished(120)
    live = library.load(meeting_id, words=True)
    again = importing.add_files(library, Recording.load(folder).audio_files(folder))
    stages.process(library, again)
    assert (live.status, live.revision, live.duration_s) == ("ready", 1, BATCH_S + 20)
    assert len(live.utterances) >= 4 * BLOCKS_PER_BATCH
    own = {name: getattr(live, name) for name in ("id", "title", "started_at", "received_at")}
    assert replace(library.load(again, words=True), **own) == live


@pytest.mark.skipif(os.nice(0) >= 10, reason="the child is told by its lower priority")
def test_the_queue_takes_over_from_a_follower_that_dies(library, caplog):
    with Worker(library) as worker, Follower(library, worker.wake) as follower:
        with recording(library, follower, talk(15), 10) as meeting_id:
            until(lambda: list(library.folder(meeting_id).glob(f".*{MIX}")), "the follower")
            os.kill(working_child(), signal.SIGKILL)
            until(lambda: "will be processed after its end" in caplog.text, "the warning")
            assert library.load(meeting_id).status == "recording"
        meeting = settled(library, meeting_id)
    assert (meeting.status, meeting.error, meeting.duration_s) == ("ready", None, 15)
    assert "today" in meeting.utterances[0].text.lower()
    assert not list(library.folder(meeting_id).glob(".*"))


@pytest.mark.parametrize("same_take", [True, False])
def test_sound_that_is_stored_after_it_was_given_up_is_never_left_out(tmp_path, monkeypatch, same_take):
    monkeypatch.setattr(reading, "LIVE_LAG_S", 0.1)
    origin_s, microphone, ended = time.monotonic() - 10, track("microphone", 0), threading.Event()
    journal_writer, writer = (
        new_journal_writer(tmp_path, microphone, origin_s=origin_s),
        TrackWriter(microphone.key),
    )
    first, second = sound(noise(0.2), origin_s)
    writer.write(journal_writer, first)
    live = reading.timed_packets(tmp_path, microphone, lambda: not ended.is_set())
    assert [bool(next(live)[1]), bool(next(live)[1])] == [True, False]
    if not same_take:
        writer.disconnected()
    writer.write(journal_writer, second)
    writer.disconnected()
    ended.set()
    with pytest.raises(reading.LateDataError):
        list(live)
    assert len(list(reading.timed_packets(tmp_path, microphone))) == 2


def test_a_microphone_that_comes_back_is_read_along(tmp_path):
    origin_s, microphone = time.monotonic() - 60, track("microphone", 0)
    journal_writer = new_journal_writer(tmp_path, microphone, origin_s=origin_s)
    answers = iter([True])
    live = reading.timed_packets(tmp_path, microphone, lambda: next(answers, False))
    missed_s, nothing = next(live)
    write(journal_writer, microphone.key, sound(noise(1), origin_s + 100))
    assert (nothing, missed_s >= 60 - reading.LIVE_LAG_S) == (None, True)
    assert [round(end_s, 1) for end_s, _ in live] == [round(100.1 + n / 10, 1) for n in range(10)]
