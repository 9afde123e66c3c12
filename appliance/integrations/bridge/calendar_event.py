"""The booking's own event, over CalDAV."""

from contextlib import suppress
from typing import NamedTuple, cast
from urllib.parse import quote

from caldav.calendarobjectresource import CalendarObjectResource
from caldav.collection import Calendar, Principal
from caldav.elements import dav
from caldav.lib.error import DAVError, NotFoundError
from icalendar import Component

from appliance.config.integrations import CaldavSettings
from appliance.errors import RoomboxError
from appliance.integrations.bridge.destination import UndeliverableError
from appliance.integrations.bridge.event_text import has_marker, put_minutes, remove_minutes
from appliance.integrations.bridge.plain import minutes_text
from appliance.integrations.calendar.feed import parse_calendar
from appliance.integrations.calendar.series import values
from appliance.integrations.http import dav_client, redacted_errors, require_success
from appliance.integrations.messages import Event, Summary
from appliance.store.inbox import Outcome, PendingDelivery

GONE = "the booking is cancelled, or no longer in the room's calendar"


class OccurrenceText(NamedTuple):
    recurrence_id: str
    text: str


class StoredEvent(NamedTuple):
    url: str
    etag: str | None
    event: Component


class CalendarEvent:
    def __init__(self, settings: CaldavSettings) -> None:
        self._settings = settings
        self._client = dav_client(settings)

    def deliver(self, message: Summary | Event, delivery: PendingDelivery) -> Outcome:
        name = self._settings.calendars.get(message.room_id, message.room_id)
        calendar = self._client.calendar(url=self._settings.parts.geturl().replace("{room}", name))
        label = f"{message.room_id}/{message.meeting_id}"
        # Earlier bookings lose the minutes before the present one gets them.
        changes: dict[str, OccurrenceText | None] = {each.uid: None for each in delivery.occurrences}
        if isinstance(message, Summary) and (booking := message.booking):
            changes[booking.uid] = OccurrenceText(booking.recurrence_id or "", minutes_text(message.minutes))
        with redacted_errors(self._settings):
            order = sorted(changes, key=lambda uid: changes[uid] is not None)
            marker_remains = [self._rewrite(calendar, uid, label, changes[uid]) for uid in order]
        if isinstance(message, Summary):
            return Outcome("delivered" if message.booking else "skipped")
        if any(marker_remains):
            return Outcome("remains", "someone has edited the minutes in the event, so they are left there")
        return Outcome("removed" if delivery.had_minutes else "skipped")

    def _rewrite(self, calendar: Calendar, uid: str, label: str, minutes: OccurrenceText | None) -> bool:
        """Write the minutes into one occurrence and remove them from the rest. True if a marker remains."""
        found = self._find(calendar, uid)
        if found is None:
            if minutes:
                raise UndeliverableError(GONE)
            return False
        url, etag, event = found
        if any(each.errors for each in event.walk()):
            raise UndeliverableError("the event is malformed, and saving it could damage it")
        before = event.to_ical()
        remove_minutes(event, label, keep=minutes.recurrence_id if minutes else None)
        placed = not minutes or put_minutes(event, minutes.recurrence_id, label, minutes.text)
        if event.to_ical() != before:
            if not self._settings.notify_attendees and self._would_notify(calendar, event):
                raise UndeliverableError(
                    "the server would mail the attendees about the change, as this calendar's owner "
                    "organises the event; bridge.caldav.notify_attendees allows that"
                )
            # If someone saves the event meanwhile, this fails, and the next try starts from their version.
            headers = {"Content-Type": "text/calendar; charset=utf-8", "Schedule-Reply": "F"}
            if etag:
                headers["If-Match"] = etag
            require_success(self._settings, self._client.put(url, event.to_ical().decode(), headers).status)
        if not placed:
            raise UndeliverableError(GONE)
        return has_marker(event, label)

    def _find(self, calendar: Calendar, uid: str) -> StoredEvent | None:
        # Most clients name an event after its UID, and a search has some servers read the whole calendar.
        with suppress(DAVError, RoomboxError):
            guess = self._get(f"{str(calendar.url).rstrip('/')}/{quote(uid, safe='@')}.ics")
            if {str(each.get("UID")) for each in guess.event.walk("VEVENT")} == {uid}:
                return guess
        try:
            return self._get(str(cast(CalendarObjectResource, calendar.get_event_by_uid(uid)).url))
        except NotFoundError:
            calendar.get_property(dav.ResourceType())  # Raises if the whole calendar is missing.
            return None

    def _get(self, url: str) -> StoredEvent:
        answer = self._client.request(url, headers={"Accept": "text/calendar"})
        require_success(self._settings, answer.status)
        return StoredEvent(url, answer.headers.get("ETag"), parse_calendar(answer.raw.encode()))

    def _would_notify(self, calendar: Calendar, event: Component) -> bool:
        """Whether saving would mail the attendees, as a server does for the organiser's copy (RFC 6638).

        Setting SCHEDULE-AGENT=CLIENT doesn't prevent it: the server would send cancellations instead.
        """
        parts = event.walk("VEVENT")
        organisers = {str(person).lower() for part in parts for person in values(part, "ORGANIZER")}
        invited = {
            str(person).lower()
            for part in parts
            for person in values(part, "ATTENDEE")
            if person.params.get("SCHEDULE-AGENT", "SERVER").upper() == "SERVER"
        }
        if not organisers or not invited - organisers:
            return False
        features = self._client.options(str(calendar.url))
        require_success(self._settings, features.status)
        if "calendar-auto-schedule" not in features.headers.get("DAV", ""):
            return False
        owner = calendar.get_property(dav.Owner())
        if not owner:
            return True
        try:
            addresses = cast(list[str], Principal(self._client, url=str(owner)).calendar_user_address_set())
        except NotFoundError:
            return True
        return not addresses or any(address.lower() in organisers for address in addresses if address)
