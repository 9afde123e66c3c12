import json
import socket
import subprocess

import pytest

from appliance.errors import RoomboxError
from appliance.integrations.checks import check_broker
from appliance.integrations.delivery import deliver_pending
from appliance.meeting import HotSpot, Interest
from appliance.store import deletions, interest, meetings, outbox, revisions
from tests.brokers import Broker, free_port
from tests.integrations.certificates import Authority
from tests.integrations.contract import SCHEMA, conforming
from tests.samples import store_meeting
from tools.mqtt_schema import json_schema

SUMMARY, EVENT = "roombox/room-1/summary", "roombox/room-1/event"


def edit(library, meeting_id, **columns):
    with revisions.revising(library, meeting_id):
        meetings.update(library.db, meeting_id, **columns)


def state(library, meeting_id):
    return outbox.delivery_state(library.db, meeting_id)


def test_the_published_schema_is_the_code_s():
    assert json_schema() == SCHEMA, "python -m tools.mqtt_schema > docs/mqtt.schema.json"


def test_the_summary_has_the_hot_spots_and_the_interest(box, broker):
    library = box(mqtt={"url": broker.url})
    meeting_id, span = store_meeting(library), {"start_s": 0, "end_s": 15}
    interest.replace(library.db, meeting_id, [Interest(**span, level=0.6)], [HotSpot(**span, score=0.7)], [])
    with broker.listen() as heard:
        deliver_pending(library)
        minutes = conforming("summary", heard.next(SUMMARY))["minutes"]
    assert minutes["interest"] == [span | {"level": 0.6}]
    assert minutes["hot_spots"] == [span | {"score": 0.7, "type": None, "link": minutes["link"] + "#t=0"}]


def test_a_summary_arrives_once_and_is_not_retained(box, broker):
    library = box(mqtt={"url": broker.url})
    first = store_meeting(library)
    assert state(library, first).state == "waiting"
    with broker.listen() as heard:
        deliver_pending(library)
        second = store_meeting(library)
        deliver_pending(library)
        summary = conforming("summary", heard.next(SUMMARY))
        assert heard.next(SUMMARY)["meeting_id"] == second
    assert (heard.messages[0].qos, heard.messages[0].retain) == (1, False)
    assert summary["message_id"] == f"room-1:{first}:1:summary"
    assert summary["minutes"]["title"] == "Launch planning"
    last = summary["minutes"]["topics"][0]["lines"][-1]
    assert last["text"] == "Then we launch on the tenth of March."
    assert last["link"] == f"http://127.0.0.1:8080/meetings/{first}#t=16"
    assert state(library, first).state == "sent"


def test_no_broker_or_a_mute_one_leaves_the_outbox_alone(box, caplog):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        for port in (free_port(), mute.getsockname()[1]):
            library = box(mqtt={"url": f"mqtt://me:hunter2@127.0.0.1:{port}"})
            store_meeting(library)
            before = outbox.pending(library.db)
            deliver_pending(library)
            assert outbox.pending(library.db) == before != []
            assert f"the broker at 127.0.0.1:{port}" in caplog.text
    assert "hunter2" not in caplog.text + repr(library.config)


def test_edits_privacy_and_deletion_are_announced_in_order(box, broker):
    library = box(mqtt={"url": broker.url})
    meeting_id = store_meeting(library)
    steps = [
        lambda: None,
        lambda: edit(library, meeting_id, title="Renamed"),
        lambda: outbox.confirm_minutes(library.db, meeting_id),
        lambda: edit(library, meeting_id, private=True),
        lambda: edit(library, meeting_id, title="Secret"),
        lambda: edit(library, meeting_id, title="Open", private=False),
        lambda: deletions.delete(library, meeting_id),
    ]
    with broker.listen() as heard:
        for step in steps:
            step()
            deliver_pending(library)
        assert [conforming("event", heard.next(EVENT))["event"] for _ in "12"] == ["withdrawn", "deleted"]
    said = [payload["message_id"].split(":", 2)[2] for payload in heard.payloads("#")]
    assert said == ["1:summary", "2:summary", "2:confirmed", "3:withdrawn", "5:summary", "6:deleted"]
    assert [each["confirmed"] for each in heard.payloads(SUMMARY)] == [False, False, True, False]
    assert "Secret" not in json.dumps(heard.payloads("#"))


def test_what_became_private_or_was_deleted_while_waiting_is_never_published(box, broker):
    library = box(mqtt={"url": broker.url})
    deletions.delete(library, store_meeting(library, private=True))
    edit(library, store_meeting(library), private=True)
    deletions.delete(library, store_meeting(library))
    with broker.listen() as heard:
        deliver_pending(library)
        assert [heard.next(EVENT)["event"] for _ in "12"] == ["withdrawn", "deleted"]
    assert len(heard.messages) == 2


