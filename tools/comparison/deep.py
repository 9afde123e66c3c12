"""Training the networks as Nihei and Nakano did (6.3): AdaDelta, batches of 32, undersampled utterances."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from appliance.analysis.branches import BRANCHES, FUSIONS, Branch, clips
from appliance.signals.meeting import MeetingSignals
from tools.comparison.meetings import Observed, labels_of, undersample
from tools.comparison.networks import STRUCTURES, fusion

_BATCH = 32
Inputs = Callable[[Tensor], Tensor]
"""Gives a batch, for the numbers of its utterances."""


def network_scores(
    structure: str, training: Sequence[Observed], test: Sequence[Observed], epochs: int
) -> Iterator[tuple[str, np.ndarray]]:
    """The test utterances' probabilities by each branch's network, and by the fusion of several."""
    labels = labels_of(training)
    rows = torch.from_numpy(undersample(labels))
    targets = torch.from_numpy(labels).long()[rows]
    # Only the undersampled training utterances and the test utterances are read, in that order.
    used = [*rows.tolist(), *range(len(labels), len(labels) + len(labels_of(test)))]
    torch.manual_seed(0)

    def learn(network: nn.Sequential, inputs: Inputs) -> tuple[Tensor, np.ndarray]:
        network.to("cuda" if torch.cuda.is_available() else "cpu")
        _fit(network, inputs, targets, epochs)
        return _apply(network, inputs, len(used), len(targets))

    outputs = []
    for name in _readable_branches([*training, *test]):
        found = _clips(BRANCHES[name], [*training, *test], used)
        output, scores = learn(STRUCTURES[structure](BRANCHES[name]), partial(_padded, BRANCHES[name], found))
        outputs.append(output)
        yield f"{structure} {name}", scores
    if len(outputs) > 1:
        joined = torch.cat(outputs, dim=1)
        yield f"{structure} NV", learn(fusion(joined.shape[1]), joined.__getitem__)[1]


def _readable_branches(meetings: Sequence[Observed]) -> list[str]:
    """The nonverbal branches whose signal some meeting has."""
    signals = {signal for meeting in meetings for seat in meeting.signals for signal in seat}
    return [name for name in FUSIONS["NV"] if BRANCHES[name].signal in signals]


def _clips(branch: Branch, meetings: Sequence[Observed], used: Sequence[int]) -> dict[int, Tensor]:
    """The readable clips by their place in `used`, which numbers the utterances through all meetings."""
    places = {number: place for place, number in enumerate(used)}
    found, first = {}, 0
    for meeting in meetings:
        for index, clip in clips(
            branch, meeting.examples.utterances, MeetingSignals(dict(enumerate(meeting.signals)))
        ):
            if first + index in places:
                found[places[first + index]] = torch.from_numpy(clip[:, : branch.window]).half()
        first += len(meeting.labels)
    return found


def _padded(branch: Branch, found: dict[int, Tensor], numbers: Tensor) -> Tensor:
    """Every utterance is filled up to 15 s with blanks (4.2.2); one without the signal is all blank."""
    batch = torch.zeros(len(numbers), branch.planes, branch.window, branch.bands)
    for window, number in zip(batch, numbers.tolist(), strict=True):
        if number in found:
            window[:, : found[number].shape[1]] = found[number]
    return batch


def _fit(network: nn.Sequential, inputs: Inputs, targets: Tensor, epochs: int) -> None:
    device, optimiser = next(network.parameters()).device, torch.optim.Adadelta(network.train().parameters())
    for _ in range(epochs):
        for numbers in torch.randperm(len(targets)).split(_BATCH):
            optimiser.zero_grad()
            logits = network(inputs(numbers).to(device))
            nn.functional.cross_entropy(logits, targets[numbers].to(device)).backward()
            optimiser.step()


@torch.no_grad()
def _apply(network: nn.Sequential, inputs: Inputs, count: int, first_test: int) -> tuple[Tensor, np.ndarray]:
    """FC2's output for all utterances, and the probabilities of the test utterances."""
    device, body = next(network.parameters()).device, network.eval()[:-1]
    outputs = torch.cat([body(inputs(numbers).to(device)) for numbers in torch.arange(count).split(_BATCH)])
    return outputs.cpu(), network[-1](outputs[first_test:]).softmax(dim=1)[:, 1].cpu().numpy()
