"""Calendars and messages past the stated limits are refused, and hold up nothing else."""

import pytest

from appliance.config.integrations import CalendarSettings
from appliance.errors import RoomboxError
from appliance.integrations import mqtt
from appliance.integrations.calendar import ics, source
from appliance.integrations.commands import MAX_COMMAND_BYTES
from appliance.integrations.link import MqttLink
from appliance.integrations.mqtt import Connection, RefusedError
from tests.brokers import until
from tests.integrations.rooms import StandInRoom
from tests.integrations.test_calendar import GOOD, MARCH, read
from tests.integrations.test_link import ROOM, command
from tools.servers.calendars import LOGIN, vcalendar


def series(rule, day="20260302"):
    return f"UID:s\nSUMMARY:Series\nDTSTART:{day}T090000Z\nRRULE:{rule}"


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (series("FREQ=MINUTELY"), "more than 48 times a day"),
        (series("FREQ=HOURLY", "16010101"), "more than 50,000 times"),
        (series("FREQ=HOURLY;COUNT=999999999", "16010101"), "more than 50,000 times"),
        (series("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), "no day matches"),
        (series("FREQ=DAILY;INTERVAL=7;BYDAY=TU"), "no day matches"),
        (series("FREQ=HOURLY;BYSETPOS=2"), "no day matches"),
    ],
    ids=lambda value: value.rpartition(":")[2],
)
def test_a_series_that_would_take_minutes_to_expand_is_named_and_left_out(event, cause):
    found = read(event, GOOD)
    assert [booking.uid for booking in found.bookings] == ["good"]
    assert len(found.problems) == 1 and cause in found.problems[0] and "Series" in found.problems[0]


@pytest.mark.parametrize(
    ("event", "count"),
    [
        (series("FREQ=YEARLY", "16040310"), 1),  # How Apple stores a birthday with no year.
        (series("FREQ=DAILY", "20000101"), 31),
        (series("FREQ=HOURLY;UNTIL=20100102", "20100101"), 0),
        (series("FREQ=HOURLY;COUNT=3", "20100101"), 0),
        (series("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO", "20160229"), 0),
        (series("FREQ=DAILY;INTERVAL=7;BYDAY=MO"), 5),
    ],
    ids=lambda value: str(value).rpartition(":")[2],
)
def test_old_and_rare_series_are_within_the_limits(event, count):
    found = read(event)
    assert (len(found.bookings), found.problems) == (count, [])


def test_too_many_bookings_are_refused(monkeypatch):
    monkeypatch.setattr(ics, "MAX_BOOKINGS", 29)
    with pytest.raises(RoomboxError, match="more than 29 bookings"):
        read(series("FREQ=DAILY"))


def test_a_large_calendar_is_refused_from_a_file_and_over_caldav(
    radicale, room_calendar, tmp_path, monkeypatch
):
    monkeypatch.setattr(source, "MAX_CALENDAR_BYTES", 100)
    (tmp_path / "room.ics").write_text(vcalendar(GOOD), encoding="utf-8")
    radicale.put(room_calendar, "good", vcalendar(GOOD))
    for table in [
        {"url": str(tmp_path / "room.ics")},
        {"url": radicale.url(room_calendar), "protocol": "caldav", **LOGIN},
    ]:
        with pytest.raises(RoomboxError, match="larger than"):
            source.load_bookings(CalendarSettings(**table), *MARCH)


@pytest.mark.parametrize(
    ("span", "cause"),
    [(["--from", "0001-01-01"], "from 1900 to 2999"), (["--from", "2026", "--to", "2099"], "50 years apart")],
)
def test_the_command_refuses_a_span_past_its_limits(span, cause, roombox):
    roombox.room_file.write_text('[calendar]\nurl = "room.ics"')
    done = roombox("calendar", *span)
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr


def test_no_message_over_the_limit_leaves_or_arrives_and_later_ones_do(box, broker, monkeypatch):
    monkeypatch.setattr(mqtt, "MAX_MESSAGE_BYTES", 4000)
    arrived = []
    with Connection(box(mqtt={"url": broker.url}).config.mqtt, "box", on_message=arrived.append) as link:
        with pytest.raises(RefusedError, match="over the limit of 4,000"):
            link.publish_text("t", "x" * 4000, retain=False)
        link.subscribe("t")
        with broker.listen("unused") as other:
            # More than the 20 that Mosquitto has in flight to a client at once.
            for payload in [*["x" * 4001] * 21, "small"]:
                other.publish("t", payload)
                link.listen(0)
        until(lambda: link.listen(0.1) or arrived, "the small message")
    assert [len(message.payload) for message in arrived] == [5]


def test_a_long_command_is_answered_with_the_limit(box, broker):
    library = box(mqtt={"url": broker.url, "commands": True})
    room = StandInRoom(library)
    with broker.listen(f"{ROOM}/#") as heard, MqttLink(library, room):
        heard.next(f"{ROOM}/availability")
        heard.publish(f"{ROOM}/command", command("start") | {"title": "x" * MAX_COMMAND_BYTES})
        assert "at most 4096 bytes" in heard.next(f"{ROOM}/reply")["error"]
    assert room.status().state == "idle"
