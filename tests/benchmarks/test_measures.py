"""The benchmarks' instruments must show what is there. No test here times anything."""

import sys
from copy import deepcopy

import numpy as np
import pytest

from appliance.meeting import SAMPLE_RATE
from appliance.recording.packets import Packet
from appliance.recording.takes import TakeWriter, take_path
from tools.benchmarks.live import agreement, dropped_samples
from tools.benchmarks.timing import run

TWO_STAGES = """
import sys, time
for step, megabytes in [("Large", 300), ("Small", 1)]:
    print(f"{step}: 0%", file=sys.stderr, flush=True)
    time.sleep(1)
    b"x" * (megabytes << 20)
print("{}")
"""


def test_a_brief_peak_of_memory_counts_to_its_own_stage():
    done = run([sys.executable, "-c", TWO_STAGES])
    peaks = {stage.name: stage.peak_mb for stage in done.watch.stages}
    assert list(peaks) == ["Starting", "Large", "Small"]
    assert peaks["Large"] > 300 > 100 > max(peaks["Starting"], peaks["Small"])
    assert done.json() == {}


@pytest.mark.parametrize("lost", [0, 160, 3 * SAMPLE_RATE])
def test_samples_missing_from_a_take_are_counted(tmp_path, lost):
    loop = np.random.default_rng(0).normal(0, 0.1, (7 * SAMPLE_RATE, 2))
    played = (np.tile(loop, (4, 1))[12_345:] * 32767).astype("<i2")
    writer = TakeWriter(take_path(tmp_path, "microphone-0", 0), b"")
    for part in (played[: 10 * SAMPLE_RATE], played[10 * SAMPLE_RATE + lost :]):
        writer.write(Packet(0, 0, 0, part.tobytes()))
    writer.close()
    assert dropped_samples(tmp_path, loop) == lost


@pytest.mark.parametrize("change", [{"seat": 1}, {"start_s": 0.1}, {"end_s": 1.1}, {"text": "No."}, None])
def test_meetings_agree_only_when_all_is_the_same(change):
    meeting = {"utterances": [{"id": 1, "seat": 0, "start_s": 0, "end_s": 1, "text": "Yes."}], "summary": [1]}
    other = deepcopy(meeting)
    assert agreement(meeting, other).startswith("the same")
    if change:
        other["utterances"][0].update(change)
    else:
        other["summary"] = []
    assert agreement(meeting, other).startswith("DIFFERENT")
