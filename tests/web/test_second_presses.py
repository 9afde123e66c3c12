"""A second tap or key press, or one that comes late, does nothing but what it was aimed at. In Chromium."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from appliance.store import access, meetings
from tests.samples import store_meeting
from tests.web.scenes import PASSWORD, PHONE, TABLET, BookedRoom, open_display
from tests.web.test_playback import visit

CONTROLS = """() => [...document.querySelectorAll("#room :is(button, input)")]
  .filter((each) => !each.disabled && each.checkVisibility({ visibilityProperty: true }))
  .map((each) => {
    const { left, top, right, bottom } = (each.closest("label") ?? each).getBoundingClientRect();
    const action = [each.dataset.api, each.dataset.body, each.dataset.opens, each.name].join(" ").trim();
    return [action || each.textContent, [left, top + scrollY, right, bottom + scrollY].map(Math.round)];
  })"""


@pytest.fixture
def room(library):
    return BookedRoom(library)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tap(page, control):
    """Returns the point that was tapped."""
    control.click(trial=True)
    box = control.bounding_box()
    point = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(*point)
    return point


def changes_sent(page):
    """A list that grows with each request but GET. It is complete as soon as a press has been handled."""
    page.evaluate("""() => {
      const real = fetch;
      window.sent = [];
      window.fetch = (url, options) => (options.method && sent.push(url), real(url, options));
    }""")
    return lambda: page.evaluate("sent")


def test_a_second_tap_on_pause_does_not_resume(page, serve, library, room):
    room.start()
    open_display(page, serve(library, room, room), library)
    sent = changes_sent(page)
    point = tap(page, button(page, "Pause"))
    expect(page.locator(".state h2")).to_have_text("Paused")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.mouse.click(*point)
    assert sent() == ["/api/room/pause"]


@pytest.mark.parametrize("size", [PHONE, TABLET], ids=["phone", "tablet"])
def test_no_place_on_the_display_ever_holds_two_actions(new_page, serve, library, room, size):
    page, places = new_page(viewport=size), set()
    open_display(page, serve(library, room, room), library)
    page.get_by_label("Title").fill("A long title that runs on " * 7)
    for press, then in [
        (button(page, "Start recording"), button(page, "Pause")),
        (button(page, "This one").first, button(page, "Not this booking")),
        (button(page, "Pause"), button(page, "Resume")),
        (button(page, "Keep private"), page.locator("[aria-pressed=true]")),
        (button(page, "Resume"), button(page, "Pause")),
        (button(page, "Stop"), button(page, "Start recording")),
        (None, None),
    ]:
        stopped = " after the end" if room.now.state == "idle" else ""
        for action, box in page.evaluate(CONTROLS):
            places.add((action + stopped * ("private" in action), tuple(box)))
        if press:
            press.click()
            expect(then).to_be_visible()
    shared = [
        (one, other)
        for (one, a), (other, b) in combinations(places, 2)
        if one != other and a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
    ]
    assert shared == []
    assert len(places) == len(dict(places)) >= 11


def test_enter_pressed_twice_or_held_does_only_the_first_thing(page, serve, library, room):
    open_display(page, serve(library, room, room), library)
    sent, expected = changes_sent(page), []
    for control, command, state in [
        (page.get_by_label("Title"), "start", "Recording"),
        (button(page, "Pause"), "pause", "Paused"),
        (button(page, "Stop"), "stop", "Not recording"),
    ]:
        control.focus()
        page.keyboard.down("Enter")
        expect(page.locator(".state h2")).to_have_text(state)
        expect(page.locator("[aria-busy]")).to_have_count(0)
        page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        page.keyboard.press("Enter")
        expected.append(f"/api/room/{command}")
        assert sent() == expected


def test_a_second_enter_does_not_answer_the_question_that_the_first_asked(page, url, library):
    visit(page, url, store_meeting(library))
    sent = changes_sent(page)
    for name in ("Erase a stretch", "Delete the meeting"):
        page.locator("summary", has_text="Edit").click()
        page.get_by_role("button", name=name).focus()
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        assert sent() == []
        assert page.get_by_role("dialog").is_visible()
        page.keyboard.press("Escape")


def test_a_double_tap_leaves_keep_private_ticked(page, serve, library, room):
    open_display(page, serve(library, room, room), library)
    page.get_by_text("Keep private: publish no minutes").dblclick()
    assert page.get_by_role("checkbox").is_checked()


def test_a_button_that_takes_another_s_place_is_not_pressed_at_once(page, serve, library, room):
    room.start()
    open_display(page, serve(library, room, room), library)
    sent = changes_sent(page)
    # The press comes in the very moment in which the first booking's row changes.
    page.evaluate("""() => new MutationObserver((_, observer) => {
      const row = document.querySelector(".calendar p");
      if (!row.textContent.includes("Hiring")) return;
      observer.disconnect();
      row.querySelector("button").click();
    }).observe(document.getElementById("room"), { subtree: true, childList: true, characterData: true })""")
    del room.bookings[0]
    expect(page.locator(".calendar")).not_to_contain_text("Weekly")
    assert sent() == []
    button(page, "This one").click()
    expect(button(page, "Not this booking")).to_be_visible()


def test_a_page_that_is_behind_does_not_stop_the_next_recording(page, serve, library, room, http):
    room.start()
    url = serve(library, room, room)
    behind = http.get(f"{url}/parts/room").text
    page.route("**/parts/room", lambda route: route.fulfill(body=behind))
    open_display(page, url, library)
    room.stop()
    room.start()
    with page.expect_response("**/api/room/stop"):
        button(page, "Stop").click()
    page.unroute_all(behavior="ignoreErrors")
    assert room.now.state == "recording"
    expect(page.locator("#toast")).to_contain_text("another has begun")


@pytest.mark.parametrize("size", [PHONE, TABLET], ids=["phone", "tablet"])
def test_ending_privacy_on_the_display_asks_first_and_in_another_place(new_page, serve, library, room, size):
    page, meeting_id = new_page(viewport=size), room.start(private=True)
    open_display(page, serve(library, room, room), library)
    sent = changes_sent(page)
    page.get_by_role("button", name="Private: no minutes").click()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert meetings.info(library.db, meeting_id).private

    page.mouse.click(*tap(page, button(page, "End privacy…")))
    with page.expect_response("**/parts/room"):  # The question outlasts a refresh.
        pass
    assert meetings.info(library.db, meeting_id).private
    point = tap(page, page.get_by_role("dialog").get_by_role("button", name="Publish"))
    expect(button(page, "Keep private")).to_be_visible()
    page.mouse.click(*point)
    assert sent() == ["/api/room/meeting"] * 2
    assert not meetings.info(library.db, meeting_id).private


def test_a_second_tap_on_withdraw_spares_the_next_link(page, url, library):
    access.set_password(library.db, PASSWORD)
    meeting_id = store_meeting(library)
    links = [access.issue(library.db, "guest", None, meeting_id)[1] for _ in "12"]
    library.db.execute("UPDATE grants SET expires_at = '2999-01-01T00:00:00+00:00'")
    token, _ = access.issue(library.db, "admin", None)
    page.context.add_cookies([{"name": "roombox", "value": token, "url": url}])
    page.goto(f"{url}/access")
    point = tap(page, button(page, f"Withdraw {links[0].id}"))
    expect(button(page, f"Withdraw {links[0].id}")).to_have_count(0)
    page.wait_for_load_state()
    sent = changes_sent(page)
    page.mouse.click(*point)
    assert sent() == []
    assert [each.id for each in access.grants(library.db, "guest")] == [links[1].id]
