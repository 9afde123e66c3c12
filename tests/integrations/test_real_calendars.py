"""Calendars from real products. The expected bookings were worked out from each file's text by a model."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from appliance.config.integrations import CalendarSettings
from appliance.integrations.calendar.source import load_bookings

DAY = 24 * 60
BERLIN = ZoneInfo("Europe/Berlin")


def on(title, year, days, time, minutes):
    """`days` is "MM-DD MM-DD ..."."""
    starts = [datetime.fromisoformat(f"{year}-{day}T{time}") for day in days.split()]
    return [(start, start + timedelta(minutes=minutes), title) for start in starts]


# (file, "from to"): bookings. A span of None holds the whole calendar.
EXPECTED = {
    ("icalendar_issue_165_missing_event", None): on(
        "Sprint 25 Daily Standup",
        2015,
        "07-03 07-06 07-07 07-08 07-09 07-10 07-13 07-14 07-15 07-16 07-17 07-20 07-21 07-22",
        "10:00+02:00",
        30,
    ),
    ("icalendar_issue_836_do_not_quote_tzid", None): on(
        "Anonymous Test Event for TZID", 2024, "10-28", "17:00-04:00", 60
    ),
    ("icalendar_timezone_same_start", None): on("Test 4", 2017, "02-24", "12:00-08:00", 30),
    ("icalendar_timezone_same_start_and_offset", None): on(
        "this is an event", 2017, "02-24", "12:00+09:00", 30
    ),
    ("icalendar_x_location", "2016-10-01 2016-11-03"): [
        *on("Daily Sync", 2016, "10-28", "14:00+02:00", 30),
        *on("Daily Sync", 2016, "10-31 11-01 11-02", "14:00+01:00", 30),
    ],
    ("nodeical_Office-2012-owa", "2020-10-01 2020-11-08"): [
        *on("TEST Syd", 2020, "10-28", "13:30+11:00", 90),
        *on("TEST", 2020, "10-28", "13:30-04:00", 90),
        *on("TEST 3", 2020, "11-02", "13:30-05:00", 90),
        *on("TEST2", 2020, "11-02 11-05 11-06", "13:30-05:00", 90),
    ],
    ("nodeical_Office-2012-owa", "2021-08-23 2022-01-01"): on(
        "TEST2", 2021, "08-26 08-27", "13:30-04:00", 90
    ),
    ("nodeical_biweekly-exdate-until", "2017-06-21 2017-08-20"): [
        *on("Example of comma-separated exdates", 2017, "06-22 07-03 07-31", "09:00-05:00", 600),
        *on("Example of exdate with bad times", 2017, "08-14 08-15", "14:00+00:00", 600),
    ],
    ("nodeical_exchange_whole_day_moved_recurrence", "2026-02-01 2026-03-05"): on(
        "Exchange Recurring Test", 2026, "02-19 02-24 02-27 03-03", "00:00+01:00", DAY
    ),
    ("nodeical_exchange_whole_day_moved_recurrence", "2026-08-12 2027-01-01"): on(
        "Exchange Recurring Test", 2026, "08-13 08-18", "00:00+02:00", DAY
    ),
    ("nodeical_google-calendar-kiev-tz", None): [
        *on("repeated", 2016, "08-25 08-27 08-28", "14:00+03:00", 60),
        *on("bla bla", 2016, "08-26", "14:00+03:00", 60),
    ],
    ("nodeical_google-recurrence-order", None): [
        *on("TEST RECURR 3", 2026, "02-10 02-12", "10:00-07:00", 30),
        *on("TEST RECURR 3 - MODIFIED", 2026, "02-11", "10:30-07:00", 30),
    ],
    ("nodeical_ms_timezones", "2020-09-01 2020-09-16"): [
        *on(
            "Not the actual summary either",
            2020,
            "09-01 09-04 09-06 09-08 09-10 09-11 09-13 09-15",
            "12:00-07:00",
            30,
        ),
        *on("test", 2020, "09-10", "09:00+02:00", 30),
        *on("Not the actual summary 1", 2020, "09-15", "08:30-07:00", 60),
    ],
    ("nodeical_sabredav-school-holidays", None): on(
        "Sommerferien Sachsen", 2018, "07-02", "00:00+02:00", 40 * DAY
    ),
    ("nodeical_tentative-apple-calendar", None): [
        *on("Tentative", 2022, "07-04", "23:00+00:00", 50),
        *on("Confirmed", 2022, "07-05", "09:00-07:00", 60),
        *on("No Status", 2022, "07-07", "09:00-07:00", 60),
    ],
    # Its two EXDATEs have the series' time of day in another zone. They are taken to mean those days.
    ("nodeical_windows-quoted-tz-rrule", None): on(
        "Treasure Hunting", 2015, "07-06 07-07 07-09 07-11 07-12 07-13 07-14 07-15", "12:00-04:00", 240
    ),
    ("recurring_each_week_but_two_deleted", None): [
        *on("test6", 2019, "03-04 03-18", "00:30+01:00", 30),
        *on("test6", 2019, "04-01 04-08 04-15 04-22", "00:30+02:00", 30),
    ],
    ("recurring_issue_27_t1", None): on("Reoccur", 2020, "04-26 04-28", "14:00+02:00", 30),
    ("recurring_issue_48_dst", "2020-10-30 2020-11-14"): [
        *on("Event#1", 2020, "11-13", "08:15-06:00", 15),
        *on("Event#2", 2020, "10-30", "10:15-05:00", 15),
        *on("Event#2", 2020, "11-02 11-03 11-05 11-06 11-09 11-10 11-13", "10:15-06:00", 15),
        *on("Event#3", 2020, "11-03 11-05 11-09 11-10 11-13", "12:30-06:00", 15),
        *on("Event#4", 2020, "10-30", "14:15-05:00", 15),
        *on("Event#4", 2020, "11-03 11-10 11-13", "14:15-06:00", 15),
    ],
    ("recurring_recurring_events_moved", None): [
        *on("New Event", 2019, "03-07 03-10", "02:00+01:00", 60),
        *on("New Event", 2019, "03-08", "01:00+01:00", 60),
        *on("New Event", 2019, "03-09", "03:00+01:00", 60),
        *on("test7", 2019, "03-18 03-20", "04:00+01:00", 60),
        *on("test7 - edited", 2019, "03-19", "04:00+01:00", 60),
    ],
    ("recurring_three_events_one_edited", None): [
        *on("test7", 2019, "03-18 03-20", "04:00+01:00", 60),
        *on("test7 - edited", 2019, "03-19", "04:00+01:00", 60),
    ],
}
BROKEN = {
    "nodeical_ms_timezones": ["Log Yesterday's Jira time"],
}


def test_every_file_has_an_expectation(shared_data):
    assert {file.stem for file in (shared_data / "calendar").iterdir()} == {name for name, _ in EXPECTED}


@pytest.mark.parametrize(("name", "span"), EXPECTED)
def test_bookings(shared_data, name, span):
    settings = CalendarSettings(url=str(shared_data / "calendar" / f"{name}.ics"), timezone=BERLIN)
    days = (span or "2015-01-01 2030-01-01").split()
    found = load_bookings(settings, *(datetime.fromisoformat(day).replace(tzinfo=BERLIN) for day in days))
    assert [(each.start, each.end, each.title) for each in found.bookings] == sorted(EXPECTED[name, span])
    assert len({each.key for each in found.bookings}) == len(found.bookings)
    assert [problem.split('"')[1] for problem in found.problems] == BROKEN.get(name, [])
