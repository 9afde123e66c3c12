"""Erasing takes exactly what it shows, and for good."""

import json
import shutil
from pathlib import Path

import numpy as np
import soundfile
from playwright.sync_api import expect

from appliance.meeting import SAMPLE_RATE
from tests.footage import write_tones
from tests.web.test_playback import visit

RELEASED = Path(__file__).parents[1] / "fixtures/0.1.0"
CUES = """WEBVTT

00:00.000 --> 00:12.000
<v Ann>Zebrawood is the name of the firm that we are about to buy.

00:10.000 --> 00:14.000
<v Ben>alpha gamma delta omega

00:15.000 --> 00:17.000
<v Ann>Next item.
"""


def process(roombox, tmp_path):
    (tmp_path / "a.vtt").write_text(CUES)
    return roombox.json("process", tmp_path / "a.vtt", write_tones(tmp_path / "a.wav", 18, seats=1))["id"]


def texts(meeting):
    return [each["text"] for each in meeting["utterances"]]


def test_a_touched_utterance_goes_whole_with_its_sound_and_others_lose_only_that_time(
    roombox, url, library, http, tmp_path
):
    meeting_id = process(roombox, tmp_path)
    api = f"{url}/api/meetings/{meeting_id}"
    assert http.post(f"{api}/erase", json={"start_s": 0, "end_s": 1}).json() == {"utterances_removed": 1}

    sounds = list(library.folder(meeting_id).glob("*.flac"))
    assert len(sounds) == 2
    for path in sounds:
        sound = soundfile.read(path)[0]
        assert not sound[: 12 * SAMPLE_RATE].any()
        assert np.abs(sound[12 * SAMPLE_RATE :].reshape(-1, SAMPLE_RATE)).max(axis=1).all()
    left = ["…delta omega", "Next item."]
    assert texts(http.get(api).json()) == left
    assert texts(roombox.json("reprocess", meeting_id)) == left
    stored = b"".join(path.read_bytes().lower() for path in library.root.rglob("*") if path.is_file())
    assert [word for word in (b"zebrawood", b"gamma", b"omega") if word in stored] == [b"omega"]


def test_the_dialog_shows_the_very_words_that_go_with_one_line(page, roombox, url, library, tmp_path):
    meeting_id = process(roombox, tmp_path)
    visit(page, url, meeting_id)
    page.locator("#transcript").get_by_text("alpha").hover()
    page.get_by_role("button", name="Erase", exact=True).click()
    expect(page.locator("#erase output")).to_contain_text("from 0:10 to 0:14")
    expect(page.locator("#erase del")).to_have_text(["to buy.", "alpha gamma delta omega"])

    page.get_by_role("button", name="Erase for good").click()
    expect(page.locator("#transcript")).not_to_contain_text("alpha")
    assert [each.text for each in library.load(meeting_id).utterances] == [
        "Zebrawood is the name of the firm that we are about…",
        "Next item.",
    ]


def test_an_erasure_is_refused_if_the_meeting_changed_since_its_preview(roombox, url, http, tmp_path):
    api = f"{url}/api/meetings/{process(roombox, tmp_path)}"
    shown = http.post(f"{api}/erase/preview", json={"utterance": 3}).json()
    assert [each["parts"] for each in shown["utterances"]] == [[["Next item.", True]]]
    http.patch(f"{api}/utterances/3", json={"text": "Next point."})
    assert http.post(f"{api}/erase", json={"utterance": 3, "revision": shown["revision"]}).status_code == 409
    assert len(http.get(api).json()["utterances"]) == 3


def test_recognition_cannot_bring_back_what_was_erased(roombox, serve, library, http):
    """The meeting was stored without word times. Its first line lasts from 0.2 to 1.8 s."""
    shutil.copytree(RELEASED / "data", roombox.data, dirs_exist_ok=True)
    meeting_id = json.loads((RELEASED / "meetings.json").read_bytes())[0]["id"]
    url = serve(library)
    assert http.post(f"{url}/api/meetings/{meeting_id}/erase", json={"start_s": 0, "end_s": 0.4}).ok
    assert min(each["start_s"] for each in roombox.json("reprocess", meeting_id)["utterances"]) > 2