def test_a_change_made_without_the_room_file_still_reaches_the_broker(box, broker):
    library = box(mqtt={"url": broker.url})
    meeting_id = store_meeting(library)
    deliver_pending(library)
    edit(box(), meeting_id, private=True)
    with broker.listen() as heard:
        deliver_pending(library)
        assert heard.next(EVENT)["event"] == "withdrawn"


def test_confirmation_is_of_one_revision_of_public_minutes(box):
    library = box(mqtt={"url": "mqtt://127.0.0.1"})
    meeting_id = store_meeting(library)
    outbox.confirm_minutes(library.db, meeting_id, revision=1)
    assert state(library, meeting_id).confirmed
    edit(library, meeting_id, title="Changed")
    assert not state(library, meeting_id).confirmed
    with pytest.raises(RoomboxError, match="have changed"):
        outbox.confirm_minutes(library.db, meeting_id, revision=1)
    with pytest.raises(RoomboxError, match="private"):
        outbox.confirm_minutes(library.db, store_meeting(library, private=True))


def test_a_refused_login_or_topic_is_shown_and_not_counted_as_sent(box, tmp_path, caplog):
    passwords, rights = tmp_path / "passwords", tmp_path / "acl"
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "room", "p@ss:word"], check=True)
    rights.write_text("user room\ntopic roombox/room-1/#\n")
    with Broker(tmp_path, guarded=f"password_file {passwords}\nacl_file {rights}") as broker:
        login = {
            "url": f"mqtt://127.0.0.1:{broker.guarded_port}",
            "username": "room",
            "password": "p@ss:word",
        }
        meeting_id = store_meeting(box(mqtt=login))
        for library, refusal, remedy in [
            (box(mqtt=login | {"password": "wrong"}), "refused the login", "mqtt.password"),
            (box(mqtt=login, room={"id": "other"}), "refused roombox/other/summary", "roombox/other/#"),
        ]:
            deliver_pending(library)
            assert state(library, meeting_id).state == "refused"
            assert refusal in state(library, meeting_id).refusal
            assert refusal in caplog.text
            with pytest.raises(RoomboxError, match=remedy):
                check_broker(library.config)
        library = box(mqtt={"url": f"mqtt://room:p%40ss%3Aword@127.0.0.1:{broker.guarded_port}"})
        check_broker(library.config)
        deliver_pending(library)
    assert state(library, meeting_id) == outbox.DeliveryState(state="sent")


@pytest.mark.parametrize("limit", ["max_packet_size 3000", "message_size_limit 3000"])
def test_a_message_too_large_for_the_broker_holds_up_no_other_meeting(box, tmp_path, limit):
    with Broker(tmp_path, limit) as broker:
        library = box(mqtt={"url": broker.url})
        large, small = store_meeting(library, title="long " * 1000), store_meeting(library)
        deliver_pending(library)
    assert [state(library, each).state for each in (large, small)] == ["refused", "sent"]


def test_tls_verifies_the_broker_and_presents_a_client_certificate(box, tmp_path):
    ours, theirs = Authority(tmp_path, "ours"), Authority(tmp_path, "theirs")
    server, client = ours.issue("localhost"), ours.issue("room-1")
    guarded = f"cafile {ours.file}\ncertfile {server}\nkeyfile {server}\n"
    with Broker(
        tmp_path, guarded=guarded + "require_certificate true\nuse_identity_as_username true"
    ) as broker:
        good = {"url": f"mqtts://localhost:{broker.guarded_port}", "ca_file": ours.file, "cert_file": client}
        meeting_id = store_meeting(box(mqtt=good))
        for change in [
            {"ca_file": None},
            {"ca_file": theirs.file},
            {"ca_file": tmp_path / "missing.pem"},
            {"url": f"mqtts://127.0.0.1:{broker.guarded_port}"},
            {"cert_file": None},
            {"cert_file": theirs.issue("intruder")},
        ]:
            deliver_pending(box(mqtt=good | change))
            assert state(box(), meeting_id).state == "waiting", change
        deliver_pending(box(mqtt=good))
    assert state(box(), meeting_id).state == "sent"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('url = "broker.local"', "expected mqtts://host or mqtt://host"),
        ('url = "mqtt://me:hunter2/x@broker"', "expected mqtts://host"),
        ('url = "mqtt://broker"\nca_file = "ca.pem"', "mqtts://"),
    ],
)
def test_a_bad_mqtt_table_is_explained_without_its_secrets(roombox, table, cause):
    roombox.room_file.write_text(f"[mqtt]\n{table}\n")
    done = roombox("list")
    assert done.returncode == 1
    assert cause in done.stderr
    assert "hunter2" not in done.stderr
