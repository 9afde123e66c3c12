"""The paper's 3D-CNN, the form in which it is exported, and what the branches read."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch

from appliance.analysis.branches import BRANCHES, FUSIONS, clips, round_the_table, strip, strips
from appliance.analysis.room_scoring import RoomModel, graph_path, shapes_of
from appliance.config.processing import InferenceSettings
from appliance.inference.backends import open_backend
from appliance.inference.engine import ShapeRange
from appliance.meeting import Utterance
from appliance.signals.meeting import MeetingSignals
from appliance.training.quantize import export_int8
from appliance.training.room_networks import BranchNetwork
from tests.inference.test_plans import build  # noqa: F401
from tools.benchmarks.branches import padded_windows, random_signals, random_utterances, write_random_model
from tools.comparison.paper import Paper3dCnn, seats_as_channels

CPU = open_backend(InferenceSettings(backend="cpu"))
GRAPHS = [*BRANCHES, *FUSIONS]
UTTERANCES = [replace(each, importance=each.start_s / 40) for each in random_utterances(40, 4)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return folder, write_random_model(folder)


def at_table(signals):
    return MeetingSignals(dict(enumerate(signals)))


def some_clips(branch, count=3):
    return [clip for _, clip in clips(branch, UTTERANCES[:count], random_signals(40, 4))]


@pytest.mark.parametrize("name", FUSIONS["NV"])
@torch.no_grad()
def test_the_planar_form_is_the_papers_function(name):
    torch.manual_seed(0)
    branch = BRANCHES[name]
    paper, windows = Paper3dCnn(branch).eval(), torch.tensor(padded_windows(branch, some_clips(branch, 2)))
    planar = paper.planar()
    torch.testing.assert_close(planar[0](seats_as_channels(windows)), paper.convolutions(windows)[..., 0])
    torch.testing.assert_close(planar(seats_as_channels(windows)), paper(windows))


@pytest.mark.parametrize("name", FUSIONS["NV"])
@torch.no_grad()
def test_a_strip_gives_each_utterance_what_conv3d_gives_its_padded_window(name):
    branch, some = BRANCHES[name], some_clips(BRANCHES[name])
    paper, network = Paper3dCnn(branch).eval(), BranchNetwork(branch).eval()
    network.convolutions = paper.planar()[0]
    expected = []
    for clip, steps in zip(some, paper.convolutions(torch.tensor(padded_windows(branch, some))), strict=True):
        own = steps[:, : branch.steps(clip.shape[1])]
        expected.append(torch.cat([own.mean(1).flatten(), (own.square().mean(1) + 1e-6).sqrt().flatten()]))
    found = network(*map(torch.tensor, strip(branch, some).values()))
    torch.testing.assert_close(found[:, 1:], network.dense(torch.stack(expected, 1)[None]))


@torch.no_grad()
def test_the_papers_network_agrees_in_int8_and_tensorrt_builds_it(tmp_path, build):  # noqa: F811
    torch.manual_seed(0)
    branch, path = BRANCHES["HP"], tmp_path / "paper.onnx"
    paper, windows = Paper3dCnn(branch).eval(), torch.tensor(padded_windows(branch, some_clips(branch)))
    inputs = {"windows": seats_as_channels(windows).numpy()}
    export_int8(paper.planar(), [inputs], {"windows": {0: "batch"}, "output": {0: "batch"}}, path)
    np.testing.assert_allclose(CPU.load(path, {}).run(inputs)[0], paper(windows), atol=2e-3)
    sizes = ShapeRange(*((batch, *inputs["windows"].shape[1:]) for batch in (1, 32, 64)))
    assert build(path.read_bytes(), {"windows": sizes})


@pytest.mark.parametrize("name", GRAPHS)
@torch.no_grad()
def test_every_graph_is_int8_and_runs_through_the_engine_like_its_network(model, name):
    folder, written = model
    network, inputs = written[name]
    expected = network(*map(torch.tensor, inputs.values())).numpy()
    (found,) = CPU.load(graph_path(folder, name), shapes_of(name)).run(inputs)
    assert np.abs(found - expected).max() < 0.05 * np.abs(expected).max()
    nodes = onnx.load(graph_path(folder, name)).graph.node
    makers = {node.output[0]: node.op_type for node in nodes}
    operands = {makers[each] for node in nodes if node.op_type == "Conv" for each in node.input[:2]}
    assert operands == {"DequantizeLinear"}


@pytest.mark.parametrize("name", GRAPHS)
def test_tensorrt_builds_every_graph(model, build, name):  # noqa: F811
    assert build(graph_path(model[0], name).read_bytes(), shapes_of(name))


@pytest.mark.parametrize("name", BRANCHES)
def test_strips_stay_within_the_shapes_that_tensorrt_is_built_for(name):
    branch, lengths = BRANCHES[name], [0.0] * 70 + [39.0] * 3 + [0.01]
    utterances = [
        Utterance(seat=0, start_s=0.5, end_s=0.5 + each, text="a " * int(1 + 9 * each)) for each in lengths
    ]
    numbers = []
    for some, inputs in strips(branch, clips(branch, utterances, random_signals(40, 1))):
        numbers += some
        np.testing.assert_allclose(inputs["shares"].sum(axis=1), 1, rtol=1e-4)
        for key, (smallest, _, largest) in branch.shapes.items():
            assert (np.clip(inputs[key].shape, smallest, largest) == inputs[key].shape).all()
    assert numbers == list(range(len(lengths)))


def test_seats_go_round_the_table_from_the_speaker():
    assert round_the_table(2, range(4)) == [[2], [3], [0], [1]]
    assert round_the_table(4, range(6)) == [[4], [5], [0, 1, 2], [3]]
    assert round_the_table(1, range(3)) == [[1], [2], [], [0]]
    assert round_the_table(1, range(2)) == [[1], [], [0], []]
    assert round_the_table(5, [0, 2, 5]) == [[5], [0], [], [2]]
    seats = [{"head_spectrogram": np.full((90, 15), np.expm1(seat / 4))} for seat in range(4)]
    ((_, clip),) = clips(BRANCHES["HS"], [Utterance(seat=2, start_s=1, end_s=2, text="")], at_table(seats))
    np.testing.assert_allclose(4 * clip.mean(axis=(1, 2)), [2, 3, 0, 1], atol=1e-5)


@pytest.mark.parametrize("name", ["SS", "SI"])
def test_the_recordings_gain_changes_nothing(name):
    branch, seats = BRANCHES[name], random_signals(40, 4)
    quieter = at_table({branch.signal: seat[branch.signal] - 12} for seat in seats.seats.values())
    for (_, one), (_, other) in zip(
        *(clips(branch, UTTERANCES, each) for each in (seats, quieter)), strict=True
    ):
        np.testing.assert_allclose(one, other, atol=1e-4)


def test_it_scores_with_whichever_signals_a_meeting_has(model):
    room, seats = RoomModel(model[0], CPU), random_signals(40, 4)
    assert room.rescore(UTTERANCES, seats)[1] == [branch.reads for branch in BRANCHES.values()]
    seats = list(seats.seats.values())
    del seats[1]["head_spectrogram"]
    seats[0]["intensity"][:] = np.nan
    seats = at_table({key: rows for key, rows in seat.items() if key != "head_pose"} for seat in seats)
    outputs = room.run_branches(UTTERANCES, seats)
    assert list(outputs) == ["HS", "SS", "SI", "V"]
    assert outputs["HS"].any(axis=0).tolist() == [each.seat != 1 for each in UTTERANCES]
    assert all(np.isfinite(rows).all() for rows in outputs.values())
    rescored, _ = room.rescore(UTTERANCES, seats)
    assert sorted(each.importance for each in rescored) == [each.importance for each in UTTERANCES]
    wordless = [replace(each, text="") for each in UTTERANCES]
    assert room.rescore(wordless, at_table([])) == (wordless, [])


@pytest.mark.parametrize("seats", [1, 4])
def test_one_mixed_track_belongs_to_whoever_speaks(seats):
    found = list(clips(BRANCHES["SI"], UTTERANCES, at_table([random_signals(40, 1).seats[0]] * seats)))
    assert len(found) == len(UTTERANCES)
    assert all(clip[0].any() and not clip[1:].any() for _, clip in found)


def test_tracks_that_differ_for_only_a_moment_are_two():
    seats = [{"intensity": np.full(4000, -100, np.float32)} for _ in range(2)]
    seats[1]["intensity"][3000:3050] = -20
    ((_, clip),) = clips(
        BRANCHES["SI"], [Utterance(seat=1, start_s=30, end_s=30.5, text="")], at_table(seats)
    )
    assert clip[0].mean() > clip[2].mean()
