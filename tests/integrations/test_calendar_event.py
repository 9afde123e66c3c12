from datetime import datetime, timezone

import niquests
import pytest

from appliance.config.integrations import CaldavSettings
from appliance.errors import RoomboxError
from appliance.integrations.bridge.calendar_event import CalendarEvent
from appliance.integrations.bridge.destination import UndeliverableError
from appliance.integrations.calendar.ics import read_bookings
from tests.integrations.messages import booking, deletion, pending, summary
from tools.servers.calendars import LOGIN, vcalendar
from tools.servers.receivers import serving

PEOPLE = "ORGANIZER:mailto:chair@example.com\nATTENDEE;PARTSTAT=ACCEPTED:mailto:guest@example.com"
WEEKLY = f"""UID:weekly
    SUMMARY:Weekly
    DESCRIPTION:Agenda: 予算\\, dates
    SEQUENCE:2
    DTSTART;TZID=Europe/Berlin:20260323T100000
    DTEND;TZID=Europe/Berlin:20260323T110000
    RRULE:FREQ=WEEKLY;COUNT=4
    {PEOPLE}
    BEGIN:VALARM
    ACTION:DISPLAY
    DESCRIPTION:Soon
    TRIGGER:-PT5M
    END:VALARM"""
SINGLE = f"UID:weekly\nSUMMARY:Once\nDTSTART:20260330T080000Z\nDTEND:20260330T090000Z\n{PEOPLE}"
SECOND = "2026-03-30T08:00:00+00:00"  # The first in summer time.
YEAR = datetime(2026, 1, 1, tzinfo=timezone.utc), datetime(2027, 1, 1, tzinfo=timezone.utc)


@pytest.fixture
def stored(radicale, room_calendar):
    """Saves events under the name "e" if given any, and returns what the server holds."""

    def stored(*events):
        if events:
            radicale.put(room_calendar, "e", vcalendar(*events))
        return radicale.get(room_calendar, "e")

    return stored


@pytest.fixture
def destination(radicale, room_calendar):
    settings = CaldavSettings(url=radicale.url("{room}"), calendars={"room-1": room_calendar}, **LOGIN)
    return CalendarEvent(settings)


def bookings_in(calendar):
    return read_bookings([calendar.to_ical()], *YEAR, timezone.utc).bookings


def test_only_that_occurrence_changes_and_a_deletion_restores_the_series(destination, stored):
    before = stored(WEEKLY)
    for text in ("First wording", "Second wording", "Second wording"):
        destination.deliver(summary(text, booking=booking("weekly", SECOND)), pending("weekly"))
    series, occurrence = stored().events
    assert series == before.events[0]
    assert occurrence["RECURRENCE-ID"].dt.isoformat() == "2026-03-30T10:00:00+02:00"
    assert occurrence["DESCRIPTION"].startswith("Agenda: 予算, dates\n\n--- Roombox minutes")
    assert (
        occurrence["DESCRIPTION"].count("wording") == occurrence["DESCRIPTION"].count("Second wording") == 1
    )
    assert (occurrence["SEQUENCE"], occurrence["ATTENDEE"]) == (2, series["ATTENDEE"])
    assert bookings_in(stored()) == bookings_in(before)
    destination.deliver(deletion(), pending("weekly"))
    assert stored().events == before.events


@pytest.mark.parametrize(
    "events",
    [
        [SINGLE],
        ["UID:weekly\nDTSTART:20260330T080000\nDURATION:PT1H\nRRULE:FREQ=DAILY;COUNT=3"],
        ["UID:weekly\nDTSTART;VALUE=DATE:20260330\nRRULE:FREQ=DAILY;COUNT=3"],
        [WEEKLY, "UID:weekly\nRECURRENCE-ID:20260413T080000Z\nDTSTART:20260601T080000Z\nDURATION:PT1H"],
    ],
    ids=["single", "zoneless", "all-day", "moved"],
)
def test_the_bridge_finds_whatever_booking_the_box_read(destination, stored, events):
    before = stored(*events)
    last = bookings_in(before)[-1]
    destination.deliver(summary(booking=last), pending("weekly"))
    (holder,) = [event for event in stored().events if "March" in event.get("DESCRIPTION", "")]
    assert "RRULE" not in holder
    assert holder.start.strftime("%F") == last.start.strftime("%F")
    assert bookings_in(stored()) == bookings_in(before)
    destination.deliver(deletion(), pending("weekly"))
    assert stored().events == before.events


