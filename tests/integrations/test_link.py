import json
import time
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import jinja2
import pytest

from appliance.integrations.delivery import deliver_pending
from appliance.integrations.link import MqttLink
from appliance.room import SensorHealth
from appliance.store import outbox
from tests.brokers import until
from tests.conftest import ROOT
from tests.integrations.contract import conforming
from tests.integrations.rooms import StandInRoom
from tests.samples import store_meeting
from tools.benchmarks.delivery_rig import Child

ROOM = "roombox/room-1"
DISCOVERY = "homeassistant/device/roombox_room-1/config"


def command(name, age_s=0, **fields):
    sent_at = datetime.now(timezone.utc) - timedelta(seconds=age_s)
    return conforming("command", {"command": name, "sent_at": sent_at.isoformat(), **fields})


@pytest.fixture
def heard(broker):
    with broker.listen() as listener:
        yield listener
    for message in listener.messages:
        name = message.topic.removeprefix(f"{ROOM}/")
        if name in ("availability", "state", "health", "event", "summary", "reply"):
            conforming(name, json.loads(message.payload))
            assert message.retain == (name in ("availability", "state", "health"))


def test_state_health_and_events_follow_the_room_and_hold_no_content(box, broker, heard):
    library = box(mqtt={"url": broker.url})
    room = StandInRoom(library)
    with MqttLink(library, room):
        assert heard.next(f"{ROOM}/availability")["status"] == "online"
        assert heard.next(f"{ROOM}/state")["state"] == "idle"
        assert heard.next(f"{ROOM}/health")["ok"]
        for act, state, event in [
            (lambda: room.start("Merger"), "recording", "started"),
            (room.pause, "paused", "paused"),
            (room.resume, "recording", "resumed"),
        ]:
            act()
            assert heard.next(f"{ROOM}/state")["state"] == state
            assert heard.next(f"{ROOM}/event")["event"] == event
        sensor = SensorHealth(name="Microphone 1", kind="microphone", seat=0, problem="sends nothing")
        room.now = replace(room.now, sensors=[sensor])
        health = heard.next(f"{ROOM}/health")
        assert (health["ok"], health["sensors"][0]["problem"]) == (False, "sends nothing")
        assert health["sensors"][0]["checked"] is sensor.checked
        room.now = replace(room.now, sensors=[replace(sensor, level=0.5)], elapsed_s=3)
        room.stop()
    assert heard.next(f"{ROOM}/availability")["status"] == "offline"
    assert heard.next(f"{ROOM}/event")["event"] == "stopped"
    assert len(heard.payloads(f"{ROOM}/health")) == 2
    assert "Merger" not in json.dumps(heard.payloads("#"))


def test_the_broker_reports_a_box_that_is_killed(broker, heard, tmp_path):
    box = Child(
        tmp_path / "log", "tools.benchmarks.delivery_kills", "--summaries", 0, "--box", tmp_path, broker.url
    )
    box.start()
    try:
        assert heard.next(f"{ROOM}/availability")["status"] == "online"
    finally:
        box.kill()
    assert heard.next(f"{ROOM}/availability")["status"] == "offline"


def test_what_happens_while_the_broker_is_away_arrives_afterwards(box, broker):
    library = box(mqtt={"url": broker.url})
    room = StandInRoom(library)
    with MqttLink(library, room):
        broker.kill()
        room.start()
        meeting_id = store_meeting(box(mqtt={"url": broker.url}))
        until(lambda: len(outbox.pending(library.db)) == 2)
        broker.start()
        until(lambda: not outbox.pending(library.db))
        with broker.listen() as late:
            assert late.next(f"{ROOM}/state")["state"] == "recording"
            assert late.next(f"{ROOM}/availability")["status"] == "online"
            assert late.payloads(f"{ROOM}/summary") == []
    assert outbox.delivery_state(library.db, meeting_id).state == "sent"


