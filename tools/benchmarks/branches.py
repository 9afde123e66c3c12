"""Time scoring with all five branches and the fusions, beside the paper's way.

    python -m tools.benchmarks.branches [--corpora FOLDER] [--minutes 60] [--seats 4] [--paper-share 1]

The paper's way is one window per utterance, padded to 15 s, through Conv3d. Both run on ONNX Runtime with the
same threads, on the same utterances and signals, and both times include cutting the clips. The paper's time
leaves out its verbal branch and fusions. Weights and signals are random, which speed doesn't depend on.
"""

import argparse
import random
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from appliance.analysis.branches import BRANCHES, FUSIONS, PLACES, Branch, clips, strips
from appliance.analysis.room_model import Card
from appliance.analysis.room_scoring import RoomModel, fusion_inputs
from appliance.config.processing import InferenceSettings
from appliance.inference.backends import CORES, open_backend
from appliance.inference.engine import Engine
from appliance.inference.onnx_runtime import OnnxRuntimeEngine
from appliance.meeting import MAX_UTTERANCE_S, PAUSE_S, Utterance
from appliance.signals.meeting import MeetingSignals
from appliance.signals.streams import RATES, SeatSignals
from appliance.training.quantize import Sample, export_float
from appliance.training.room_networks import BranchNetwork, FusionNetwork
from tools.comparison.paper import Paper3dCnn
from tools.corpora.labels import examples
from tools.corpora.summaries import read_split

NONVERBAL = [BRANCHES[name] for name in FUSIONS["NV"]]
PAPER_BATCH = 32


def random_utterances(seconds: float, seats: int) -> list[Utterance]:
    """Talk without a break, in utterances of about 2.5 s on average."""
    chance, utterances, now_s = random.Random(0), [], 0.0
    while (end_s := now_s + min(chance.lognormvariate(0.5, 1), MAX_UTTERANCE_S)) < seconds:
        text = " ".join(f"word{chance.randrange(999)}" for _ in range(1 + int(3 * (end_s - now_s))))
        utterances.append(Utterance(seat=chance.randrange(seats), start_s=now_s, end_s=end_s, text=text))
        now_s = end_s + PAUSE_S
    return utterances


def ami_utterances(corpora: Path, seconds: float) -> list[Utterance]:
    """AMI's training meetings, end to end."""
    utterances: list[Utterance] = []
    for meeting in read_split(corpora, "ami", "training"):
        offset_s = max((each.end_s for each in utterances), default=0)
        if offset_s > seconds:
            break
        utterances += [
            replace(each, start_s=each.start_s + offset_s, end_s=each.end_s + offset_s)
            for each in examples(meeting.words).utterances
        ]
    return [each for each in utterances if each.end_s < seconds]


def random_signals(seconds: float, seats: int) -> MeetingSignals:
    chance = np.random.default_rng(0)
    spreads = {"HS": 10, "SS": 40, "SI": 40, "HP": 1}
    sensors: dict[int, SeatSignals] = {
        seat: {
            branch.signal: spreads[branch.name]
            * chance.random(
                (round(seconds * RATES[branch.signal]), branch.components * branch.bands), np.float32
            )
            for branch in NONVERBAL
            if branch.signal
        }
        for seat in range(seats)
    }
    return MeetingSignals(sensors)


def write_random_model(version: Path) -> dict[str, tuple[torch.nn.Module, Sample]]:
    """A room's model with every branch. Gives each graph's float network and a sample of its inputs."""
    torch.manual_seed(0)
    utterances, seats = random_utterances(60, 4), random_signals(60, 4)
    written: dict[str, tuple[torch.nn.Module, Sample]] = {}
    outputs = {}
    for name, branch in BRANCHES.items():
        network = BranchNetwork(branch).eval()
        _, inputs = next(strips(branch, islice(clips(branch, utterances, seats), 4)))
        network.export(name, [inputs], version)
        written[name] = network, inputs
        outputs[name] = network(*map(torch.tensor, inputs.values()))[0].detach().numpy()
    count = min(rows.shape[1] for rows in outputs.values())
    outputs = {name: rows[:, :count] for name, rows in outputs.items()}
    for name in FUSIONS:
        fusion, inputs = FusionNetwork(name), fusion_inputs(name, np.zeros(count, np.float32), outputs)
        fusion.export(name, [inputs], version)
        written[name] = fusion, inputs
    Card.model_validate({"trained_at": "", "branches": list(BRANCHES), "trained_on": []}).save(version)
    return written


def padded_windows(branch: Branch, some: Sequence[np.ndarray]) -> np.ndarray:
    """Clips as Paper3dCnn takes them."""
    windows = np.zeros((len(some), branch.components, branch.window, branch.bands, PLACES), np.float32)
    for window, clip in zip(windows, some, strict=True):
        by_seat = clip[:, : branch.window].reshape(branch.components, PLACES, -1, branch.bands)
        window[:, : by_seat.shape[2]] = by_seat.transpose(0, 2, 3, 1)
    return windows


def paper_engine(branch: Branch, folder: Path) -> Engine:
    path, blank = folder / f"paper-{branch.name}.onnx", np.zeros((branch.planes, 1, branch.bands), np.float32)
    axes = {"windows": {0: "batch"}, "output": {0: "batch"}}
    export_float(Paper3dCnn(branch), {"windows": padded_windows(branch, [blank])}, axes, path)
    return OnnxRuntimeEngine(path, threads=CORES)


def papers_way(engines: Sequence[Engine], utterances: Sequence[Utterance], seats: MeetingSignals) -> None:
    for branch, engine in zip(NONVERBAL, engines, strict=True):
        left = (clip for _, clip in clips(branch, utterances, seats))
        while batch := list(islice(left, PAPER_BATCH)):
            engine.run({"windows": padded_windows(branch, batch)})


def timed(work: Callable[[], object]) -> np.ndarray:
    """Seconds on the clock, and of processor time."""
    began = time.perf_counter(), time.process_time()
    work()
    return np.subtract((time.perf_counter(), time.process_time()), began)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--corpora", type=Path, help="holds ami/, whose real utterances replace random ones")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seats", type=int, default=4)
    parser.add_argument(
        "--paper-share", type=float, default=1, help="time the paper's way on this share, and scale it up"
    )
    options = parser.parse_args()
    seconds = 60 * options.minutes
    utterances = (
        ami_utterances(options.corpora, seconds)
        if options.corpora
        else random_utterances(seconds, options.seats)
    )
    seats = random_signals(seconds, options.seats)
    speech_s = sum(each.end_s - each.start_s for each in utterances)
    print(
        f"{len(utterances)} utterances, {speech_s:.0f} s of speech, {len(seats.seats)} seats, {CORES} threads"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_random_model(folder)
        model = RoomModel(folder, open_backend(InferenceSettings(backend="cpu")))
        ours = timed(lambda: model.rescore(utterances, seats))
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"Roombox          {ours[0]:7.1f} s  {ours[1]:7.1f} s of CPU  (process peak {peak_mb:.0f} MB)")
        engines = [paper_engine(branch, folder) for branch in NONVERBAL]
        some = utterances[: max(round(options.paper_share * len(utterances)), 1)]
        theirs = timed(lambda: papers_way(engines, some, seats)) * len(utterances) / len(some)
    print(
        f"The paper's way  {theirs[0]:7.1f} s  {theirs[1]:7.1f} s of CPU  (timed on {len(some)} utterances)"
    )
    print("Times as fast    {:7.1f}    {:7.1f}".format(*theirs / ours))


if __name__ == "__main__":
    main()
