import json
import socket
import sqlite3
from contextlib import contextmanager

import pytest

from appliance.config import Config
from appliance.integrations.bridge.service import Bridge
from appliance.integrations.delivery import deliver_pending
from appliance.integrations.link import MqttLink
from appliance.store import inbox
from appliance.store.library import Library
from tests.brokers import until
from tests.integrations.messages import deletion, summary
from tests.samples import store_meeting
from tools.benchmarks import building, delivery_kills
from tools.servers.receivers import Hook, serving


@pytest.fixture
def hook():
    hook = Hook()
    with serving(hook) as hook.url:
        yield hook


@pytest.fixture
def bridge(broker, hook, tmp_path, caplog):
    """Runs a bridge with a folder and a webhook, and gives its library once it has subscribed."""
    caplog.set_level("INFO", "appliance")

    @contextmanager
    def bridge(**settings):
        tables = {
            "folder": {"path": tmp_path / "minutes"},
            "webhook": {"url": hook.url, "secret": Hook.SECRET},
        }
        config = Config.model_validate({"mqtt": {"url": broker.url}, "bridge": tables | settings})
        library = Library(tmp_path / "data", config)
        caplog.clear()
        with Bridge(library):
            until(lambda: "listening" in caplog.text)
            yield library

    return bridge


def send(broker, *messages):
    with broker.listen("unused") as client:
        for message in messages:
            client.publish(f"roombox/{message.room_id}/{message.topic_name}", message.model_dump_json())


def files(tmp_path):
    return sorted(f"{file.parent.name}/{file.name}" for file in tmp_path.glob("minutes/*/m*"))


def test_what_is_sent_while_the_bridge_is_down_waits_and_repeats_are_dropped(bridge, broker, hook, tmp_path):
    with bridge():
        send(broker, summary(revision=2), deletion("m2"))
        until(lambda: len(hook.calls) == 2)
    late = [summary(revision=2), summary(title="Older"), summary(meeting_id="m2"), summary(meeting_id="m3")]
    send(broker, *late)
    with bridge() as library:
        until(lambda: len(hook.calls) > 2 and not inbox.undelivered(library.db))
    assert [each["meeting_id"] for each in hook.payloads()] == ["m1", "m2", "m3"]
    assert files(tmp_path) == ["room-1/m1 Launch.md", "room-1/m3 Launch.md"]


def test_a_message_that_could_not_be_stored_is_not_acknowledged(bridge, broker, hook, monkeypatch):
    def full_disk(*_):
        monkeypatch.undo()
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(inbox, "receive", full_disk)
    with bridge():
        send(broker, summary())
        assert until(hook.payloads)[0]["meeting_id"] == "m1"


def test_a_dead_destination_holds_up_no_other_and_gets_only_the_newest(
    bridge, broker, hook, tmp_path, roombox
):
    hook.status = 503
    with socket.create_server(("127.0.0.1", 0)) as mute:
        email = {"url": f"smtp://127.0.0.1:{mute.getsockname()[1]}", "sender": "a@b", "to": ["c@d"]}
        with bridge(email=email) as library:
            send(broker, summary("Unsayable"), summary(meeting_id="m2"))
            until(
                lambda: (
                    len(files(tmp_path)) == 2 and any(row["error"] for row in inbox.undelivered(library.db))
                )
            )
            assert "answered 503" in json.dumps(roombox.json("bridge", "--status"))
            send(broker, deletion("m1"))
            until(lambda: files(tmp_path) == ["room-1/m2 Launch.md"])
            hook.status = 204
            until(lambda: len(hook.calls) == 2)
            mute.close()
    assert {each["meeting_id"]: each["type"] for each in hook.payloads()} == {
        "m1": "deleted",
        "m2": "minutes",
    }
    assert not any(b"Unsayable" in file.read_bytes() for file in library.root.glob("roombox.db*"))


def test_bad_foreign_and_unwanted_messages_are_dropped(bridge, broker, hook, tmp_path):
    good = summary().model_dump(mode="json")
    with bridge(rooms=["room-1", "room-2"]), broker.listen("unused") as client:
        for topic, payload in [
            ("room-1/summary", b"\xff"),
            ("room-1/summary", good | {"version": 2}),
            ("room-1/summary", good | {"meeting_id": "../up"}),
            ("room-1/event", good),
            ("room-1/availability", "[]"),
            ("room-2/summary", good),
            ("room-3/summary", good | {"room_id": "room-3"}),
            ("room-1/summary", good | {"meeting_id": "m2", "added_later": 1}),
        ]:
            client.publish(f"roombox/{topic}", payload)
        until(lambda: hook.calls and files(tmp_path))
    assert files(tmp_path) == ["room-1/m2 Launch.md"]


def test_what_a_killed_broker_forgot_is_fetched_from_the_box(bridge, broker, hook, tmp_path):
    box = Library(tmp_path / "box", Config.model_validate({"mqtt": {"url": broker.url}}))
    store_meeting(box, title="From before there was a bridge")
    deliver_pending(box)
    with bridge():
        pass
    meeting_id = store_meeting(box)
    deliver_pending(box)
    broker.kill()
    broker.start()
    with MqttLink(box, None), bridge():
        until(hook.payloads)
    assert [each["meeting_id"] for each in hook.payloads()] == [meeting_id]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "needs a broker"), ('[mqtt]\nurl = "mqtt://127.0.0.1"', "needs a destination")],
)
def test_a_bridge_with_nothing_to_do_says_so(roombox, text, cause):
    roombox.room_file.write_text(text)
    done = roombox("bridge")
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_few_rounds_of_kills(tmp_path):
    assert delivery_kills.run(tmp_path, count=20, seed=5)


def test_a_small_building(tmp_path):
    assert building.run(tmp_path, count=3, utterances=50)
