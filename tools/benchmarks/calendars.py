"""Time `roombox calendar` on invented feeds, from a new room's to one with ten years of history."""

from datetime import date, timedelta

from tools.benchmarks.rooms import scratch
from tools.benchmarks.timing import heading, roombox, time_command
from tools.servers.calendars import vcalendar

TODAY = date(2026, 3, 2)
A_DAY = 4


def feed(count: int) -> str:
    """Bookings up to next month, each with five attendees. One in fifty repeats weekly for ever."""
    events = []
    for n in range(count):
        day = TODAY + timedelta(days=min(30, count // A_DAY // 2) - n // A_DAY)
        lines = [
            f"UID:{n}@example.com",
            f"SUMMARY:Meeting {n}",
            f"DESCRIPTION:{'An agenda. ' * 20}",
            f"DTSTART;TZID=Europe/Berlin:{day:%Y%m%d}T{10 + n % A_DAY}0000",
            f"DTEND;TZID=Europe/Berlin:{day:%Y%m%d}T{11 + n % A_DAY}0000",
            *(f"ATTENDEE;CN=Guest {k};PARTSTAT=ACCEPTED:mailto:guest{k}@example.com" for k in range(5)),
            "" if n % 50 else "RRULE:FREQ=WEEKLY",
        ]
        events.append("\n".join(lines))
    return vcalendar(*events)


def calendars() -> None:
    heading("Calendar: one week's bookings")
    with scratch() as folder:
        calendar, room_file = folder / "room.ics", folder / "room.toml"
        room_file.write_text(f'[calendar]\nurl = "{calendar}"\n')
        command = roombox(folder / "data", "--config", room_file, "calendar", "--from", str(TODAY))
        for count in (20, 1500, 15_000):
            calendar.write_text(feed(count))
            time_command(f"{count} events, {calendar.stat().st_size / 1e6:.1f} MB", command, 1)
