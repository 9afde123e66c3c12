"""The page's interest curve, hot spots, ratings, nods and attention, in Chromium."""

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from appliance.meeting import HotSpot, Interest
from appliance.recording.folder import Recording
from appliance.recording.tracks import head_events_file, save_track
from appliance.signals.streams import NOD, TABLE
from appliance.store import interest
from tests.samples import LINES
from tests.web.scenes import store_with_media
from tests.web.test_playback import PLAYED, visit
from tools.servers import until

SPOTS = [
    HotSpot(start_s=17, end_s=18.5, score=0.8),
    HotSpot(start_s=36, end_s=37.5, score=0.5, type="amused"),
]
ALLOWED = {"voice_and_video": True}


def store_lively(library, spots=SPOTS):
    """Forty seconds."""
    meeting_id = store_with_media(library, LINES * 2)
    levels = [
        Interest(start_s=15 * n, end_s=min(15 * n + 15, 40), level=level)
        for n, level in enumerate([0, 0.8, 0.5])
    ]
    interest.replace(library.db, meeting_id, levels, spots, ["words", "timing", "head motion"])
    return meeting_id


def give_imu(library, meeting_id):
    recording = Recording.load(library.folder(meeting_id))
    recording.people[1].imu = "imu.csv"
    recording.save(library.folder(meeting_id))


def analyse(library, meeting_id):
    """Seat 2 nods from 5 to 6 s, and faces seat 1 for 20 s and then the table."""
    time = np.arange(40 * 30) / 30
    columns = [time, NOD * ((time >= 5) & (time < 6)), np.where(time < 20, 0, TABLE), 0 * time, 0 * time]
    save_track(head_events_file(library.folder(meeting_id), 1), np.column_stack(columns))


def pixel(page, time, y):
    """The timeline's colour at this moment; a negative y counts from the bottom."""
    script = """(canvas, [share, y]) => [...canvas.getContext('2d').getImageData(
        120 + (canvas.width - 121) * share, (y + canvas.height) % canvas.height, 1, 1).data].slice(0, 3)"""
    return page.locator("canvas").evaluate(script, [time / 40, y])


def test_hot_spots_are_drawn_listed_and_played(page, url, library):
    visit(page, url, store_lively(library))
    hot = [0xC2, 0x41, 0x0C]
    until(lambda: pixel(page, 17.7, -30) == hot)
    assert pixel(page, 10, -30) != hot
    assert [pixel(page, time, -3)[2] < 150 for time in (3, 22.5)] == [True, False]  # The curve starts at 0.
    expect(page.locator(".spot")).to_have_text(["0:17–0:18", "0:36–0:37 (amused)"])
    expect(page.locator("#rating")).to_have_count(0)

    page.get_by_role("button", name="Play the hot spots").click()
    audio = page.locator("audio")
    until(lambda: audio.evaluate("audio => audio.paused && audio.currentTime > 37"))
    played = [span for span in audio.evaluate(PLAYED) if span[1] > 2]
    assert [start for start, _ in played] == pytest.approx([17, 36], abs=0.1)
    assert played[0][1] < 30
    page.locator(".spot").first.click()
    expect(page.locator("#now")).to_have_text("0:17")

    visit(page, url, store_lively(library, spots=[]))
    expect(page.get_by_text("hot spots").locator("visible=true")).to_have_count(0)


def test_intervals_are_rated_by_button_and_key(page, serve, open_library, http):
    library = open_library(interest=ALLOWED)
    url, meeting_id = serve(library), store_lively(library)
    visit(page, url, meeting_id, "#t=20")
    page.get_by_role("group", name="Group interest, 0:15–0:30").get_by_role("button", name="4, high").click()
    page.get_by_label("Position").press("End")
    page.keyboard.type("112")
    until(lambda: interest.ratings(library.db, meeting_id) == {15: 4, 30: 2})
    page.keyboard.type("2")
    until(lambda: interest.ratings(library.db, meeting_id) == {15: 4})
    page.reload()
    expect(page.locator("#rating [aria-pressed=true]")).to_have_text("4")
    for start_s, rating in [(7, 3), (45, 3), (0, 6), (10**30, 3)]:
        sent = {"start_s": start_s, "rating": rating}
        assert http.put(f"{url}/api/meetings/{meeting_id}/rating", json=sent).status_code == 400
    assert library.load(meeting_id).revision == 1


def test_nods_and_attention_appear_once_analysed_and_the_inputs_are_named(page, serve, open_library):
    library = open_library(interest=ALLOWED)
    meeting_id = store_lively(library)
    give_imu(library, meeting_id)
    page.clock.install()
    visit(page, serve(library), meeting_id, "#t=5.5")
    expect(page.locator("#legend")).to_contain_text("still to be analysed")
    analyse(library, meeting_id)
    page.clock.fast_forward(5000)
    expect(page.locator('[data-seat="1"] .doing')).to_have_text("nods, faces Seat 1")
    lane_top = 24 + 29
    until(lambda: pixel(page, 10, lane_top + 24) == [0x1F, 0x62, 0xCF])
    assert pixel(page, 30, lane_top + 24) == [0xB4, 0xB4, 0xAE]
    assert max(pixel(page, 5.5, lane_top + 7)) < 100 < max(pixel(page, 6.5, lane_top + 7))

    page.reload()
    page.get_by_role("radio", name="Details").check()
    expect(page.locator(".details")).to_contain_text("Words, timing, head motion")
    expect(page.locator(".details dd", has_text="Seat")).to_have_text(
        ["Seat 1: microphone", "Seat 2: microphone, camera, IMU", "Seat 3: microphone"]
    )
    faults = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    assert [each["id"] for each in faults if each["impact"] in ("serious", "critical")] == []


@pytest.mark.parametrize("enabled", [False, True])
def test_attention_is_scored_per_person_only_when_enabled(serve, open_library, http, enabled):
    library = open_library(web={"person_scores": enabled})
    meeting_id = store_lively(library)
    give_imu(library, meeting_id)
    analyse(library, meeting_id)
    notes = http.get(f"{serve(library)}/meetings/{meeting_id}/parts/notes").text
    # Others speak for 24 s, and for 9 of them Seat 2 faces the one who does.
    assert ("Faced the speaker" in notes, "<td>38%" in notes) == (enabled, enabled)