def test_commands_are_off_by_default(box, broker, heard):
    library = box(mqtt={"url": broker.url})
    room = StandInRoom(library)
    with MqttLink(library, room):
        heard.next(f"{ROOM}/availability")
        assert heard.next(DISCOVERY)["components"]["start"] == {"platform": "button"}
        heard.publish(f"{ROOM}/command", command("start"))
        heard.publish("homeassistant/status", "offline")
        heard.publish("homeassistant/status", "online")
        heard.next(DISCOVERY)  # The box has now had the command too.
    assert room.started == []


def test_only_a_fresh_command_is_obeyed_and_only_once(box, broker, heard):
    library = box(mqtt={"url": broker.url, "commands": True})
    room = StandInRoom(library)
    heard.publish(f"{ROOM}/command", command("start"), retain=True)

    def reply(payload, retain=False):
        heard.publish(f"{ROOM}/command", payload, retain)
        return heard.next(f"{ROOM}/reply")

    with MqttLink(library, room):
        assert "retained" in heard.next(f"{ROOM}/reply")["error"]
        assert "retained" in reply(command("start"), retain=True)["error"]
        for payload, cause in [
            (command("start", age_s=60), "sent_at"),
            (command("start", age_s=-3600), "sent_at"),
            ({"command": "start"}, "sent_at"),
            (command("start", privat=True), "privat"),
            (command("start") | {"command": "status"}, "command"),
            ("start", "JSON"),
            (b"\xff" * 5000, "at most"),
        ]:
            assert cause in reply(payload)["error"]
        assert room.started == []
        start = command("start", id="7", title="By wire", private=True)
        assert reply(start) == {"version": 1, "id": "7", "ok": True, "error": None}
        assert reply(command("start"))["error"] == "already recording"
        assert reply(command("stop"))["ok"]
        assert "already arrived" in reply(start)["error"]
    (meeting,) = map(library.load, room.started)
    assert (meeting.title, meeting.private) == ("By wire", True)


def test_home_assistants_templates_work_on_the_real_messages(box, broker, heard):
    library = box(mqtt={"url": broker.url, "commands": True}, room={"name": "Board room"})

    def render(template, topic=None):
        latest = heard.payloads(topic)[-1] if topic else None
        return jinja2.Template(template).render(value_json=latest, utcnow=lambda: datetime.now(timezone.utc))

    with MqttLink(library, StandInRoom(library)):
        heard.next(f"{ROOM}/availability")
        device = heard.next(DISCOVERY)
        assert device["device"]["name"] == "Board room"
        assert render(device["availability_template"], device["availability_topic"]) == "online"
        parts = device["components"]
        heard.publish(parts["start"]["command_topic"], render(parts["start"]["command_template"]))
        until(lambda: heard.payloads(f"{ROOM}/state")[-1]["state"] == "recording")
        shown = [
            render(parts[name]["value_template"], parts[name]["state_topic"])
            for name in ("state", "recording", "problem")
        ]
    assert shown == ["recording", "ON", "OFF"]


def test_a_bridge_gets_again_only_what_it_lacks(box, broker, heard):
    library = box(mqtt={"url": broker.url})
    store_meeting(library)
    deliver_pending(library)
    since = datetime.fromtimestamp(time.time(), timezone.utc).isoformat()
    store_meeting(library), store_meeting(library)
    with MqttLink(library, None):
        _, held, lost = (heard.next(f"{ROOM}/summary") for _ in range(3))
        heard.publish(f"{ROOM}/resend", "nonsense")
        heard.publish(f"{ROOM}/resend", conforming("resend", {"since": since, "held": [held["message_id"]]}))
        assert heard.next(f"{ROOM}/summary") == lost


def test_the_shipped_access_rules_allow_the_discovery_topic():
    assert f"topic write {DISCOVERY}" in (ROOT / "firmware_config/mosquitto/roombox.acl").read_text()
