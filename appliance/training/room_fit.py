"""Fitting a room's model: each branch alone, then the fusions over the frozen branches (4.2.3 of the paper).

A room has far fewer labels than the paper had, and a branch soon memorises them. So the labels are
divided: the branches learn from one part, and the other decides when they stop, whether they are of any use,
and how far the fusions trust them.
"""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from appliance.analysis.branches import BRANCHES, FUSIONS, PLACES, Branch, strip, strips
from appliance.analysis.room_scoring import BRANCH_FEATURES, BranchOutputs, fusion_inputs
from appliance.meeting import Progress
from appliance.training.comparison import auroc
from appliance.training.quantize import Sample
from appliance.training.room_networks import BranchNetwork, FusionNetwork

BATCH = 32
MAX_STEPS = 1500
PATIENCE = 4
"""Checks without improvement after which training stops."""
MIN_EVIDENCE = 4.0
"""The log-likelihood that a branch must add to the shipped score's. Chance gives it about once in 400."""
_MIN_OF_EACH = 8
_MAX_CHECKED = 600
_CALIBRATION_STRIPS = 24
_SENSOR_LOSS = 0.1

Clips = Mapping[int, np.ndarray]
"""By the number of the example."""


@dataclass(frozen=True)
class RoomExamples:
    important: np.ndarray
    shipped: np.ndarray
    """The shipped model's logits."""
    clips: Mapping[str, Clips]


@dataclass(frozen=True)
class BranchResult:
    name: str
    auroc: float
    """Alone, on the labels that it did not learn from."""
    used: bool


def fit_room(examples: RoomExamples, version: Path, progress: Progress) -> list[BranchResult]:
    """Write the graphs of the branches that help, and of the fusions. Random numbers are seeded."""
    torch.manual_seed(0)
    chance = np.random.default_rng(0)
    learning = _share_of_each(examples.important, 0.6, chance)
    results, outputs = [], {}
    for name, clips in examples.clips.items():
        numbers = np.array(list(clips), int)
        learned, checked = numbers[learning[numbers]], numbers[~learning[numbers]]
        if min(_fewest(examples.important[part]) for part in (learned, checked)) < _MIN_OF_EACH:
            continue
        branch, important = BRANCHES[name], examples.important[checked]
        report = partial(progress, f"Training on {branch.reads}")
        network = _fit_branch(branch, clips, examples.important, learned, checked, chance, report)
        rows = np.zeros((1 + BRANCH_FEATURES, len(learning)), np.float32)
        rows[:, checked] = _predict(network, branch, clips, checked)
        logits = np.array([examples.shipped[checked], rows[0, checked]])
        used = _weigh(logits[:1], important)[1] - _weigh(logits, important)[1] > MIN_EVIDENCE
        results.append(BranchResult(name, auroc(important, logits[1]), used))
        if used:
            outputs[name] = rows[:, ~learning]
            samples = strips(branch, ((number, clips[number]) for number in chance.permutation(numbers)))
            network.export(name, [inputs for _, inputs in islice(samples, _CALIBRATION_STRIPS)], version)
    if outputs:
        for name in FUSIONS:
            inputs = _with_sensors_lost(name, examples.shipped[~learning], outputs, chance)
            _fit_fusion(name, inputs, examples.important[~learning], chance).export(name, [inputs], version)
    return results


