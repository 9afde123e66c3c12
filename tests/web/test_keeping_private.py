"""Keeping a meeting private once its recording has stopped, and ending that."""

import numpy as np
import pytest
from playwright.sync_api import expect

from appliance.capture.recorder import Recorder
from appliance.integrations import delivery
from appliance.store import access, claims, meetings, outbox, revisions
from tests.brokers import Broker
from tests.samples import store_meeting
from tests.web.scenes import PASSWORD, PHONE, BookedRoom, open_display
from tests.web.test_editing import edit_menu
from tests.web.test_playback import visit
from tests.web.test_second_presses import button, tap
from tools.results import store_scored
from tools.servers import until
from tools.virtual.sound import SoundCard, alsa_environment


def private(library, *ids):
    return [meetings.info(library.db, each).private for each in ids]


def let_pass(library, seconds):
    library.db.execute("UPDATE recording_stops SET stopped_at = stopped_at - ?", [seconds])


def test_the_display_withdraws_a_recording_that_stopped_by_itself(
    page, serve, open_library, tmp_path, monkeypatch
):
    monkeypatch.setattr(delivery, "BRIEF_TIMEOUT_S", 30)
    for name, value in alsa_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    noise = np.random.default_rng(0).normal(0, 0.1, (48_000, 1))
    with SoundCard(tmp_path, "seats", noise), Broker(tmp_path) as broker, broker.listen() as heard:
        tables = {"recorder": {"chime": False}, "storage": {"min_free_mb": 0}, "mqtt": {"url": broker.url}}
        library = open_library(seats=[{"microphone": "seats"}], **tables)
        with Recorder(library) as recorder:
            meeting_id = recorder.start("Zebrawood", seconds=0.3)
            until(lambda: recorder.status().state == "idle")
            with revisions.revising(library, meeting_id):
                store_scored(library, meeting_id)
            delivery.deliver_pending(library)
            assert heard.next("roombox/room-1/summary")["meeting_id"] == meeting_id

            open_display(page, serve(library, recorder), library)
            assert button(page, "Keep private").is_visible()
            page.mouse.click(*tap(page, button(page, "Keep private")))
            expect(button(page, "Kept private")).to_be_visible()
            delivery.deliver_pending(library)
            assert heard.next("roombox/room-1/event")["event"] == "withdrawn"
            assert "Zebrawood" not in page.content()
            let_pass(library, 120)
            page.reload()
            assert not button(page, "Kept private").is_visible()
    assert private(library, meeting_id) == [True]


def test_each_recording_has_its_own_button_when_the_next_has_begun(page, serve, library):
    room = BookedRoom(library)
    first = room.start()
    room.stop()
    second = room.start()
    open_display(page, serve(library, room, room), library)
    assert button(page, "Keep private").count() == 2
    button(page.locator(".stopped"), "Keep private").click()
    expect(button(page, "Kept private")).to_be_visible()
    assert private(library, first, second) == [True, False]
    button(page, "Stop").click()
    button(page.locator(".stopped"), "Keep private").click()
    expect(button(page, "Kept private")).to_have_count(2)


def test_the_api_lets_a_display_do_that_and_no_more(serve, library, http):
    room = BookedRoom(library)
    url, uploaded = serve(library, room, room), store_meeting(library)
    access.set_password(library.db, PASSWORD)
    http.headers["Authorization"] = f"Bearer {access.issue(library.db, 'display', None)[0]}"

    def ask(wish, **meant):
        return http.patch(f"{url}/api/room/meeting", json={"private": wish, **meant}).status_code

    late = room.start()
    room.stop()
    recent = room.start("Zebrawood")
    room.stop()
    assert ask(True) == 200
    assert private(library, late, recent) == [False, True]
    state = http.get(f"{url}/api/room")
    assert [list(each) for each in state.json()["stopped"]] == [["meeting_id", "stopped_at", "private"]] * 2
    assert "Zebrawood" not in state.text
    assert [ask(False), ask(False, meeting_id=recent), ask(True, meeting_id=uploaded)] == [409] * 3

    current = room.start(private=True)
    assert ask(False, meeting_id=recent) == 409
    let_pass(library, 121)
    meetings.update(library.db, late, status="processing")  # This is no new stop.
    assert ask(True, meeting_id=late) == 409
    assert http.get(f"{url}/api/room").json()["stopped"] == []
    assert private(library, uploaded, late, recent, current) == [False, False, True, True]


@pytest.mark.parametrize("status", ["queued", "processing"])
def test_the_waiting_page_keeps_a_meeting_private(new_page, serve, open_library, status):
    library, page = open_library(mqtt={"url": "mqtt://127.0.0.1:1"}), new_page(viewport=PHONE)
    with claims.claim_new(library, "Soon", status) as meeting_id:
        page.goto(f"{serve(library)}/meetings/{meeting_id}")
    assert button(page, "Keep private").is_visible()
    point = tap(page, button(page, "Keep private"))
    expect(button(page, "Stop keeping private…")).to_be_visible()
    page.wait_for_load_state()
    page.mouse.click(*point)
    assert not page.get_by_role("dialog").is_visible()
    with revisions.revising(library, meeting_id):
        store_scored(library, meeting_id)
    assert private(library, meeting_id) == [True]
    assert outbox.pending(library.db) == []


def test_ending_privacy_on_the_meeting_s_page_asks_first(page, url, library):
    meeting_id = store_meeting(library, private=True)
    visit(page, url, meeting_id)
    edit_menu(page, "Stop keeping private")
    assert page.get_by_role("dialog", name="Publish the minutes?").is_visible()
    button(page, "Cancel").click()
    assert private(library, meeting_id) == [True]
    edit_menu(page, "Stop keeping private")
    button(page, "Publish").click()
    until(lambda: private(library, meeting_id) == [False])
