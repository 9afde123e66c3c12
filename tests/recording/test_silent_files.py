"""Imported sound that is all zeros, or that ends long before the rest, gets a notice."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from appliance.jobs import importing, stages

ZEROS = Path(__file__).with_name("zeros.flac")


def notices(library, *paths):
    meeting_id = importing.add_files(library, paths)
    stages.process(library, meeting_id)
    return library.load(meeting_id).notices


def noise(path, seconds, levels):
    sound = np.random.default_rng(round(seconds)).normal(size=(round(seconds * 8000), len(levels)))
    soundfile.write(path, sound * levels, 8000, "FLOAT")
    return path


def test_a_file_of_zeros_says_so(roombox):
    meeting = roombox.json("process", ZEROS)
    assert meeting["utterances"] == []
    assert meeting.get("notices") == [
        "The sound is all zeros (silent) for the whole meeting, so anything said then is missing."
    ]


@pytest.mark.parametrize("dead", [0, 1e-7])
def test_a_channel_of_zeros_says_so_and_a_quiet_one_doesnt(library, tmp_path, dead):
    assert notices(library, noise(tmp_path / "room.wav", 2, [0.01, dead, 0.0001])) == [
        "Seat 2’s microphone recorded only silence (all zeros) for the whole meeting, "
        "so their words may be missing or appear under other names."
    ]


def test_a_file_that_ends_long_before_the_others_says_so(library, tmp_path):
    files = [noise(tmp_path / f"{seconds}.wav", seconds, [0.01]) for seconds in (36, 33, 4)]
    assert notices(library, *files) == [
        "Seat 3’s microphone recorded nothing from 0:04 to the end, "
        "so their words may be missing or appear under other names."
    ]


def test_with_a_transcript_no_words_are_said_to_be_missing_and_no_speaker_gets_the_gap(library, tmp_path):
    (tmp_path / "said.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>We launch in March.\n")
    assert notices(library, ZEROS, tmp_path / "said.vtt") == [
        "The sound is all zeros (silent) for the whole meeting. "
        "The words come from a transcript that was supplied with the sound."
    ]
    (manifest,) = library.recordings.glob("*/recording.json")
    assert [gap["seat"] for gap in json.loads(manifest.read_bytes())["gaps"]] == [None]
