"""Fetching the room's calendar from a file, an ICS address or a CalDAV collection."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from urllib.request import url2pathname

from appliance.config.integrations import CalendarSettings
from appliance.errors import InputError, RoomboxError
from appliance.integrations.calendar.ics import Bookings, read_bookings

MAX_CALENDAR_BYTES = 20_000_000
CHUNK_BYTES = 1 << 16


def load_bookings(settings: CalendarSettings, start: datetime, end: datetime) -> Bookings:
    return interpret(settings, fetch(settings, start, end), start, end)


def fetch(settings: CalendarSettings, start: datetime, end: datetime) -> list[bytes]:
    """iCalendar documents that hold at least the events of the span."""
    if path := _file(settings):
        try:
            with path.open("rb") as file:
                return _bounded(settings, [file.read(MAX_CALENDAR_BYTES + 1)])
        except OSError as error:
            raise InputError(path, error.strerror or str(error)) from None

    import niquests

    from appliance.integrations.http import dav_client, redacted_errors, request_options, require_success

    with redacted_errors(settings):
        if settings.protocol == "caldav":
            with dav_client(settings) as client:
                calendar = client.calendar(url=client.url)
                try:
                    events = calendar.search(
                        start=start, end=end, event=True, expand=False, post_filter=False
                    )
                except (TypeError, ValueError, SyntaxError):  # The library raises these for HTML.
                    raise RoomboxError(f"{settings.host} gave no CalDAV answer") from None
                return _bounded(settings, (event.data.encode() for event in events))
        parts = settings.parts
        url = parts._replace(scheme=parts.scheme.replace("webcal", "https")).geturl()
        with niquests.Session() as session:
            response = session.get(url, stream=True, **request_options(settings))
            require_success(settings, response.status_code)
            return [b"".join(_bounded(settings, response.iter_content(CHUNK_BYTES)))]


def interpret(settings: CalendarSettings, documents: list[bytes], start: datetime, end: datetime) -> Bookings:
    try:
        return read_bookings(documents, start, end, settings.timezone)
    except RoomboxError as error:
        raise RoomboxError(f"{_name(settings)}: {error}") from None


def _file(settings: CalendarSettings) -> Path | None:
    if settings.parts.scheme == "file":
        return Path(url2pathname(settings.parts.path))
    return None if settings.parts.scheme else Path(settings.url).expanduser()


def _name(settings: CalendarSettings) -> str:
    return str(_file(settings) or settings.host)


def _bounded(settings: CalendarSettings, chunks: Iterable[bytes]) -> list[bytes]:
    taken, size = [], 0
    for chunk in chunks:
        taken.append(chunk)
        size += len(chunk)
        if size > MAX_CALENDAR_BYTES:
            raise RoomboxError(f"{_name(settings)}: larger than {MAX_CALENDAR_BYTES // 10**6} MB")
    return taken
