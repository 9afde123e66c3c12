"""The wording of notices, and what is too slight for one."""

import json
from pathlib import Path

import pytest

from appliance.analysis.notices import recording_notices
from appliance.recording.folder import Recording
from appliance.recording.format_1 import converted

NAMES = ["Ann", "Bob", "Chie"]
MAY_BE_MISSING = ", so their words may be missing or appear under other names."


def gap(sensor, start_s, end_s, cause="sends nothing"):
    """As release 0.2.0 wrote it, with neither kind nor seat."""
    return {"start_s": start_s, "end_s": end_s, "cause": cause, "sensor": sensor}


def notices(*gaps, **manifest):
    seats = [{"name": name} for name in NAMES]
    stored = json.dumps({"duration_s": 600, "seats": seats, "gaps": gaps, **manifest}).encode()
    return recording_notices(Recording.model_validate(converted(stored, Path("no transcript"))))


@pytest.mark.parametrize(
    ("spans", "when"),
    [
        ([(65, 130)], "from 1:05 to 2:10"),
        ([(65, 599.8)], "from 1:05 to the end"),
        ([(0, 600)], "for the whole meeting"),
        ([(10, 20), (30, 30.02), (70.1, 70.9)], "from 0:10 to 0:20 and at 1:10"),
        (
            [(n, n + 4) for n in range(60, 560, 10)],
            "on 50 occasions between 1:00 and 9:14 (3 minutes in all)",
        ),
        (
            [(n / 2, n / 2 + 0.1) for n in range(200)],
            "on 200 occasions between 0:00 and 1:39 (20 seconds in all)",
        ),
    ],
)
def test_a_microphones_gaps_make_one_sentence(spans, when):
    assert notices(*(gap("Bob microphone", *span) for span in spans)) == [
        f"Bob’s microphone recorded nothing {when}{MAY_BE_MISSING}"
    ]


def test_dropouts_pauses_erasures_and_a_cameras_hiccup_make_no_alarm():
    dropouts = [gap("Ann microphone", n, n + 0.03) for n in range(0, 600, 10)]
    deliberate = [gap(None, 100, 200, "paused"), gap(None, 300, 400, "erased")]
    assert notices(*dropouts, *deliberate, gap("Bob microphone", 0, 0.6), gap("Ann camera", 20, 28)) == []


def test_a_pause_doesnt_cut_a_gap_in_two():
    gaps = gap("Ann microphone", 0, 100), gap(None, 100, 200, "paused"), gap("Ann microphone", 200, 600)
    assert notices(*gaps) == [f"Ann’s microphone recorded nothing for the whole meeting{MAY_BE_MISSING}"]


def test_microphones_that_fail_together_share_a_sentence():
    gaps = [gap(f"{name} microphone", 60, 120, "sends only zeros") for name in NAMES]
    assert notices(*gaps[:2]) == [
        f"The microphones of Ann and Bob recorded only silence (all zeros) from 1:00 to 2:00{MAY_BE_MISSING}"
    ]
    assert notices(*(each | {"cause": "sends nothing"} for each in gaps)) == [
        "No sound was recorded from 1:00 to 2:00, so anything said then is missing."
    ]


def test_the_gravest_comes_first_and_other_sensors_say_that_no_words_are_lost():
    gaps = gap("Chie IMU", 0, 600), gap("Overview 1 camera", 60, 600), gap("Ann microphone", 590, 600)
    assert notices(*gaps, early_end="disk full") == [
        "The recording was cut short at 10:00 because the disk was full, so anything said after that is missing.",
        f"Ann’s microphone recorded nothing from 9:50 to the end{MAY_BE_MISSING}",
        "Overview 1’s camera recorded nothing from 1:00 to the end. The transcript is not affected.",
        "Chie’s head-motion sensor recorded nothing for the whole meeting. The transcript is not affected.",
    ]
