"""Recording by schedule never turns a paused or private meeting into a live or published one."""

import pytest

from appliance.integrations.calendar.schedule import Schedule
from appliance.room import Booking
from appliance.store import meetings
from tests.integrations import booked_rooms

room = booked_rooms.room


def hourly(room, *hours, private=()):
    return [
        Booking(
            key=str(n),
            uid=str(n),
            title="",
            start=room.at(60 * n),
            end=room.at(60 * n + 60),
            private=n in private,
        )
        for n in hours
    ]


def test_a_pause_outlasts_its_booking_and_the_next(room):
    booked = hourly(room, 0, 1, 2)
    with room.running():
        schedule = Schedule(room.library, room.recorder)
        first = schedule.tick(booked, room.at(0))
        room.recorder.pause()
        for minute in (59, 60, 61, 66):
            schedule.tick(booked, room.at(minute))
            assert (room.recorder.status().state, room.recorder.status().meeting_id) == ("paused", first)
        room.recorder.resume()
        schedule.tick(booked, room.at(67))
        assert room.recorder.status().meeting_id == first
        room.recorder.pause()
        room.recorder.stop()
        assert schedule.tick(booked, room.at(68)) is None
        assert schedule.tick(booked, room.at(120))


def test_a_restart_does_not_end_a_pause(room):
    booked = hourly(room, 0, 1, 2)
    with room.running():
        Schedule(room.library, room.recorder).tick(booked, room.at(0))
        room.recorder.pause()
    with room.running():
        schedule = Schedule(room.library, room.recorder)
        assert schedule.tick(booked, room.at(60)) is None
        assert "ended while paused" in schedule.problems()[0]
        room.recorder.start()
        room.recorder.stop()
        assert schedule.problems() == []
        assert schedule.tick(booked, room.at(120))


def test_the_recording_after_a_private_one_is_private_until_a_person_has_stopped_one(room):
    booked = hourly(room, 0, 1, 2)
    with room.running():
        schedule = Schedule(room.library, room.recorder)
        meetings.update(room.library.db, schedule.tick(booked, room.at(0)), private=True)
        assert room.info(schedule.tick(booked, room.at(60))).private
        room.recorder.stop()
        assert not room.info(schedule.tick(booked, room.at(120))).private


@pytest.mark.parametrize(("next_hour", "private"), [(0.5, True), (24, False)])
def test_privacy_outlasts_a_restart_but_not_the_night(room, next_hour, private):
    with room.running():
        room.start(private=True)
    with room.running():
        started = Schedule(room.library, room.recorder).tick(hourly(room, next_hour), room.at(60 * next_hour))
        assert room.info(started).private is private


def test_a_recording_scheduled_right_after_a_private_booking_waits_for_a_person(room):
    with room.running():
        meeting_id = Schedule(room.library, room.recorder).tick(hourly(room, -1, 0, private=[-1]), room.at(0))
        room.stop()
        assert room.queued(meeting_id) == []
        room.until(lambda: "calendar" not in room.info(meeting_id).hold)
    assert "private booking ended" in room.info(meeting_id).hold
    assert room.queued(meeting_id) == []
