"""The three nonverbal network structures (Nihei and Nakano, 4.2.1, Table 6), and their fusion (4.2.3).

Each network is a Sequential whose last part gives the two logits, so `network[:-1]` gives FC2's output.
A unimodal one takes (batch, branch.planes, branch.window, branch.bands).
"""

from collections.abc import Callable

import torch
from torch import nn

from appliance.analysis.branches import PLACES, Branch
from appliance.training.room_networks import KERNELS
from tools.comparison.paper import UNITS, Paper3dCnn

_ALEXNET_LAYERS = ((24, True), (64, True), (96, False), (96, False), (64, True))
_WIDE = 256


def cnn_2d(branch: Branch) -> nn.Sequential:
    """Each seat is convolved apart, by a quarter of the kernels, and the seats first meet in FC1.

    That is section 4.2.1's account. Kernels that spanned the seats as channels would be the 3D-CNN again.
    """
    convolutions = nn.Sequential(
        nn.ChannelShuffle(branch.components),  # Puts each person's components side by side.
        nn.Conv2d(branch.planes, KERNELS, branch.kernel, groups=PLACES),
        nn.ReLU(),
        nn.Conv2d(KERNELS, KERNELS, branch.kernel, groups=PLACES),
        nn.ReLU(),
        nn.MaxPool2d(branch.pool),
        nn.Dropout(0.25),
    )
    return _with_dense_layers(convolutions, branch, UNITS)


def alexnet(branch: Branch) -> nn.Sequential:
    """Five convolutions with the seats as channels; the first, second and last are pooled in time."""
    convolutions, planes = nn.Sequential(), branch.planes
    for kernels, pooled in _ALEXNET_LAYERS:
        convolution = nn.Conv2d(planes, kernels, branch.kernel, padding="same")
        # With torch's default, little of the input reaches the fifth layer.
        nn.init.kaiming_normal_(convolution.weight)
        convolutions.extend([convolution, nn.ReLU(), *([nn.MaxPool2d((2, 1))] if pooled else [])])
        planes = kernels
    return _with_dense_layers(convolutions, branch, _WIDE)


def _with_dense_layers(convolutions: nn.Sequential, branch: Branch, units: int) -> nn.Sequential:
    with torch.no_grad():
        size = convolutions(torch.zeros(1, branch.planes, branch.window, branch.bands)).numel()
    dense = nn.Sequential(
        nn.Flatten(), nn.Linear(size, units), nn.ReLU(), nn.Dropout(0.5), nn.Linear(units, units), nn.ReLU()
    )
    return nn.Sequential(convolutions, dense, nn.Sequential(nn.Dropout(0.5), nn.Linear(units, 2)))


def fusion(size: int) -> nn.Sequential:
    """Over the frozen unimodal networks' FC2 outputs, side by side."""
    return nn.Sequential(
        nn.Linear(size, _WIDE), nn.ReLU(), nn.Linear(_WIDE, _WIDE), nn.ReLU(), nn.Linear(_WIDE, 2)
    )


STRUCTURES: dict[str, Callable[[Branch], nn.Sequential]] = {
    "2D-CNN": cnn_2d,
    "AlexNet": alexnet,
    "3D-CNN": lambda branch: Paper3dCnn(branch).planar(),
}
