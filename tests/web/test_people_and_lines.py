"""Giving, splitting, merging and dating, in Chromium."""

import time

import pytest
from playwright.sync_api import expect

from appliance.jobs.editing import editing
from appliance.meeting import MAX_PEOPLE
from tests.web.scenes import PHONE, store_talk
from tests.web.test_editing import AWKWARD, edit_menu
from tests.web.test_paragraphs import HIGHLIGHTED, line, word_point
from tests.web.test_playback import audio_time, lane_point, visit
from tests.web.test_second_presses import button
from tools.servers import until


def names(library, meeting_id):
    return {each.seat: each.name for each in library.load(meeting_id).participants}


def test_a_line_goes_to_a_new_person_in_one_step_and_all_parts_follow(page, url, library):
    meeting_id = store_talk(library)
    visit(page, url, meeting_id, "?q=shops#t=0")
    line(page, "shops").hover()
    button(page, "Important").click()
    expect(page.locator(".quote", has_text="shops")).to_contain_text("Seat 3")
    button(page, "Give to another person").click()
    page.get_by_label("The new person’s name").fill(AWKWARD)
    button(page, "Save").click()

    expect(page.locator(".paragraph > b")).to_have_text(["Seat 1", "Seat 2", AWKWARD])
    expect(page.locator(".tile .name")).to_have_text(["Seat 1", "Seat 2", "Seat 3", AWKWARD])
    expect(page.locator(".quote", has_text="shops")).to_contain_text(AWKWARD)
    expect(page.locator(".people tbody tr").last).to_contain_text("0:02")
    assert page.evaluate(HIGHLIGHTED, "found") == ["shops"]
    assert page.locator("img[src=x]").count() == 0
    page.locator("canvas").click(position=lane_point(page, 3, 4, 15.5 / 20))
    until(lambda: audio_time(page) == 14)
    expect(page.locator(".speaking .name")).to_have_text([AWKWARD])

    page.keyboard.press("Control+z")
    expect(page.locator(".tile")).to_have_count(3)
    assert library.load(meeting_id).utterances[-1].seat == 2


def test_a_line_is_split_and_its_second_part_given_away_by_keyboard(page, url, library):
    meeting_id = store_talk(library)
    visit(page, url, meeting_id, "#t=8.1")
    page.keyboard.press("b")
    expect(page.get_by_role("radio", name="February")).to_be_focused()
    expect(page.locator("#split .estimated")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.type("ng")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("Line given to Seat 1")
    assert [(each.seat, each.start_s, each.text) for each in library.load(meeting_id).utterances[4:6]] == [
        (1, 6, "The cases come in February"),
        (0, 8.5, "so March it is"),
    ]
    page.mouse.click(*word_point(page, "shops"))  # Its number has changed.
    until(lambda: audio_time(page) == 16)


def test_people_are_merged_added_and_given_lines_by_touch(new_page, url, library):
    page, meeting_id = new_page(viewport=PHONE, has_touch=True, is_mobile=True), store_talk(library)
    visit(page, url, meeting_id)
    page.get_by_role("radio", name="People").tap()
    button(page, "Merge two people…").tap()
    page.get_by_label("All that was said by").select_option(label="Seat 2")
    page.get_by_label("Goes to").select_option(label="Seat 2")
    button(page, "Merge").tap()
    expect(page.get_by_role("dialog")).to_contain_text("two different people")
    page.get_by_label("Goes to").select_option(label="Seat 3")
    button(page, "Merge").tap()
    expect(page.locator(".tile .name")).to_have_text(["Seat 1", "Seat 3"])

    button(page, "Add a person…").tap()
    page.get_by_role("dialog").get_by_label("Name").fill("Ada")
    button(page, "Add").tap()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.touchscreen.tap(*word_point(page, "Yeah"))
    button(page, "Give to another person").tap()
    page.get_by_role("radio", name="Ada").tap()
    button(page, "Save").tap()
    expect(page.locator(".interjection")).to_have_text("Ada: Yeah.")
    assert names(library, meeting_id) == {0: "Seat 1", 2: "Seat 3", 3: "Ada"}
    button(page.locator("#toast"), "Undo").tap()
    expect(page.locator(".interjection")).to_have_text("Seat 3: Yeah.")


def test_a_merged_person_s_close_up_goes_to_one_who_has_none(page, url, library):
    meeting_id = store_talk(library, videos=3)
    with editing(library, meeting_id) as editor:
        editor.add_person("Ada")
    visit(page, url, meeting_id, "#t=1")
    edit_menu(page, "Merge two people")
    page.get_by_label("All that was said by").select_option(label="Seat 1")
    page.get_by_label("Goes to").select_option(label="Ada")
    button(page, "Merge").click()
    expect(page.locator(".speaking:has(video:visible) .name")).to_have_text("Ada")
    times = "videos => videos.map(video => video.currentTime)"
    until(lambda: page.locator("video").evaluate_all(times) == [1, 1, 1])


def test_the_most_people_fit_and_a_refusal_keeps_what_was_typed(new_page, url, library):
    page, meeting_id = new_page(viewport=PHONE), store_talk(library)
    with editing(library, meeting_id) as editor:
        for number in range(3, MAX_PEOPLE):
            editor.add_person(f"Guest {number}")
    visit(page, url, meeting_id, "#t=14")
    page.keyboard.press("g")
    expect(button(page, "Save")).to_be_in_viewport()
    page.get_by_label("The new person’s name").fill("One too many")
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("at most 200 people")
    expect(page.get_by_label("The new person’s name")).to_have_value("One too many")
    button(page, "Cancel").click()
    page.keyboard.press("g")
    expect(page.get_by_label("The new person’s name")).to_have_value("")
    page.get_by_role("radio", name="Guest 199").check()
    button(page, "Save").click()
    expect(page.locator("#caption b")).to_have_text("Guest 199")


@pytest.fixture
def box_in_berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def test_the_date_is_in_the_box_s_zone_wherever_the_browser_is(new_page, url, library, box_in_berlin):
    page, meeting_id = new_page(timezone_id="Asia/Tokyo"), store_talk(library)
    visit(page, url, meeting_id)
    edit_menu(page, "Date and time")
    page.get_by_label("The meeting began").fill("2020-07-01T23:30")
    button(page, "Save").click()
    expect(page.locator(".facts")).to_contain_text("Wednesday, 1 July 2020, 23:30")
    assert library.load(meeting_id).started_at == "2020-07-01T23:30:00+02:00"
    edit_menu(page, "Date and time")
    expect(page.get_by_label("The meeting began")).to_have_value("2020-07-01T23:30")
