"""Parsing a feed one event at a time, so that a broken event harms no other and old events are skipped."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

import icalendar
from icalendar import Component

from appliance.errors import RoomboxError
from appliance.system.text import one_line

_FOLD = re.compile(rb"\n[ \t]")
_EVENT = re.compile(rb"\nBEGIN:VEVENT\b", re.IGNORECASE)
_EVENT_END = re.compile(rb"\nEND:VEVENT[^\n]*", re.IGNORECASE)
_ALARM = re.compile(rb"\nBEGIN:VALARM.*?\nEND:VALARM[^\n]*", re.DOTALL)
_DAY = re.compile(rb"\n(?:DTSTART|DTEND|RECURRENCE-ID)[^\n]*:(\d{8})")
_REACHES_FURTHER = re.compile(rb"\n(?:RRULE|RDATE|DURATION)|;RANGE=", re.IGNORECASE)
_RULE = re.compile(rb"\nRRULE:[^\n]*")
_NAME_AND_TIME = re.compile(rb"\n(UID|SUMMARY|CLASS|STATUS|DTSTART|DTEND|DURATION|RRULE|RDATE)[;:][^\n]*")
# Longer than any time zone's offset from UTC.
MARGIN = timedelta(days=2)


def parse_calendar(data: bytes) -> Component:
    try:
        return icalendar.Calendar.from_ical(data, multiple=True)[0]
    except Exception as error:  # The parser lets errors of many types escape.
        if b"BEGIN:VCALENDAR" in data[:1000].upper() and not isinstance(error, IndexError):
            raise RoomboxError(f"not valid iCalendar: {one_line(str(error))[:200]}") from None
        raise RoomboxError("not a whole iCalendar file in UTF-8, from BEGIN: to END:VCALENDAR") from None


def parse_feed(data: bytes, start: datetime, end: datetime) -> tuple[Component, Iterator[Component]]:
    """The calendar without its events, and the events that may touch the span. A broken one has `errors`."""
    # Unfolded as bytes, because some writers fold in the middle of a character.
    lines = _FOLD.sub(b"", b"\n".join(data.splitlines())).split(b"\n")
    head, *pieces = _EVENT.split(b"\n".join(line.rstrip() for line in lines))
    bodies, frame = [], [head]
    for piece in pieces:
        body, *rest = _EVENT_END.split(piece, maxsplit=1)
        bodies.append(body)
        frame += rest
    calendar = parse_calendar(b"".join(frame))  # First, as it defines the time zones.
    first, last = (f"{day:%Y%m%d}".zfill(8).encode() for day in (start - MARGIN, end + MARGIN))
    return calendar, (_event(body) for body in bodies if _may_touch(body, first, last))


def _may_touch(body: bytes, first: bytes, last: bytes) -> bool:
    days = _DAY.findall(body)
    return not days or bool(_REACHES_FURTHER.search(body)) or (max(days) >= first and min(days) <= last)


def _event(body: bytes) -> Component:
    body = _RULE.sub(lambda rule: rule[0].replace(b" ", b""), body)  # Exchange writes "BYDAY=MO, TU".
    try:
        return _parse_event(_ALARM.sub(b"", body))
    except Exception as error:
        return _readable_part(body, error)


def _readable_part(body: bytes, error: Exception) -> Component:
    """An event with those name and time properties of a broken event that can still be parsed."""
    event = icalendar.Event()
    event.errors.append((None, str(error)))
    for line in _NAME_AND_TIME.finditer(body):
        try:
            parsed = _parse_event(line[0])
        except Exception as fault:
            event.errors.append((line[1].decode(), str(fault)))
        else:
            event.update(parsed)
            event.errors += parsed.errors
    return event


def _parse_event(body: bytes) -> Component:
    return icalendar.Event.from_ical(b"BEGIN:VEVENT" + body + b"\nEND:VEVENT\n")
