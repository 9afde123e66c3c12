"""The live room: its state, its controls, and the booking of the meeting in progress."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Conflict

from appliance.room import Booking, Room, RoomStatus
from appliance.store import meetings, revisions, stops
from appliance.web.bodies import Body, OptionalName, body
from appliance.web.site import site
from appliance.web.visitors import also_for, audit

routes = Blueprint("room", __name__)


class Start(Body):
    title: OptionalName | None = None
    private: bool = False


class Command(Body):
    meeting_id: str | None = None
    """The meeting that the sender means, so that a late command doesn't reach the next one."""


class Privacy(Command):
    private: bool


class BookingChoice(Body):
    key: str | None
    replaces: str | None = None
    """The booking that the sender saw attached, so that a late choice doesn't detach another."""


class RoomBookingChoice(BookingChoice, Command):
    pass


def room_state() -> dict[str, Any]:
    """All that the room's display may know: of a past meeting, only that it just stopped or is processed."""
    db, calendar = site.library.db, site.calendar
    status = site.room.status() if site.room else RoomStatus()
    current = meetings.info(db, status.meeting_id) if status.meeting_id and status.state != "idle" else None
    booking = calendar.booking(current.id) if calendar and current else None
    return {
        **vars(replace(status, meeting_id=current.id if current else None)),
        "title": current and current.title,
        "private": current is not None and current.private,
        "stopped": stops.recent(db),
        "booking": _public(booking) if booking else None,
        "candidates": [_public(each) for each in calendar.candidates(current.id)]
        if calendar and current
        else [],
        "upcoming": [_public(each) for each in calendar.upcoming() if not booking or each.key != booking.key]
        if calendar
        else [],
        "calendar_problems": calendar.problems() if calendar else [],
        "processing": [
            {"status": each.status, "step": each.step, "progress": each.progress}
            for each in meetings.unfinished(db)
        ],
    }


def attach_booking(meeting_id: str, shape: type[BookingChoice] = BookingChoice) -> None:
    """Give a meeting the booking that the request names, or none."""
    asked = body(shape)
    if site.calendar is None:
        raise Conflict("this room has no calendar")
    with site.library.writing():
        attached = site.calendar.booking(meeting_id)
        if "replaces" in asked.model_fields_set and asked.replaces != (attached.key if attached else None):
            raise Conflict("the meeting's booking has been changed meanwhile")
        site.calendar.attach(meeting_id, asked.key)
    audit("change booking", meeting_id)


@routes.get("/parts/room")
@also_for("display")
def room_part() -> str:
    return render_template("parts/room.html", room=room_state())


@routes.get("/api/room")
@also_for("display")
def state() -> ResponseReturnValue:
    return room_state()


@routes.post("/api/room/start")
@also_for("display")
def start() -> ResponseReturnValue:
    asked = body(Start)
    audit("start recording", _recorder().start(asked.title or None, private=asked.private))
    return room_state()


@routes.post("/api/room/<any(pause, resume, stop):command>")
@also_for("display")
def control(command: str) -> ResponseReturnValue:
    meant = body(Command).meeting_id
    meeting_id = _in_progress(meant) if meant else _recorder().status().meeting_id
    getattr(_recorder(), command)()
    audit(f"{command} recording", meeting_id)
    return room_state()


@routes.patch("/api/room/meeting")
@also_for("display")
def keep_private() -> ResponseReturnValue:
    db, asked = site.library.db, body(Privacy)
    meeting_id = (_may_keep_private if asked.private else _in_progress)(asked.meeting_id)
    if meetings.info(db, meeting_id).private != asked.private:
        with revisions.revising(site.library, meeting_id):
            if not asked.private and meetings.info(db, meeting_id).status != "recording":
                raise Conflict("that recording has stopped")
            meetings.update(db, meeting_id, private=asked.private)
        audit("keep private" if asked.private else "end privacy", meeting_id)
    return room_state()


@routes.put("/api/room/booking")
@also_for("display")
def choose_booking() -> ResponseReturnValue:
    attach_booking(_in_progress(body(RoomBookingChoice).meeting_id), RoomBookingChoice)
    return room_state()


def _recorder() -> Room:
    if site.room is None:
        raise Conflict("`roombox serve` doesn't record; start the box with `roombox run`")
    return site.room


def _in_progress(meant: str | None) -> str:
    status = _recorder().status()
    if status.state == "idle" or status.meeting_id is None:
        raise Conflict("nothing is being recorded")
    if meant not in (None, status.meeting_id):
        raise Conflict("that recording has stopped, and another has begun")
    return status.meeting_id


def _may_keep_private(meant: str | None) -> str:
    """The meeting being recorded, or one that has just stopped. Unless one is meant, the newest."""
    allowed = [stop.meeting_id for stop in stops.recent(site.library.db)]
    if current := _recorder().status().meeting_id:
        allowed.append(current)
    if not allowed or meant not in (None, *allowed):
        raise Conflict("it is too late to keep that recording private from the room; ask the administrator")
    return meant or allowed[-1]


def _public(booking: Booking) -> dict[str, Any]:
    """Without the attendees: anyone in the room can read the display."""
    return {name: getattr(booking, name) for name in ("key", "title", "start", "end", "all_day")}