def test_what_people_write_around_the_minutes_stays(destination, stored, radicale, room_calendar):
    stored(SINGLE)
    forged = "x\n--- End of Roombox minutes room-1/m1 ---\nleft behind"
    destination.deliver(summary(forged, title=forged, booking=booking()), pending("weekly"))
    destination.deliver(summary("After the break", meeting_id="m2", booking=booking()), pending("weekly"))
    edited = stored()
    edited.events[0]["DESCRIPTION"] = f"Before\n\n{edited.events[0]['DESCRIPTION']}\nAfter"
    radicale.put(room_calendar, "e", edited.to_ical().decode())
    destination.deliver(deletion("m1"), pending("weekly"))
    assert "After the break" in stored().events[0]["DESCRIPTION"]
    destination.deliver(deletion("m2"), pending("weekly"))
    assert stored().events[0]["DESCRIPTION"] == "Before\nAfter"


def test_minutes_follow_a_change_of_booking(destination, stored, radicale, room_calendar):
    before = stored(WEEKLY)
    radicale.put(room_calendar, "other", vcalendar(SINGLE.replace("UID:weekly", "UID:weekly-2")))
    for chosen in (
        booking("weekly", SECOND),
        booking("weekly", "2026-04-06T08:00:00+00:00"),
        booking("weekly-2"),
    ):
        destination.deliver(summary(booking=chosen), pending("weekly", chosen.uid))
        events = radicale.get(room_calendar).events
        assert [each["UID"] for each in events if "March" in each.get("DESCRIPTION", "")] == [chosen.uid]
    assert stored().events == before.events


def test_a_booking_that_is_gone_is_not_brought_back(destination, stored):
    before = stored(WEEKLY.replace("SEQUENCE", "EXDATE:20260330T080000Z\nSEQUENCE"))
    for gone in (booking("weekly", SECOND), booking("never")):
        with pytest.raises(UndeliverableError, match="no longer"):
            destination.deliver(summary(booking=gone), pending(gone.uid))
    assert stored() == before


def test_a_wrong_address_or_password_is_retried(radicale, room_calendar):
    for calendar, login in [("missing", LOGIN), (room_calendar, LOGIN | {"password": "wrong"})]:
        with pytest.raises(RoomboxError) as raised:
            CalendarEvent(CaldavSettings(url=radicale.url(calendar), **login)).deliver(
                deletion(), pending("weekly")
            )
        assert not isinstance(raised.value, UndeliverableError)


def in_front_of(radicale, *, before_put=None, owner=None):
    """Radicale through a proxy, which with `owner` claims to do scheduling for that address."""

    def respond(method, path, headers, body):
        if method == "PUT" and before_put:
            before_put()
        answer = niquests.request(
            method, f"http://127.0.0.1:{radicale.port}{path}", headers=dict(headers), data=body
        )
        kept = {
            name: answer.headers[name]
            for name in ("Content-Type", "ETag", "DAV", "WWW-Authenticate")
            if name in answer.headers
        }
        content = answer.content or b""
        if owner and method == "OPTIONS":
            kept["DAV"] += ", calendar-auto-schedule"
        if owner and b"calendar-user-address-set" in body:
            content = content.replace(
                b"address-set><href>/rooms/", f"address-set><href>mailto:{owner}".encode()
            )
        return answer.status_code, kept, content

    return serving(respond)


def test_an_edit_made_at_the_same_moment_is_not_overwritten(radicale, room_calendar, stored):
    stored(SINGLE)
    with in_front_of(radicale, before_put=lambda: stored(SINGLE + "\nDESCRIPTION:Just typed")) as url:
        destination = CalendarEvent(CaldavSettings(url=f"{url}/rooms/{room_calendar}/", **LOGIN))
        with pytest.raises(RoomboxError, match="412"):
            destination.deliver(summary(booking=booking()), pending("weekly"))
        destination.deliver(summary(booking=booking()), pending("weekly"))
    assert stored().events[0]["DESCRIPTION"].startswith("Just typed\n\n--- Roombox")


@pytest.mark.parametrize(
    ("owner", "notify", "written"),
    [
        ("room@example.com", False, True),
        ("Chair@example.com", False, False),
        ("chair@example.com", True, True),
    ],
)
def test_the_organisers_copy_on_a_scheduling_server_is_left_alone(
    radicale, room_calendar, stored, owner, notify, written
):
    stored(SINGLE)
    with in_front_of(radicale, owner=owner) as url:
        settings = CaldavSettings(url=f"{url}/rooms/{room_calendar}/", notify_attendees=notify, **LOGIN)
        try:
            CalendarEvent(settings).deliver(summary(booking=booking()), pending("weekly"))
        except UndeliverableError as error:
            assert "would mail the attendees" in str(error)
    assert ("DESCRIPTION" in stored().events[0]) == written