def _fit_branch(
    branch: Branch,
    clips: Clips,
    important: np.ndarray,
    learned: np.ndarray,
    checked: np.ndarray,
    chance: np.random.Generator,
    report: Callable[[float], None],
) -> BranchNetwork:
    network = BranchNetwork(branch)
    # Batches hold as many of each kind, as the paper's do, so a logit of 0 favours neither.
    kinds = [learned[~important[learned]], learned[important[learned]]]
    targets = torch.arange(2.0).repeat_interleave(BATCH // 2)
    checked = chance.permutation(checked)[:_MAX_CHECKED]
    truth = torch.tensor(important[checked]).float()
    balance = torch.where(truth > 0, 0.5 / truth.mean(), 0.5 / (1 - truth.mean()))

    def batch_loss() -> Tensor:
        batch = [clips[number] for kind in kinds for number in chance.choice(kind, BATCH // 2)]
        if branch.signal:
            batch = [_with_listeners_lost(clip, chance) for clip in batch]
        return cross_entropy(_run(network, strip(branch, batch))[0], targets)

    def check_loss() -> float:
        return cross_entropy(
            torch.tensor(_predict(network, branch, clips, checked)[0]), truth, balance
        ).item()

    _descend(network, batch_loss, check_loss, len(learned), 2e-3, report)
    return network


def _fit_fusion(
    name: str, inputs: Sample, important: np.ndarray, chance: np.random.Generator
) -> FusionNetwork:
    """`inputs` hold the examples several times over."""
    network = FusionNetwork(name)
    copies = inputs["logits"].shape[2] // len(important)
    learning = np.tile(_share_of_each(important, 0.5, chance), copies)
    important = np.tile(important, copies)
    fitted, _ = _weigh(inputs["logits"][0], important)
    network.weights[0, :, 0], network.bias[0] = torch.tensor(fitted[1:]), fitted[0]
    learned, checked = np.flatnonzero(learning), np.flatnonzero(~learning)

    def loss(numbers: np.ndarray) -> Tensor:
        logits = _run(network, {key: array[..., numbers] for key, array in inputs.items()})[0]
        return cross_entropy(logits, torch.tensor(important[numbers]).float())

    _descend(
        network,
        lambda: loss(chance.choice(learned, BATCH)),
        lambda: loss(checked).item(),
        len(learned) // copies,
        3e-4,
        lambda done: None,
    )
    return network


def _descend(
    network: nn.Module,
    batch_loss: Callable[[], Tensor],
    check_loss: Callable[[], float],
    examples: int,
    rate: float,
    report: Callable[[float], None],
) -> None:
    """Train, and keep the weights with the lowest `check_loss`, which may be the initial ones."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05)
    steps = min(max(examples // BATCH, 8), 50)
    best, best_weights, waited = np.inf, network.state_dict(), 0
    for done in range(0, MAX_STEPS, steps):
        report(done / MAX_STEPS)
        network.eval()
        with torch.no_grad():
            loss = check_loss()
        waited = 0 if loss < best - 0.002 else waited + 1
        if loss < best:
            best, best_weights = loss, copy.deepcopy(network.state_dict())
        if waited == PATIENCE or best < 0.01:
            break
        network.train()
        for _ in range(steps):
            optimiser.zero_grad()
            batch_loss().backward()
            optimiser.step()
    network.load_state_dict(best_weights)
    network.eval()


def _weigh(logits: np.ndarray, important: np.ndarray) -> tuple[np.ndarray, float]:
    """Logistic regression: a bias and a weight for each row, and their loss.

    No weight is negative. The first, the shipped logit's, is never 0, since some utterances have no other score.
    """
    rows = np.vstack([np.ones(len(important)), logits])
    start = np.eye(len(rows))[1]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        sums, pull = weights @ rows, np.r_[0, (weights - start)[1:]]
        value = np.sum(np.logaddexp(0, sums) - important * sums) + pull @ pull / 2
        return value, rows @ (expit(sums) - important) + pull

    bounds = [(None, None), (0.1, None), *[(0, None)] * (len(logits) - 1)]
    found = minimize(loss, start, jac=True, bounds=bounds)
    return found.x, float(found.fun)


def _with_sensors_lost(
    name: str, shipped: np.ndarray, outputs: BranchOutputs, chance: np.random.Generator
) -> Sample:
    """The examples, then the same with branches missing at random, as they will be in some meetings."""
    both = {
        key: np.hstack([rows, rows * (chance.random(len(shipped)) > 2 * _SENSOR_LOSS)])
        for key, rows in outputs.items()
    }
    return fusion_inputs(name, np.tile(shipped, 2), both)


def _with_listeners_lost(clip: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    kept = np.r_[True, chance.random(PLACES - 1) > _SENSOR_LOSS]
    return clip * np.tile(kept, len(clip) // PLACES)[:, None, None]


def _run(network: nn.Module, inputs: Sample) -> Tensor:
    return network(*map(torch.from_numpy, inputs.values()))[0]


@torch.no_grad()
def _predict(network: BranchNetwork, branch: Branch, clips: Clips, numbers: np.ndarray) -> np.ndarray:
    parts = strips(branch, ((number, clips[number]) for number in numbers))
    return np.hstack([_run(network, inputs).numpy() for _, inputs in parts])


def _share_of_each(important: np.ndarray, share: float, chance: np.random.Generator) -> np.ndarray:
    chosen = np.zeros(len(important), bool)
    for kind in (False, True):
        numbers = chance.permutation(np.flatnonzero(important == kind))
        chosen[numbers[: round(share * len(numbers))]] = True
    return chosen


def _fewest(important: np.ndarray) -> int:
    return int(min(important.sum(), (~important).sum()))
