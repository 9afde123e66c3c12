import threading
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest

from appliance.errors import RoomboxError
from appliance.integrations.calendar.fetched import FetchedCalendar
from appliance.integrations.calendar.matching import clear_match
from appliance.integrations.calendar.schedule import Schedule
from appliance.room import Attendee, Booking
from appliance.store import meetings
from tests.brokers import until
from tests.integrations.rooms import StandInRoom
from tests.samples import store_meeting
from tools.servers.calendars import vcalendar
from tools.servers.receivers import serving

TEN = datetime(2026, 3, 2, 10, tzinfo=timezone.utc)


def at(minutes):
    return TEN + timedelta(minutes=minutes)


def slot(name, start, end, **details):
    return Booking(key=name, uid=name, title=name, start=at(start), end=at(end), **details)


def event(title, minutes_from_now, extra=""):
    start = datetime.now(timezone.utc) + timedelta(minutes=minutes_from_now)
    return f"UID:{title}\nSUMMARY:{title}\nDTSTART:{start:%Y%m%dT%H%M%SZ}\nDURATION:PT1H\n{extra}"


@pytest.fixture
def booked(box, tmp_path):
    def booked(*events, **settings):
        (tmp_path / "room.ics").write_text(vcalendar(*events))
        return box(calendar={"url": str(tmp_path / "room.ics"), **settings}, mqtt={"url": "mqtt://127.0.0.1"})

    return booked


@pytest.mark.parametrize(
    ("bookings", "minute", "expected"),
    [
        ([slot("a", 0, 60)], -4, "a"),
        ([slot("a", 0, 60)], 9, "a"),
        ([slot("a", 0, 60)], -6, None),
        ([slot("a", 0, 60)], 11, None),
        ([slot("a", 0, 10)], 6, None),
        ([slot("a", 0, 60), slot("b", 0, 30)], 1, None),
        ([slot("a", -60, 0), slot("b", 0, 60)], -2, None),
        ([slot("a", -60, 0), slot("b", 0, 60)], 0, "b"),
        ([slot("a", -60, 60), slot("b", 0, 60)], 1, None),
        ([slot("a", 0, 1440, all_day=True)], 1, None),
        ([slot("a", -600, 840, all_day=True), slot("b", 0, 60)], 1, "b"),
    ],
)
def test_only_a_clear_match_counts(bookings, minute, expected):
    assert getattr(clear_match(bookings, at(minute)), "key", None) == expected


def test_a_recording_takes_its_booking_and_can_give_it_back(booked):
    library = booked(event("Budget", -1, "ATTENDEE;CN=Guest:mailto:guest@example.com"), event("Later", 120))
    room = StandInRoom(library)
    with FetchedCalendar(library, room) as calendar:
        assert [each.title for each in until(calendar.upcoming)] == ["Budget", "Later"]
        assert room.started == []
        meeting_id = room.start()
        calendar.recording_started(meeting_id)
        assert library.load(meeting_id).title == "Budget"
        assert calendar.booking(meeting_id).attendees == [Attendee("Guest", "guest@example.com")]
        calendar.attach(meeting_id, None)
        room.stop()
        titled = room.start("Typed by hand")
        calendar.recording_started(titled)
    assert calendar.booking(meeting_id) is None
    assert library.load(meeting_id).title.startswith("Meeting of")
    assert (library.load(titled).title, calendar.booking(titled).title) == ("Typed by hand", "Budget")


def test_with_two_candidates_a_person_picks_and_that_is_a_revision(booked):
    library = booked(event("One", -1), event("Two", -2), event("Before", -300), event("Tomorrow", 1200))
    with FetchedCalendar(library, None) as calendar:
        until(calendar.upcoming)
        meeting_id = store_meeting(library, title=None)
        calendar.recording_started(meeting_id)
        assert calendar.booking(meeting_id) is None
        offered = calendar.candidates(meeting_id)
        assert [each.title for each in offered] == ["One", "Two", "Before"]
        calendar.attach(meeting_id, offered[1].key)
        with pytest.raises(RoomboxError):
            calendar.attach(meeting_id, calendar.upcoming()[-1].key)
    assert calendar.booking(meeting_id) == offered[1]
    assert (library.load(meeting_id).title, library.load(meeting_id).revision) == ("Two", 2)


