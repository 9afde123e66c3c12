"""Commands for the room's calendar and the bridge."""

import os
import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta, tzinfo
from typing import Annotated

import typer

from appliance.cli.context import JsonFlag, print_json, printable
from appliance.errors import RoomboxError

app = typer.Typer()

MAX_SPAN_YEARS = 50
STATUS_LINE = "{room_id}  {meeting_id}  {destination:<8} {state:<9} {error}"


@app.command()
def calendar(
    context: typer.Context,
    start: Annotated[
        str | None, typer.Option("--from", metavar="TIME", help="ISO 8601 date or time; by default, now.")
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="TIME", help="By default, a week after --from.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show the room's bookings as the box sees them."""
    from appliance.integrations.calendar.source import load_bookings

    settings = context.obj.config.calendar
    if settings is None:
        raise RoomboxError("the room file names no calendar; set url under [calendar]")
    zone = settings.timezone
    first = _time("--from", start, zone) if start else datetime.now().astimezone()
    last = _time("--to", end, zone) if end else first + timedelta(days=7)
    if last < first:
        raise RoomboxError("--to is before --from")
    if last.year - first.year > MAX_SPAN_YEARS:
        raise RoomboxError(f"--from and --to may be at most {MAX_SPAN_YEARS} years apart")

    found = load_bookings(settings, first, last)
    for problem in found.problems:
        print(printable(f"roombox: {problem}"), file=sys.stderr)
    if as_json:
        print_json(
            [
                asdict(each) | {"start": each.start.isoformat(), "end": each.end.isoformat()}
                for each in found.bookings
            ]
        )
        return
    for booking in found.bookings:
        begins, ends = booking.start.astimezone(zone), booking.end.astimezone(zone)
        hours = "all day" if booking.all_day else f"{begins:%H:%M}-{ends:%H:%M}"
        notes = ["private"] * booking.private + [person.name for person in booking.attendees]
        line = f"{begins:%a %Y-%m-%d} {hours:<11}  {booking.title}"
        print(printable(f"{line}  ({', '.join(notes)})" if notes else line))
    if not found.bookings:
        print("No bookings.")


@app.command()
def bridge(
    context: typer.Context,
    status: Annotated[bool, typer.Option("--status", help="List what is not delivered, and exit.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Deliver rooms' minutes from the broker to calendars, a folder, a webhook and e-mail."""
    if status or as_json:
        from appliance.store.inbox import undelivered

        with context.obj.reading() as library:
            rows = undelivered(library.db)
        if as_json:
            print_json(rows)
            return
        for row in rows:
            print(printable(STATUS_LINE.format_map(row | {"error": row["error"] or ""})))
        if not rows:
            print("Everything is delivered.")
        return

    from appliance.integrations.bridge.service import Bridge

    library = context.obj.library
    os.umask(0o027)  # The folder's group may read the minutes. The data folder stays the user's alone.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Bridge(library) as running:
        running.stopping.wait()


def _time(option: str, text: str, zone: tzinfo | None) -> datetime:
    from appliance.system.times import parse_time

    try:
        return parse_time(text, zone).astimezone(zone)
    except RoomboxError as error:
        raise RoomboxError(f"{option}: {error}") from None
