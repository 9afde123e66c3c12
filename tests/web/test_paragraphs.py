"""The transcript reads as paragraphs, whose words follow the playback."""

import pytest
from playwright.sync_api import expect

from appliance.web.paragraphs import paragraphs
from tests.web.scenes import TALK, said, store_talk, store_with_media
from tests.web.test_playback import audio_time, visit
from tools.servers import until

HIGHLIGHTED = """name => [...CSS.highlights.get(name)].map((range) =>
  range.startContainer.isConnected && range.startContainer.data.slice(range.startOffset, range.endOffset))"""
CENTRE_OF_WORD = """(line, word) => {
  const [range, start] = [new Range(), line.lastChild.data.indexOf(word)];
  range.setStart(line.lastChild, start);
  range.setEnd(line.lastChild, start + word.length);
  const { x, y, width, height } = range.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


def line(page, text):
    return page.locator(".line", has_text=text)


def word_point(page, word):
    line(page, word).scroll_into_view_if_needed()
    return line(page, word).evaluate(CENTRE_OF_WORD, word)


@pytest.mark.parametrize(
    ("talk", "sizes"),
    [
        pytest.param([(0, 0, "One two"), (0, 2, "three"), (0, 6, "four")], [2, 1], id="long pause"),
        pytest.param([(0, 0, "One"), (1, 1, "um"), (2, 1.5, "yeah"), (0, 2, "two")], [4], id="interjections"),
        pytest.param([(0, 0, "a b c d e f"), (1, 1, "yeah"), (2, 3, "Next")], [2, 1], id="talked through"),
        pytest.param([(0, 0, "One"), (1, 1, "Well"), (1, 2, "a b c d e")], [1, 2], id="a turn's short start"),
        pytest.param([(0, 0, "Agreed?"), (1, 1, "No."), (0, 2, "Why not?")], [1, 1, 1], id="an answer"),
        pytest.param([(0, 0, "One"), (1, 1, "a b c d"), (0, 3, "two")], [1, 1, 1], id="a real turn"),
        pytest.param([(0, n, "x" * 99 + ".") for n in range(9)], [4, 4, 1], id="long"),
        pytest.param([(0, n, "x" * 100) for n in range(9)], [8, 1], id="long without full stops"),
        pytest.param([], [], id="nothing"),
    ],
)
def test_where_a_paragraph_ends(talk, sizes):
    utterances = [said(*each) for each in talk]
    found = list(paragraphs(utterances))
    assert [len(each) for each in found] == sizes
    assert [each for paragraph in found for each in paragraph] == utterances


def test_a_turn_flows_under_one_name_and_shows_where_the_slider_leaves_something_out(page, url, library):
    visit(page, url, store_talk(library))
    expect(page.locator(".paragraph > b")).to_have_text(["Seat 1", "Seat 2", "Seat 3"])
    expect(page.locator(".paragraph > p").first).to_have_text(
        "We have to fix Seat 2: Yeah. um the launch date today."
    )
    assert page.locator(".line[data-is]").count() == len(TALK)
    assert line(page, "We have").bounding_box()["y"] == line(page, "launch").bounding_box()["y"]

    first = page.locator(".paragraph > p").first
    assert "left out" not in first.aria_snapshot()
    page.get_by_label("Importance").fill("75")
    expect(page.locator(".paragraph:visible")).to_have_count(1)
    assert "We have to fix Something is left out. the launch date today." in first.aria_snapshot()
    line(page, "launch").hover()
    page.get_by_role("button", name="Not important").click()
    expect(page.locator(".line:visible")).to_have_text(["We have to fix"])
    assert "We have to fix Something is left out." in first.aria_snapshot()


def test_the_buttons_keep_their_line_while_the_pointer_goes_up_to_them(page, url, library):
    meeting_id = store_talk(library, [said(0, 4 * n, f"Part{n} " + "onwards " * 6 + "end") for n in range(5)])
    page.clock.install()
    visit(page, url, meeting_id)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.mouse.move(*word_point(page, "Part4"))
    box = page.get_by_role("button", name="Important", exact=True).bounding_box()
    page.mouse.move(box["x"] + 9, box["y"] + 9, steps=12)
    page.clock.resume()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(page.locator("[data-marked=true]")).to_contain_text("Part4")


def test_a_click_goes_to_its_word_and_the_word_being_played_is_marked(page, url, library):
    fetched = []
    page.on("request", lambda request: request.url.endswith("/words") and fetched.append(request))
    visit(page, url, store_talk(library), "#t=6")
    assert not fetched
    page.mouse.click(*word_point(page, "February"))
    until(lambda: audio_time(page) == 8)
    assert page.evaluate(HIGHLIGHTED, "spoken") == ["February"]
    page.mouse.click(*word_point(page, "Yeah"))
    assert page.evaluate(HIGHLIGHTED, "spoken") == ["Yeah."]

    page.keyboard.press("i")
    expect(line(page, "Yeah")).to_have_attribute("data-marked", "true")
    assert page.evaluate(HIGHLIGHTED, "spoken") == ["Yeah."]
    page.keyboard.press("Space")
    page.wait_for_function(f"() => ({HIGHLIGHTED})('spoken').some((word) => word !== 'Yeah.')")
    assert len(fetched) == 1


def test_without_word_times_a_click_goes_to_the_line_and_no_word_is_marked(page, url, library):
    visit(page, url, store_with_media(library))
    page.mouse.click(*word_point(page, "earliest"))
    page.keyboard.press("b")  # The dialog waits for the words.
    expect(page.get_by_role("dialog")).to_contain_text("is an estimate", use_inner_text=True)
    assert audio_time(page) == 8
    page.get_by_role("radio", name="so", exact=True).check()
    page.get_by_role("dialog").get_by_role("button", name="Split").click()
    expect(page.locator(".line.current")).to_have_text("The cases arrive in February,")
    with page.expect_response("**/words"):
        page.mouse.click(*word_point(page, "February"))
    page.get_by_label("Position").fill("9")
    assert page.evaluate(HIGHLIGHTED, "spoken") == []


def test_a_page_that_is_behind_catches_up_when_it_needs_the_words(page, url, library, http):
    meeting_id = store_talk(library)
    visit(page, url, meeting_id, "#t=14")
    http.post(f"{url}/api/meetings/{meeting_id}/utterances/1/split", json={"word": 2})
    page.keyboard.press("b")
    expect(page.locator("#split .words > *")).to_have_text(["I", "will", "tell", "the", "shops."])
    expect(page.locator(".line")).to_have_count(len(TALK) + 1)