@pytest.mark.parametrize("minutes", [-1, -30])
def test_a_private_booking_makes_the_recording_private_even_in_doubt(booked, minutes):
    library = booked(event("Dismissal", minutes, "CLASS:PRIVATE\nATTENDEE:mailto:guest@example.com"))
    with FetchedCalendar(library, None) as calendar:
        (shown,) = until(calendar.upcoming)
        meeting_id = StandInRoom(library).start()
        calendar.recording_started(meeting_id)
    assert (shown.title, shown.attendees) == ("Private booking", [])
    assert library.load(meeting_id).private
    assert "Dismissal" not in library.load(meeting_id).title


def test_a_recording_that_ends_before_the_booking_begins_was_not_that_booking(booked):
    library = booked(event("Next", 4))
    with FetchedCalendar(library, None) as calendar:
        until(calendar.upcoming)
        meeting_id = StandInRoom(library).start()
        calendar.recording_started(meeting_id)
        assert calendar.booking(meeting_id).title == "Next"
        meetings.update(library.db, meeting_id, status="ready", duration_s=20)
        assert calendar.booking(meeting_id) is None


def test_a_hanging_calendar_holds_up_nothing_and_is_matched_when_it_answers(box):
    released = threading.Event()

    def respond(*_):
        released.wait()
        return 200, {}, vcalendar(event("Budget", -1)).encode()

    with serving(respond) as url, FetchedCalendar(library := box(calendar={"url": url}), None) as calendar:
        meeting_id = StandInRoom(library).start()
        calendar.recording_started(meeting_id)
        assert (calendar.upcoming(), calendar.booking(meeting_id)) == ([], None)
        released.set()
        assert until(lambda: calendar.booking(meeting_id)).title == "Budget"


def test_a_calendar_that_goes_away_is_reported_and_its_last_bookings_stay(booked, tmp_path):
    with FetchedCalendar(booked(event("Budget", 5), refresh_s=1), None) as calendar:
        until(calendar.upcoming)
        (tmp_path / "room.ics").unlink()
        assert "No such file" in until(calendar.problems)[0]
        assert len(calendar.upcoming()) == 1


def test_recording_by_schedule_starts_when_it_is_turned_on(booked):
    library = booked(event("Budget", 0), record_bookings=True)
    room = StandInRoom(library)
    with FetchedCalendar(library, room):
        until(lambda: room.started and library.load(room.started[0]).title == "Budget")


def minutes_recorded(library, bookings, interfere=None, last=130):
    """The spans that a schedule records, minute by minute."""
    room, spans = StandInRoom(library), {}
    schedule = Schedule(library, room)
    for minute in range(-10, last):
        if interfere:
            interfere(room, minute)
        schedule.tick(bookings, at(minute))
        if meeting_id := room.status().meeting_id:
            spans[meeting_id] = spans.get(meeting_id, (minute,))[0], minute + 1
    return list(spans.values())


def test_the_schedule_allows_an_overrun_unless_the_room_is_booked_on(library):
    assert minutes_recorded(library, [slot("a", 0, 60), slot("b", 60, 120)]) == [(0, 60), (60, 125)]
    assert minutes_recorded(library, [slot("a", 0, 60)]) == [], "not again after a restart"
    assert minutes_recorded(library, [slot("c", 0, 60), slot("d", 30, 90, private=True)]) == [(0, 30)]


def test_the_schedule_skips_private_all_day_empty_and_double_bookings(library):
    hour = slot("a", 0, 60)
    for bookings in (
        [replace(hour, private=True)],
        [replace(hour, all_day=True)],
        [slot("b", 0, 0)],
        [hour, slot("c", 0, 30)],
    ):
        assert minutes_recorded(library, bookings) == []


def test_the_schedule_gives_way_to_people(library):
    stop_early = {2: StandInRoom.stop}
    by_hand = {-3: StandInRoom.start, 2: StandInRoom.stop}
    for name, actions, spans in [
        ("a", stop_early, [(0, 2)]),
        ("b", by_hand, [(-3, 2)]),
        ("c", {-3: StandInRoom.start}, [(-3, 130)]),
    ]:

        def interfere(room, minute, actions=actions):
            if minute in actions:
                actions[minute](room)

        assert minutes_recorded(library, [slot(name, 0, 60)], interfere) == spans
