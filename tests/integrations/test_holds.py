"""Minutes are published only when a calendar read after the meeting, or a person, leaves no doubt."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest

from appliance.integrations.calendar.ics import read_bookings
from appliance.integrations.calendar.matching import touches
from appliance.jobs import importing
from appliance.store import bookings, meetings, search
from tests.conftest import ROOT
from tests.integrations import booked_rooms
from tests.integrations.booked_rooms import PRIVATE
from tests.samples import store_meeting
from tools.servers import until
from tools.servers.calendars import vcalendar
from tools.virtual.box import Box, seat

room = booked_rooms.room


def test_a_meeting_that_raises_no_doubt_is_published_by_itself(room):
    old_fault = room.event("Broken long ago", -3000, -2940, "BEGIN:VALARM\nTRIGGER:soon")
    room.book(room.event("Budget", 0, 60), room.event("Next", 60, 120), old_fault)
    with room.running():
        meeting_id = room.start("Budget")
        room.stop(minutes=60.9)
        assert room.until(lambda: room.queued(meeting_id)) == ["summary"]
        assert not any("held" in problem for problem in room.calendar.problems())
    assert room.info(meeting_id).title == "Budget"


@pytest.mark.parametrize(
    ("extra", "minutes", "private", "reason"),
    [
        ("", 62, False, "another booking"),
        (PRIVATE, 60.5, False, "private booking"),
        (PRIVATE, 62, True, "private"),
    ],
)
def test_a_recording_that_runs_on_into_the_next_booking_is_not_published(
    room, extra, minutes, private, reason
):
    room.book(room.event("Budget", 0, 60), room.event("Dismissal", 60, 120, extra))
    with room.running():
        meeting_id = room.start("Budget")
        room.stop(minutes)
        assert room.queued(meeting_id) == []
        room.until(lambda: "ran on" in room.info(meeting_id).hold)
        shown = " ".join(room.calendar.problems())
    meeting = room.info(meeting_id)
    assert (meeting.private, room.queued(meeting_id)) == (private, [])
    assert reason in meeting.hold and "Dismissal" not in meeting.hold
    assert ("one meeting are held" in shown) is not private
    assert "Budget" not in shown and "private" not in shown


def test_a_booking_made_private_in_mid_meeting_is_not_published_and_its_title_goes(room):
    room.book(room.event("Dismissal", 0, 60, "ATTENDEE:mailto:guest@example.com"))
    with room.running():
        meeting_id = room.start("Dismissal")
        room.book(room.event("Dismissal", 0, 60, f"ATTENDEE:mailto:guest@example.com\n{PRIVATE}"))
        room.stop()
        assert room.queued(meeting_id) == []
        room.until(lambda: room.info(meeting_id).private)
        assert room.calendar.booking(meeting_id).attendees == []
    assert room.queued(meeting_id) == []
    assert room.info(meeting_id).title.startswith("Meeting of")


@pytest.mark.parametrize(("extra", "messages"), [("", ["summary"]), (PRIVATE, [])])
def test_minutes_wait_for_an_unreachable_calendar_even_across_a_restart(room, caplog, extra, messages):
    room.file.unlink()
    with room.running():
        meeting_id = room.start()
        room.stop()
        assert room.queued(meeting_id) == []
        room.until(lambda: f"meeting {meeting_id} are held" in caplog.text)
        assert "one meeting are held" in room.calendar.problems()[-1]
    # The calendar stays away for longer than the box usually looks back.
    month = 30 * 24 * 60
    meetings.update(room.library.db, meeting_id, started_at=room.at(-month).isoformat())
    room.book(room.event("Budget", -month, -month + 60, extra))
    with room.running():
        room.until(lambda: room.info(meeting_id).hold is None)
    meeting = room.info(meeting_id)
    assert (room.queued(meeting_id), meeting.private) == (messages, bool(extra))
    assert room.calendar.booking(meeting_id).title == ("Private booking" if extra else "Budget")


def test_an_unreadable_event_holds_the_minutes_until_it_is_corrected(room):
    room.book(room.event("Budget", 0, 60).replace("DTSTART:", "DTSTART:x"))
    with room.running():
        meeting_id = room.start()
        room.stop()
        assert room.queued(meeting_id) == []
        room.until(lambda: "can’t be read" in room.info(meeting_id).hold)
    room.book(room.event("Budget", 0, 60))
    with room.running():
        assert room.until(lambda: room.queued(meeting_id)) == ["summary"]


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        ("DTSTART:20260310T090000Z\nDTEND:20260310T130000Z\nBEGIN:VALARM\nTRIGGER:soon", [10]),
        ("DTSTART;TZID=Mars/Olympus:20260310T200000\nDURATION:PT1H", [10]),
        ("DTSTART:soon\nDTEND:20260310T130000Z", [10]),
        ("DTSTART:20260310T090000Z\nDTEND:later", [10]),
        ("DTSTART;TZID=Mars/Olympus:20260310T090000\nDURATION:PT1H\nRRULE:FREQ=DAILY", [10, 12, 20]),
        (
            "DTSTART;TZID=Mars/Olympus:20260310T090000\nDURATION:PT1H\nRRULE:FREQ=DAILY;UNTIL=20260312",
            [10, 12],
        ),
        ("DTSTART:20260310T090000Z\nDURATION:PT4H\nRRULE:often", [10, 12, 20]),
        ("DTSTART:soon", [8, 10, 12, 20]),
        ("DTSTART;VALUE=TEXT:soon", [8, 10, 12, 20]),
        ("DTSTART:soon\nSTATUS:CANCELLED", []),
    ],
)
def test_an_unreadable_event_is_a_doubt_only_when_it_may_take_place(lines, days):
    def noon(day):
        return datetime(2026, 3, day, 12, tzinfo=timezone.utc)

    found = read_bookings([vcalendar(f"UID:a\n{lines}").encode()], noon(1), noon(30), timezone.utc)
    assert days == [
        day
        for day in (8, 10, 12, 20)
        if any(touches(span, noon(day), noon(day) + timedelta(hours=1)) for span in found.unreadable)
    ]


def test_the_calendar_does_not_overrule_someone_who_ends_a_private_bookings_privacy(room):
    room.book(room.event("Dismissal", 0, 60, PRIVATE))
    with room.running():
        meeting_id = room.start("Private booking")
        meetings.update(room.library.db, meeting_id, private=False)
        room.stop()
        assert room.until(lambda: room.queued(meeting_id)) == ["summary"]


def test_an_imported_meeting_is_not_held(room):
    room.file.unlink()
    with room.running():
        assert room.queued(store_meeting(room.library)) == ["summary"]


def test_a_recording_that_ends_before_its_booking_loses_it_for_good(room):
    room.book(room.event("Hiring", 4, 60, "ATTENDEE:mailto:guest@example.com"))
    db = room.library.db
    with room.running():
        meeting_id = room.start("Hiring")
        room.stop()
        assert room.info(meeting_id).title.startswith("Meeting of")
        room.until(lambda: room.queued(meeting_id))
    for status in ("queued", "processing", "failed", "ready"):
        meetings.update(db, meeting_id, status=status)
        assert bookings.attached(db, meeting_id) is None
    assert room.info(meeting_id).title.startswith("Meeting of")


def test_the_title_of_a_lost_booking_is_not_found_by_search(room):
    room.book(room.event("Hiring", 4, 60))
    with room.running():
        meeting_id = room.start("Hiring")
        room.recorder.stop()
    assert search.find(room.library.db, "Hiring", 10) == (0, [])
    assert [hit.meeting_id for hit in search.find(room.library.db, "Meeting", 10)[1]] == [meeting_id]


def test_a_meeting_stored_by_an_earlier_release_loses_a_booking_that_began_after_it(roombox):
    shutil.copytree(ROOT / "tests/fixtures/0.1.0/data", roombox.data)
    with closing(sqlite3.connect(roombox.data / "roombox.db")) as db, db:
        db.execute(
            "UPDATE bookings SET picked = 0, starts_at = '2099-01-01T09:00:00+01:00', own_title = 'Own'"
        )
        db.execute("UPDATE meetings SET title = (SELECT title FROM bookings)")
    assert "Own" in [meeting["title"] for meeting in roombox.json("list")]


def test_picking_a_booking_keeps_a_typed_title(room):
    room.book(room.event("One", 0, 60), room.event("Two", 0, 30))
    with room.running():
        keys = {each.title: each.key for each in room.until(room.calendar.upcoming)}
        meeting_id = room.start()
        for title in ("One", "Two"):
            room.calendar.attach(meeting_id, keys[title])
            assert room.info(meeting_id).title == title
        meetings.update(room.library.db, meeting_id, title="Typed by hand")
        room.calendar.attach(meeting_id, keys["One"])
        assert room.info(meeting_id).title == "Typed by hand"


@pytest.mark.parametrize(("typed", "expected"), [(None, "Budget"), ("Typed by hand", "Typed by hand")])
def test_picking_a_booking_replaces_an_imports_file_name_but_no_typed_title(room, tmp_path, typed, expected):
    (tmp_path / "call.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:02.000\nHello.\n")
    meeting_id = importing.add_files(room.library, [tmp_path / "call.vtt"], typed)
    room.book(room.event("Budget", 0, 60))
    with room.running():
        room.calendar.attach(meeting_id, room.until(room.calendar.upcoming)[0].key)
    assert room.info(meeting_id).title == expected


@pytest.mark.parametrize("command", ["serve", "reprocess"])
def test_commands_that_do_not_record_also_release_what_the_calendar_clears(room, tmp_path, command):
    room.file.unlink()
    with room.running():
        meeting_id = room.start()
        room.until(lambda: room.recorder.status().elapsed_s > 0.5)
        room.recorder.stop()
    room.book(room.event("Budget", 0, 60))
    box = Box(tmp_path, f'calendar.url = "{room.file}"')
    with subprocess.Popen(box.argv(command, *[meeting_id] * (command == "reprocess"))) as process:
        try:
            until(lambda: room.info(meeting_id).hold is None)
        finally:
            process.terminate()
    assert room.info(meeting_id).title == "Budget"


def test_record_says_what_is_held_and_a_command_decides_it(room, broker, tmp_path):
    def command(*arguments):
        done = subprocess.run(box.argv(*arguments), capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    tables = f'recorder.chime = false\nstorage.min_free_mb = 0\nmqtt.url = "{broker.url}"\n'
    box = Box(tmp_path, f'{tables}calendar.url = "{room.file}"\n{seat("seats")}')
    room.file.unlink()
    with broker.listen("roombox/room-1/summary") as heard:
        said = command("record", "--seconds", "1")
        held = said.split()[0]
        assert f"Held: {held}" in said
        assert [each["id"] for each in json.loads(command("held", "--json"))] == [held]
        assert heard.payloads("roombox/room-1/summary") == []

        assert command("held", "--publish", held) == "No minutes are held.\n"
        assert heard.next("roombox/room-1/summary")["meeting_id"] == held

        room.book(room.event("Budget", 0, 60))
        clear = json.loads(command("record", "--seconds", "1", "--json"))
        assert (clear["title"], heard.next("roombox/room-1/summary")["meeting_id"]) == ("Budget", clear["id"])


def test_a_recording_cut_off_by_a_crash_is_checked_after_it_is_recovered(room, tmp_path):
    tables = "recorder.chime = false\nstorage.min_free_mb = 0\n"
    box = Box(tmp_path, f'{tables}calendar.url = "{room.file}"\n{seat("seats")}')
    room.book(room.event("Dismissal", 0, 60))
    with box:
        meeting_id = box.send("start")["meeting_id"]
        room.until(lambda: room.info(meeting_id).title == "Dismissal" and box.send("status")["elapsed_s"] > 2)
        box.kill()
        room.book(room.event("Dismissal", 0, 60, PRIVATE))
        box.boot()
        until(lambda: box.status_of(meeting_id) == "ready")
        room.until(lambda: room.info(meeting_id).private and room.info(meeting_id).hold is None)
    assert room.info(meeting_id).title.startswith("Meeting of")
