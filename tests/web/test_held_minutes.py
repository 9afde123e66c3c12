"""The question about held minutes, in Chromium and through the API."""

import pytest
from playwright.sync_api import expect

from appliance.store import access
from tests.integrations import booked_rooms
from tests.integrations.booked_rooms import PRIVATE
from tests.web.scenes import PASSWORD

room = booked_rooms.room


def overrun(room):
    room.book(room.event("Budget", 0, 60), room.event("Next", 60, 120))
    meeting_id = room.start("Budget")
    room.stop(minutes=70)
    assert room.queued(meeting_id) == []
    room.until(lambda: "ran on" in room.info(meeting_id).hold)
    return meeting_id


@pytest.mark.parametrize(("button", "messages"), [("Publish them", ["summary"]), ("Keep them private", [])])
def test_the_list_marks_held_minutes_and_their_page_takes_the_answer(room, serve, page, button, messages):
    with room.running():
        meeting_id = overrun(room)
        page.goto(serve(room.library, room.recorder, room.calendar))
        expect(page.locator("#room")).to_contain_text("The minutes of one meeting are held")
        page.locator("#meetings a", has_text="Held").click()
        expect(page.locator("#hold")).to_contain_text("ran on into another booking")
        page.get_by_role("button", name=button).click()
        expect(page.locator("#hold")).to_have_count(0)
        assert room.calendar.problems() == []
    assert (room.queued(meeting_id), room.info(meeting_id).private) == (messages, not messages)


def test_the_waiting_page_asks_only_after_stop_and_drops_the_question_when_the_calendar_is_back(
    room, serve, page
):
    room.file.unlink()
    with room.running():
        meeting_id = room.start()
        page.goto(f"{serve(room.library)}/meetings/{meeting_id}")
        expect(page.locator("#hold")).to_be_hidden()
        room.recorder.stop()
        expect(page.get_by_role("button", name="Publish them")).to_be_visible()
    room.book()
    with room.running():
        expect(page.locator("#hold")).to_have_count(0)


def test_an_answer_is_final_and_must_be_the_administrators_about_the_present_doubt(room, serve, http):
    room.file.unlink()
    with room.running():
        meeting_id = room.start()
        url = f"{serve(room.library)}/api/meetings/{meeting_id}/hold"
        assert "still being recorded" in http.post(url, json={"publish": True}).text
        room.stop()
    assert "has changed" in http.post(url, json={"publish": True, "hold": "Another reason."}).text
    assert http.post(url, json={}).status_code == 400
    assert room.queued(meeting_id) == []
    assert http.post(url, json={"publish": True}).json()["hold"] is None
    assert "not held" in http.post(url, json={"publish": False}).text

    room.book(room.event("Dismissal", 0, 60, PRIVATE))
    with room.running():
        later = room.start()
        room.stop()
        room.until(lambda: room.info(later).hold is None)
    assert (room.queued(meeting_id), room.info(meeting_id).private) == (["summary"], False)

    access.set_password(room.library.db, PASSWORD)
    assert http.post(url, json={"publish": True}).status_code == 401
