"""What MQTT says of a recording that a crash cut short."""

import multiprocessing
import signal

import pytest

from appliance.config import Config
from appliance.integrations.link import MqttLink
from appliance.store import claims, outbox, revisions
from appliance.store.library import Library
from tests.brokers import until
from tests.integrations.rooms import StandInRoom
from tests.samples import store_meeting
from tools.results import store_scored

ROOM = "roombox/room-1"


def record_until_killed(root, url):
    library = Library(root, Config.model_validate({"mqtt": {"url": url}}))
    room = StandInRoom(library)
    room.start()
    with MqttLink(library, room):
        signal.pause()


def said_of(heard, meeting_id):
    ids = [each["message_id"] for each in heard.payloads("#") if "message_id" in each]
    return [each.rpartition(":")[2] for each in ids if meeting_id in each]


def finish(library, meeting_id):
    with revisions.revising(library, meeting_id):
        store_scored(library, meeting_id)


@pytest.mark.parametrize("first", ["link with a recorder", "link alone", "worker"])
def test_stopped_is_published_once_and_before_the_summary(box, broker, first):
    library = box(mqtt={"url": broker.url})
    outbox.pending(library.db)
    with broker.listen() as heard:
        crashing = multiprocessing.get_context("spawn").Process(
            target=record_until_killed, args=(library.root, broker.url)
        )
        crashing.start()
        try:
            meeting_id = heard.next(f"{ROOM}/event")["meeting_id"]
            until(lambda: not outbox.pending(library.db))
        finally:
            crashing.kill()
            crashing.join()
        if first == "worker":
            finish(library, meeting_id)
        with MqttLink(library, StandInRoom(library) if "recorder" in first else None):
            if first != "worker":
                until(lambda: heard.payloads(f"{ROOM}/state")[-1]["state"] == "idle")
                store_meeting(library)
                heard.next(f"{ROOM}/summary")
                assert said_of(heard, meeting_id) == ["started", "stopped"]
                finish(library, meeting_id)
            heard.next(f"{ROOM}/summary")
        assert said_of(heard, meeting_id) == ["started", "stopped", "summary"]
    with broker.listen() as late:
        assert late.next(f"{ROOM}/state")["state"] == "idle"


def test_another_process_s_recording_is_not_called_stopped(box, broker):
    library = box(mqtt={"url": broker.url})
    with broker.listen() as heard, claims.claim_new(library, None, "recording") as meeting_id:
        outbox.recording_changed(library.db, meeting_id, "started")
        with MqttLink(library, None):
            store_meeting(library)
            heard.next(f"{ROOM}/summary")
        assert said_of(heard, meeting_id) == ["started"]
