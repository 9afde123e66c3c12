"""Events that stay in a calendar although they were cancelled, or the room declined them."""

from datetime import datetime, timezone

import pytest

from appliance.integrations.calendar.ics import read_bookings
from tests.conftest import ROOT
from tools.servers.calendars import vcalendar

MARCH = datetime(2026, 3, 1, tzinfo=timezone.utc), datetime(2026, 4, 1, tzinfo=timezone.utc)
FREE = "TRANSP:TRANSPARENT\nX-MICROSOFT-CDO-BUSYSTATUS:FREE"
HOUR = "UID:a\nDTSTART:20260302T090000Z\nDURATION:PT1H"


def invited(kind, name, answer):
    return f"\nATTENDEE;CUTYPE={kind};PARTSTAT={answer};CN={name}:mailto:{name}@example.com"


def titles(*events):
    found = read_bookings([vcalendar(*events, head="X-WR-CALNAME:Oak").encode()], *MARCH, timezone.utc)
    assert found.problems == []
    return [booking.title for booking in found.bookings]


@pytest.mark.parametrize(
    ("name", "expected"), [("outlook-canceled", []), ("room-declined", ["Holds the room"])]
)
def test_the_command_leaves_out_cancelled_and_declined_bookings(roombox, name, expected):
    roombox.room_file.write_text(f'calendar.url = "{ROOT}/tests/integrations/called_off/{name}.ics"')
    assert [each["title"] for each in roombox.json("calendar", "--from", "2027-01-11")] == expected


@pytest.mark.parametrize(
    "lines",
    [
        *(
            f"SUMMARY:{prefix}Budget\n{FREE}"
            for prefix in (
                "Cancelled: ",
                "Abgesagt: ",
                "Annulé\u00a0: ",
                "Отменено: ",
                "已取消：",
                "İptal edildi: ",
            )
        ),
        "SUMMARY;LANGUAGE=ja-JP:キャンセル済み: 予算\nTRANSP:TRANSPARENT",
        "SUMMARY:Declined: Budget\nX-MICROSOFT-CDO-BUSYSTATUS:FREE",
        "STATUS:CANCELED",
        "CLASS:PRIVATE" + invited("ROOM", "Elm", "DECLINED"),
        "SUMMARY:Budget" + invited("resource", "Elm", "declined"),
        "SUMMARY:Budget" + invited("ROOM", "Elm", "DECLINED") + invited("RESOURCE", "Projector", "ACCEPTED"),
        "SUMMARY:Budget" + invited("RESOURCE", "Oak", "DECLINED") + invited("RESOURCE", "Elm", "ACCEPTED"),
    ],
)
def test_a_called_off_event_is_no_booking(lines):
    assert titles(f"{HOUR}\n{lines}") == []


@pytest.mark.parametrize(
    "lines",
    [
        "SUMMARY:Cancelled: what we do about the fair\nX-MICROSOFT-CDO-BUSYSTATUS:BUSY",
        f"SUMMARY:Cancelled orders: a review\n{FREE}",
        f"SUMMARY:Workshop: chairs\n{FREE}",
        f"SUMMARY:Private Appointment\nCLASS:PRIVATE\n{FREE}",
        "SUMMARY:Budget" + invited("INDIVIDUAL", "Ada", "DECLINED"),
        "SUMMARY:Budget" + invited("ROOM", "Elm", "NEEDS-ACTION"),
        "SUMMARY:Budget" + invited("ROOM", "Elm", "DECLINED") + invited("ROOM", "Ash", "ACCEPTED"),
        "SUMMARY:Budget" + invited("ROOM", "Elm", "ACCEPTED") + invited("RESOURCE", "Projector", "DECLINED"),
        "SUMMARY:Budget" + invited("RESOURCE", "Oak", "ACCEPTED") + invited("ROOM", "Elm", "DECLINED"),
        "CLASS:PRIVATE" + invited("RESOURCE", "Projector", "DECLINED"),
    ],
)
def test_a_real_booking_that_looks_called_off_stays(lines):
    assert len(titles(f"{HOUR}\n{lines}")) == 1


def test_each_occurrence_of_a_series_is_called_off_by_itself():
    series = f"{HOUR}\nSUMMARY:Weekly\nRRULE:FREQ=WEEKLY;COUNT=3"
    second = "UID:a\nRECURRENCE-ID:20260309T090000Z\nDTSTART:20260309T110000Z\nDURATION:PT1H\nSUMMARY:"
    assert titles(series, f"{second}Canceled: Weekly\n{FREE}") == ["Weekly", "Weekly"]
    declined, accepted = invited("ROOM", "Oak", "DECLINED"), invited("ROOM", "Oak", "ACCEPTED")
    assert titles(series + declined, f"{second}Moved{accepted}") == ["Moved"]
