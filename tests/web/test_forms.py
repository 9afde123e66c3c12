"""A form sends only what the person changed, and Cancel forgets it. In Chromium."""

import pytest
from playwright.sync_api import expect

from tests.footage import write_tones
from tests.samples import store_meeting
from tests.web.test_editing import edit_menu
from tests.web.test_playback import visit


def test_saving_in_an_older_tab_resets_nothing(page, url, library, http):
    meeting_id = store_meeting(library)
    api = f"{url}/api/meetings/{meeting_id}"
    visit(page, url, meeting_id)
    http.patch(api, json={"names": {"0": "Ada"}})
    edit_menu(page, "Title and names")
    page.get_by_role("textbox", name="Title").fill("First title")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_have_text("First title")
    assert library.load(meeting_id).participants[0].name == "Ada"

    page.wait_for_selector("[data-ready]")
    http.patch(api, json={"title": "Second title", "names": {"2": "Ivo"}})
    edit_menu(page, "Title and names")
    page.get_by_label("Name of seat 2").fill("Omar")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_have_text("Second title")
    assert [each.name for each in library.load(meeting_id).participants] == ["Ada", "Omar", "Ivo"]


@pytest.mark.parametrize("way", ["Cancel", "Escape"])
def test_leaving_a_dialog_forgets_what_was_typed_or_chosen(page, url, library, tmp_path, way):
    def leave():
        page.keyboard.press(way) if way == "Escape" else page.get_by_role("button", name=way).click()

    visit(page, url, store_meeting(library))
    edit_menu(page, "Title and names")
    page.get_by_label("Name of seat 1").fill("A mistake")
    leave()
    edit_menu(page, "Title and names")
    assert page.get_by_label("Name of seat 1").input_value() == "Seat 1"

    page.goto(url)
    page.get_by_role("button", name="Upload a recording").click()
    files = [write_tones(tmp_path / name, 1, seats=1) for name in ("one.wav", "two.wav")]
    page.get_by_label("The files of one meeting").set_input_files(files)
    leave()
    page.get_by_role("button", name="Upload a recording").click()
    assert page.get_by_label("The files of one meeting").input_value() == ""
    assert "one.wav" not in page.get_by_role("dialog").inner_text()
