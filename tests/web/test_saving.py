"""Saving keeps the page and the reader's place in it, and can be undone. In Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from appliance.integrations.calendar import review
from appliance.store import access, bookings, meetings, revisions
from tests.samples import store_meeting
from tests.web.scenes import PASSWORD, TALK, BookedRoom, said, store_talk, store_with_media
from tests.web.test_editing import edit_menu
from tests.web.test_paragraphs import line
from tests.web.test_playback import audio_time, visit
from tests.web.test_second_presses import button
from tools.results import store_scored
from tools.servers import until

PLACE = """() => ({
  page: performance.timeOrigin,
  controls: ["importance", "zoom", "speed", "position"].map((id) => document.getElementById(id).value),
  shown: [document.getElementById("browser").dataset.view, document.getElementById("side").dataset.tab],
  current: document.querySelector(".line.current").textContent,
  playhead: document.getElementById("playhead").style.translate,
})"""
# Waits for two frames, in which the browser lays out what is near the screen.
HEIGHT_IN_TRANSCRIPT = """async (line) => {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  return line.getBoundingClientRect().top - line.closest("#transcript").getBoundingClientRect().top;
}"""


class StoringCalendar(BookedRoom):
    def booking(self, meeting_id):
        return bookings.attached(self.library.db, meeting_id)

    def attach(self, meeting_id, key):
        review.pick(self.library, meeting_id, next((each for each in self.bookings if each.key == key), None))


def test_no_edit_loads_the_page_again_or_loses_the_place(page, serve, library):
    lines = [(n // 3 % 3, f"Line {n}. " + "word " * (n % 30), 0.9 if n % 4 else 0.1) for n in range(240)]
    meeting_id, calendar = store_meeting(library, lines), StoringCalendar(library)
    meetings.update(library.db, meeting_id, hold="The calendar can't be read.")
    url = serve(library, None, calendar)
    visit(page, url, meeting_id, "#t=805")
    page.get_by_label("Zoom").fill("40")
    page.get_by_label("Importance").fill("20")
    page.get_by_role("radio", name="Details").check()
    read = line(page, "Line 110.")
    read.evaluate("line => line.scrollIntoView()")
    place, height = page.evaluate(PLACE), read.evaluate(HEIGHT_IN_TRANSCRIPT)

    def keeps_the_place(sign, text):
        expect(page.locator(sign)).to_contain_text(text)
        expect(page.get_by_role("dialog")).to_be_hidden()
        assert page.evaluate(PLACE) == place
        assert read.evaluate(HEIGHT_IN_TRANSCRIPT) == pytest.approx(height, abs=3)

    edit_menu(page, "Title and names")
    page.get_by_role("textbox", name="Title").fill("Renamed")
    page.get_by_label("Name of seat 1").fill("Ada")
    button(page, "Save").click()
    keeps_the_place("#seats", "Ada")
    assert page.title().startswith("Renamed")
    edit_menu(page, "Booking")
    button(page, "This one").first.click()
    keeps_the_place("#details", "Weekly sync")
    button(page, "Keep them private").click()
    keeps_the_place(".facts", "Private")
    edit_menu(page, "Stop keeping private")
    button(page, "Publish").click()
    expect(page.locator(".facts .chip")).to_have_count(0)
    edit_menu(page, "Erase a stretch")
    page.get_by_role("textbox", name="From").fill("0:00")
    page.get_by_role("textbox", name="To").fill("0:39")
    button(page, "Erase for good").click()
    keeps_the_place("#count", "of 230")

    edit_menu(page, "Process again")
    keeps_the_place(".facts", "Waiting to be processed")
    with revisions.revising(library, meeting_id):
        before = library.load(meeting_id).utterances
        store_scored(library, meeting_id, [said(0, 1, "New."), *before], 3)
    keeps_the_place("#count", "of 231")
    expect(page.locator("#progress")).to_have_count(0)


def test_playback_goes_on_through_an_edit_and_an_erasure_loads_the_media_anew(page, url, library):
    visit(page, url, store_with_media(library, [(0, f"Line {n}", 0.5) for n in range(40)], videos=1), "#t=12")
    page.get_by_label("Speed").select_option("0.75")
    button(page, "Play").click()
    sources = "() => [...document.querySelectorAll('audio, video')].map((each) => each.currentSrc)"
    before = until(lambda: all(found := page.evaluate(sources)) and found)
    page.keyboard.press("i")
    expect(page.locator("[data-marked]")).to_have_count(1)
    assert page.evaluate(sources) == before

    edit_menu(page, "Erase a stretch")
    page.get_by_role("textbox", name="From").fill("0:04")
    page.get_by_role("textbox", name="To").fill("0:05")
    button(page, "Erase for good").click()
    expect(page.locator(".line")).to_have_count(39)
    until(lambda: all(now and now not in before for now in page.evaluate(sources)))
    resumed = audio_time(page)
    until(lambda: audio_time(page) > resumed >= 12)
    assert page.locator("audio").evaluate("audio => [audio.paused, audio.playbackRate]") == [False, 0.75]
    assert "Line 1<" not in page.content()
    page.keyboard.press("Control+z")
    expect(page.locator("#toast")).to_have_text("Nothing to undo")


def test_edits_are_undone_newest_first_but_not_over_another_s_edit(page, url, library, http):
    meeting_id = store_talk(library)
    before = library.load(meeting_id)
    visit(page, url, meeting_id, "#t=14")
    page.keyboard.type("ie")
    page.get_by_role("textbox").fill("I will call them.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    edit_menu(page, "Title and names")
    page.get_by_role("textbox", name="Title").fill("Renamed")
    page.keyboard.press("Control+z")  # In a field it belongs to the field.
    page.get_by_role("textbox", name="Title").fill("Renamed")
    button(page, "Save").click()

    button(page.locator("#toast"), "Undo").click()
    expect(page.locator("h1")).to_have_text("Launch planning")
    expect(page.locator(".line.current")).to_have_text("I will call them.")
    page.keyboard.press("Control+z")
    expect(page.locator(".line.current")).to_have_text(TALK[-1].text)
    edit_menu(page, "Undo")
    expect(page.locator("#undo")).to_be_disabled()
    assert [replace(each, importance=0, kind=None) for each in library.load(meeting_id).utterances] == [
        replace(each, importance=0) for each in before.utterances
    ]

    page.keyboard.press("x")
    expect(page.locator("[data-marked]")).to_have_count(1)
    http.patch(f"{url}/api/meetings/{meeting_id}", json={"title": "From another tab"})
    page.keyboard.press("Control+z")
    expect(page.locator("#toast")).to_contain_text("can't be undone")
    expect(page.locator("h1")).to_have_text("From another tab")


def test_an_older_tab_detaches_only_the_booking_that_it_shows(page, serve, library):
    meeting_id, calendar = store_meeting(library), StoringCalendar(library)
    calendar.attach(meeting_id, "weekly")
    visit(page, serve(library, None, calendar), meeting_id)
    calendar.attach(meeting_id, "hiring")
    edit_menu(page, "Booking")
    button(page, "Not this booking").click()
    expect(page.get_by_role("dialog")).to_contain_text("changed meanwhile")
    assert calendar.booking(meeting_id).key == "hiring"

    button(page, "Close").click()
    edit_menu(page, "Booking")
    page.locator("#booking li", has_text="Hiring").get_by_role("button", name="Not this booking").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert calendar.booking(meeting_id) is None
    page.keyboard.press("Control+z")
    expect(page.locator("#details")).to_contain_text("Hiring")


def test_a_new_link_is_listed_and_withdrawn_on_the_same_page(page, url, library):
    access.set_password(library.db, PASSWORD)
    token, _ = access.issue(library.db, "admin", None)
    page.context.add_cookies([{"name": "roombox", "value": token, "url": url}])
    visit(page, url, store_meeting(library), "#t=8")
    place = page.evaluate(PLACE)
    for control in ("Make a link", "Withdraw"):
        button(page, "Share").click()
        with page.expect_response("**?whole"):
            page.get_by_role("button", name=control).click()
        button(page, "Close").click()
    expect(page.locator("#share li")).to_have_count(0)
    assert access.grants(library.db, "guest") == []
    assert page.evaluate(PLACE) == place
    assert page.locator("body :is(link, script)").count() == 0


def test_the_list_s_heading_and_the_menus_stay_whole_on_a_narrow_phone(new_page, url, library):
    page = new_page(viewport={"width": 320, "height": 640})
    page.goto(url)
    rows = """(heading) => {
      const range = new Range();
      range.selectNodeContents(heading);
      return range.getClientRects().length;
    }"""
    assert page.get_by_role("heading", name="Meetings").evaluate(rows) == 1
    visit(page, url, store_with_media(library))
    for menu in ("Export", "Edit"):
        page.locator("summary", has_text=menu).click()
        expect(page.locator(".menu[open] > div")).to_be_in_viewport(ratio=1)
