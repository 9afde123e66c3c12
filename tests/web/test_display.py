"""The room's display stays a display, and says only what is known. In Chromium."""

from dataclasses import replace
from datetime import timedelta

from playwright.sync_api import expect

from appliance.capture.recorder import Recorder
from appliance.room import SensorHealth
from appliance.store import access
from tests.samples import store_meeting
from tests.web.scenes import PASSWORD, BookedRoom, open_display
from tests.web.test_room import sign_in

WEEK = timedelta(days=7)


def cookie(page):
    return page.context.cookies()[0]["value"]


def test_a_mistyped_password_keeps_the_display_s_tick(page, url, library):
    access.set_password(library.db, PASSWORD)
    page.goto(url)
    page.get_by_label("Make this browser the room’s display").check()
    sign_in(page, "a slip")
    expect(page.get_by_role("alert")).to_have_text("That is not the password")
    sign_in(page)
    page.wait_for_url(f"{url}/")
    assert [len(access.grants(library.db, role)) for role in ("admin", "display")] == [0, 1]


def test_a_meeting_s_link_is_refused_on_a_display_and_not_kept(page, url, library, http):
    meeting_id = store_meeting(library)
    link, _ = access.issue(library.db, "guest", WEEK, meeting_id)
    token = open_display(page, url, library)
    assert page.goto(f"{url}/link/{link}").status == 403
    expect(page.locator("main")).to_contain_text("Use your own phone or computer")
    assert link not in page.url
    assert "Launch planning" not in page.content()
    assert cookie(page) == token
    page.get_by_role("link", name="Back to the room").click()
    expect(page.locator(".state h2")).to_have_text("Not recording")
    assert "Launch planning" in http.get(f"{url}/link/{link}").text


def test_a_display_loses_a_link_or_a_sign_in_that_it_already_holds(page, url, library):
    meeting_id = store_meeting(library)
    token = open_display(page, url, library)
    page.goto(f"{url}/login")  # A page that doesn't refresh itself.
    for role, shared in (("guest", meeting_id), ("admin", None)):
        other, _ = access.issue(library.db, role, WEEK, shared)
        page.context.add_cookies([{"name": "roombox", "value": f"{token}.{other}", "url": url}])
        assert page.goto(f"{url}/meetings/{meeting_id}").status == 403
        assert cookie(page) == token


def test_the_administrator_can_sign_in_only_once_it_is_no_display(page, url, library):
    open_display(page, url, library)
    answer = page.request.post(f"{url}/login", form={"password": PASSWORD})
    assert not access.grants(library.db, "admin")
    assert "nobody signs in here" in answer.text()
    page.goto(f"{url}/login")
    page.get_by_role("button", name="Stop using it as the display").click()
    sign_in(page)
    expect(page.get_by_role("heading", name="Meetings")).to_be_visible()


def test_when_idle_only_what_was_checked_is_ok(page, serve, open_library, tmp_path):
    (tmp_path / "port").touch()
    seat = {"microphone": "hw:CARD=Unplugged", "camera": "rtsp://127.0.0.1:1/", "imu": str(tmp_path / "port")}
    library = open_library(seats=[seat])
    with Recorder(library) as recorder:
        open_display(page, serve(library, recorder), library)
        said = page.locator(".sensors li > :last-child").all_inner_texts()
    assert said == ["Not connected", "Not checked", "OK"]


def test_without_any_microphone_it_says_so_and_that_the_recording_is_still_on(page, serve, library):
    room = BookedRoom(library)
    room.start()
    working = SensorHealth(name="Seat 1 microphone", kind="microphone", seat=0, level=0.4)
    lost = SensorHealth(name="Seat 2 microphone", kind="microphone", seat=1, problem="not connected")
    room.now = replace(room.now, sensors=[lost, SensorHealth(name="Seat 1 camera", kind="camera", seat=0)])
    open_display(page, serve(library, room, room), library)
    assert page.locator(".state h2").inner_text() == "No sound"
    expect(page.locator(".state")).to_contain_text("The recording is still on")
    expect(page.get_by_role("button", name="Pause")).to_be_enabled()
    room.now = replace(room.now, sensors=[lost, working])
    expect(page.locator(".state h2")).to_have_text("Recording")
