"""Dates and times as people and programs give them."""

from datetime import datetime, tzinfo

from dateutil.parser import isoparse

from appliance.errors import RoomboxError

YEARS = range(1900, 3000)


def parse_time(text: str, zone: tzinfo | None = None) -> datetime:
    """An ISO 8601 date or time. Without an offset it is in `zone`, or else in the box's own."""
    try:
        moment = isoparse(text.strip())
    except (ValueError, OverflowError):
        raise RoomboxError(f"{text!r} is not a time like 2026-03-02 or 2026-03-02T09:00+01:00") from None
    if moment.year not in YEARS:
        raise RoomboxError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    if moment.tzinfo:
        return moment
    return moment.replace(tzinfo=zone) if zone else moment.astimezone()
