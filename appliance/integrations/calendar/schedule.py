"""Recording by schedule."""

import logging
from datetime import datetime, timedelta

from appliance.errors import NoSuchMeetingError, RoomboxError
from appliance.integrations.calendar.matching import clear_match
from appliance.room import Booking, Room
from appliance.store import holds, meetings, scheduling
from appliance.store.library import Library

log = logging.getLogger(__name__)

# How long people are assumed to stay on after their booking's end.
STAYING_ON = timedelta(minutes=5)
# A recording that starts this soon after a private one, which no person stopped, is private too.
PRIVACY_LASTS = timedelta(hours=1)
AFTER_PRIVATE = (
    "This recording began by schedule just as a private booking ended, so it may include private talk."
)
STILL_PAUSED = (
    "Nothing is recorded by schedule, because the last recording ended while paused. "
    "Starting one by hand turns it on again."
)


class Schedule:
    """Starts a recording when a booking begins, once. It stops only recordings that it started, and no paused one."""

    def __init__(self, library: Library, room: Room) -> None:
        self._library, self._room = library, room
        self._running: tuple[str, Booking] | None = None

    def tick(self, bookings: list[Booking], now: datetime) -> str | None:
        """Returns the id of the meeting that it started, if it did."""
        current = [booking for booking in bookings if booking.start <= now < booking.end]
        self._stop_if_over(current, now)
        due = clear_match(current, now)
        if due is None or any(booking.private for booking in current) or self._running:
            return None
        db, status = self._library.db, self._room.status()
        if status.state == "idle" and not status.can_record:
            return None
        # A booking during a manual recording counts as handled, so no recording restarts after their Stop.
        if not scheduling.handle_once(db, due) or status.state != "idle" or self._left_paused():
            return None
        private = self._left_private(now)
        try:
            meeting_id = self._room.start(private=private)
        except RoomboxError as error:
            log.warning("could not record the booking of %s: %s", f"{due.start:%H:%M}", error)
            return None
        self._running = meeting_id, due
        if not private and any(each.private and each.end <= now < each.end + STAYING_ON for each in bookings):
            holds.begin_with_question(db, meeting_id, AFTER_PRIVATE)
        return meeting_id

    def problems(self) -> list[str]:
        return [STILL_PAUSED] if self._room.status().state == "idle" and self._left_paused() else []

    def _left_paused(self) -> bool:
        last = scheduling.unstopped(self._library.db)
        return last is not None and last.paused

    def _left_private(self, now: datetime) -> bool:
        """Whether the people of a private recording may still be talking, as none of them stopped it."""
        last = scheduling.unstopped(self._library.db)
        if last is None:
            return False
        try:
            meeting = meetings.info(self._library.db, last.meeting_id)
        except NoSuchMeetingError:
            return False
        return meeting.private and now < (holds.end_of(meeting) or now) + PRIVACY_LASTS

    def _stop_if_over(self, current: list[Booking], now: datetime) -> None:
        if self._running is None:
            return
        meeting_id, booking = self._running
        status = self._room.status()
        if status.state != "idle" and status.meeting_id == meeting_id:
            booking = next((each for each in current if each.key == booking.key), booking)  # If extended.
            self._running = meeting_id, booking
            others = [each for each in current if each.key != booking.key and not each.all_day]
            displaced = any(each.private or now >= booking.end for each in others)
            if not displaced and now < booking.end + STAYING_ON:
                return
            if status.state == "recording":  # A paused recording is left to the people, for good.
                self._room.stop()
                scheduling.set_unstopped(self._library.db, scheduling.Unstopped(meeting_id, paused=False))
        self._running = None
