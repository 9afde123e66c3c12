"""Finishing a recording reads only the ends of a camera's takes, whatever state they are in."""

import random

import pytest

from appliance.capture.finish import finish_recording
from appliance.meeting import Span
from appliance.recording.folder import Recording
from appliance.recording.journal import RAW
from appliance.recording.packets import Packet
from appliance.recording.takes import take_path, take_span
from tests.capture.simulated import new_journal_writer, noise, sound, track, write


@pytest.fixture
def take(tmp_path):
    journal_writer, chance = (
        new_journal_writer(tmp_path, track("microphone", 0), track("camera", 0)),
        random.Random(0),
    )
    write(journal_writer, "microphone-0", sound(noise(10)))
    write(
        journal_writer, "camera-0", (Packet(n / 10, n / 10, 0, chance.randbytes(9000)) for n in range(1, 101))
    )
    return take_path(tmp_path / RAW, "camera-0", 1)


@pytest.mark.parametrize(
    ("damage", "end_s"),
    [
        (lambda whole: whole, 10),
        (lambda whole: whole[:-5], 9.9),
        (lambda whole: whole + bytes(300_000), 10),
        (lambda whole: whole[:50_000] + bytes(20_000) + whole[70_000:], 10),
    ],
    ids=["whole", "torn", "ends in zeros", "damaged in the middle"],
)
def test_a_takes_span_comes_from_its_intact_ends(take, damage, end_s):
    take.write_bytes(damage(take.read_bytes()))
    assert take_span(take) == Span(0.1, end_s)


@pytest.mark.parametrize("unreadable", [False, True])
def test_a_ruined_take_is_a_gap_and_doesnt_stop_the_summary(tmp_path, take, unreadable):
    take.write_bytes(b"\xff" * 1000)
    if unreadable:
        take.unlink()
        take.mkdir()
    finish_recording(tmp_path)
    assert [(gap.kind, gap.start_s, gap.end_s) for gap in Recording.load(tmp_path).gaps] == [
        ("camera", 0, 10)
    ]
