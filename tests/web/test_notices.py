"""Notices on a meeting's page, and sensors' gaps on its timeline."""

import json
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from appliance.jobs import importing, stages
from appliance.jobs.editing import editing
from appliance.store import access
from tests.conftest import ROOT
from tests.samples import LINES, store_meeting
from tests.web.scenes import PASSWORD
from tools.servers import until

RULER, LANE = 24, 29


@pytest.fixture
def meeting_id(library):
    """A meeting of 20 s with three seats and two gaps, in a manifest as release 0.2.0 wrote it."""
    meeting_id = store_meeting(library, LINES)
    gaps = [
        {"start_s": 12, "end_s": 20, "cause": "sends nothing", "sensor": "<i>Bob microphone"},
        {"start_s": 0, "end_s": 8, "cause": "sends nothing", "sensor": "Chie camera"},
    ]
    manifest = {
        "duration_s": 20,
        "seats": [{"name": name} for name in ("Ann", "<i>Bob", "Chie")],
        "gaps": gaps,
    }
    (library.folder(meeting_id) / "recording.json").write_text(json.dumps(manifest))
    with editing(library, meeting_id) as editor:
        editor.rename(1, "<i>Bob")
    stages.process(library, meeting_id)
    return meeting_id


def test_an_attendee_sees_the_notices_in_every_view_and_in_print(library, serve, meeting_id, page):
    access.set_password(library.db, PASSWORD)
    token, _ = access.issue(library.db, "guest", timedelta(days=1), meeting_id)
    page.goto(f"{serve(library)}/link/{token}")
    expect(page.locator("#browser")).to_be_visible()
    notice = page.get_by_text("<i>Bob’s microphone recorded nothing from 0:12 to the end")
    assert notice.is_visible()
    expect(notice).to_be_in_viewport()
    page.get_by_role("radio", name="Text").check()
    page.set_viewport_size({"width": 360, "height": 640})
    expect(notice).to_be_in_viewport(ratio=1)
    page.emulate_media(media="print")
    expect(notice).to_be_visible()


def test_a_gap_shows_in_its_persons_lane_alone(url, meeting_id, page):
    script = """(canvas, [share, y]) => [...canvas.getContext('2d').getImageData(
        120 + (canvas.width - 121) * share, y, 12, 1).data].join()"""

    def pixels(time, seat, y):
        return canvas.evaluate(script, [time / 20, RULER + seat * LANE + y])

    page.goto(f"{url}/meetings/{meeting_id}")
    canvas = page.locator("canvas")
    until(lambda: pixels(15.5, 0, 14).startswith("244,244,241"))
    assert pixels(15.5, 1, 14).startswith("253,236,236")
    assert pixels(15.5, 2, 14) == pixels(15.5, 0, 14)
    assert "185,28,28" in pixels(3.5, 2, 7) and "185,28,28" not in pixels(3.5, 1, 7)
    canvas.hover(position={"x": 130, "y": RULER + 2 * LANE + 14})
    expect(canvas).to_have_attribute("title", "No video from 0:00 to 0:08")


def test_a_meeting_of_zeros_doesnt_claim_that_nobody_spoke(library, url, page):
    meeting_id = importing.add_files(library, [ROOT / "tests/recording/zeros.flac"])
    stages.process(library, meeting_id)
    page.goto(f"{url}/meetings/{meeting_id}")
    text = page.locator("body").inner_text()
    assert "No speech was found" not in text and "The sound is all zeros" in text


def test_a_notice_follows_a_change_of_name(meeting_id, library):
    with editing(library, meeting_id) as editor:
        editor.rename(2, "Dana")
    assert library.load(meeting_id).notices[1].startswith("Dana’s camera")
    stages.process(library, meeting_id)
    assert library.load(meeting_id).notices[1].startswith("Dana’s camera")
