"""Signing in, and the home page in Chromium, with the real recorder and calendar behind it."""

from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from playwright.sync_api import expect

from appliance.capture.recorder import Recorder
from appliance.integrations.calendar.fetched import FetchedCalendar
from appliance.jobs.importing import add_files
from appliance.store import access, meetings
from appliance.web.server import WebServer
from tests.samples import store_meeting
from tests.web.scenes import PASSWORD, BusyRoom
from tools.servers import until
from tools.servers.calendars import vcalendar
from tools.virtual.sound import SoundCard, alsa_environment


def sign_in(page, password=PASSWORD):
    page.get_by_label("Administrator’s password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def event(title, minutes_from_now):
    start = datetime.now(timezone.utc) + timedelta(minutes=minutes_from_now)
    return f"UID:{title}\nSUMMARY:{title}\nDTSTART:{start:%Y%m%dT%H%M%SZ}\nDURATION:PT1H\n"


@pytest.fixture
def microphone(tmp_path, monkeypatch):
    for name, value in alsa_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    with SoundCard(tmp_path, "seats", np.random.default_rng(0).normal(0, 0.1, (48_000, 1))):
        yield "seats"


def test_a_display_starts_pauses_and_stops_a_recording_and_picks_its_booking(
    page, serve, open_library, microphone, tmp_path
):
    (tmp_path / "room.ics").write_text(vcalendar(event("Design", 0), event("Hiring", 1), event("Later", 180)))
    library = open_library(
        seats=[{"microphone": {"device": microphone}}],
        recorder={"chime": False},
        storage={"min_free_mb": 0},
        calendar={"url": str(tmp_path / "room.ics")},
    )
    store_meeting(library, title="Yesterday's secret")
    access.set_password(library.db, PASSWORD)
    state = page.locator(".state h2")
    with Recorder(library) as recorder, FetchedCalendar(library, recorder) as calendar:
        recorder.calendar = calendar
        page.goto(serve(library, recorder, calendar))
        page.get_by_label("Make this browser the room’s display").check()
        sign_in(page)
        expect(state).to_have_text("Not recording")
        page.get_by_label("Title").fill("Typed while the page refreshes")
        expect(page.locator(".calendar")).to_contain_text("Later")

        page.get_by_role("button", name="Start recording").click()
        expect(state).to_have_text("Recording")
        expect(page.locator(".state")).to_contain_text("Typed while the page refreshes")
        until(lambda: float(page.locator(".sensors progress").get_attribute("value")) > 0.1)
        meeting_id = recorder.status().meeting_id

        page.locator(".calendar p", has_text="Hiring").get_by_role("button", name="This one").click()
        expect(page.get_by_role("button", name="Not this booking")).to_be_visible()
        assert calendar.booking(meeting_id).title == "Hiring"
        page.get_by_role("button", name="Not this booking").click()
        expect(page.get_by_text("Which booking is this?")).to_be_visible()
        page.get_by_role("button", name="Keep private").click()
        expect(page.get_by_role("button", name="Private: no minutes")).to_be_visible()

        page.get_by_role("button", name="Pause").click()
        expect(state).to_have_text("Paused")
        assert recorder.status().state == "paused"
        page.get_by_role("button", name="Resume").click()
        expect(state).to_have_text("Recording")
        page.get_by_role("button", name="Stop").click()
        expect(state).to_have_text("Not recording")
        expect(page.get_by_text("Waiting to be processed")).to_be_visible()

    recorded = meetings.info(library.db, meeting_id)
    assert (recorded.status, recorded.private) == ("queued", True)
    assert "secret" not in page.content()
    assert "Typed while" not in page.content()


def test_a_page_that_loses_the_box_stops_claiming_a_state(page, library):
    room = BusyRoom(library)
    with WebServer(library, room, room, add_files) as server:
        page.goto(server.url)
        expect(page.locator(".sensors .broken")).to_contain_text("Sends nothing")
    expect(page.get_by_text("No connection to the box")).to_be_visible()
    expect(page.locator(".state")).to_be_hidden()


def test_signing_in_leads_on_to_the_moment_and_a_link_opens_one_meeting(new_page, url, library):
    meeting_id, other = store_meeting(library), store_meeting(library)
    access.set_password(library.db, PASSWORD)
    admin, guest = new_page(), new_page()
    admin.goto(f"{url}/meetings/{meeting_id}#t=8")
    sign_in(admin, "a guess")
    expect(admin.get_by_role("alert")).to_have_text("That is not the password")
    sign_in(admin)
    expect(admin.locator(".line.current")).to_contain_text("cases arrive")

    admin.get_by_role("button", name="Share").click()
    admin.get_by_role("button", name="Make a link").click()
    expect(admin.locator(".new-link")).to_be_visible()
    guest.goto(admin.locator(".new-link input").input_value() + "#t=12")
    expect(guest.locator(".line.current")).to_contain_text("Okay.")
    assert guest.url == f"{url}/meetings/{meeting_id}#t=12"
    expect(guest.locator("#tools, [data-opens=share], [data-api]")).to_have_count(0)
    assert guest.goto(f"{url}/meetings/{other}").status == 403

    admin.goto(f"{url}/access")
    expect(admin.locator("table")).to_contain_text("link 2")
    admin.get_by_role("button", name="Withdraw").click()
    expect(admin.get_by_text("None. Share a meeting")).to_be_visible()
    guest.goto(f"{url}/meetings/{meeting_id}")
    expect(guest.get_by_label("Administrator’s password")).to_be_visible()

    admin.get_by_role("button", name="Sign out").click()
    expect(admin.get_by_label("Administrator’s password")).to_be_visible()
    assert not access.grants(library.db, "admin")
