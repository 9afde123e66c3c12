"""The paper's 3D-CNN (Nihei and Nakano, 4.2.1), and the same function in a form that TensorRT builds in INT8.

TensorRT refuses a quantized Conv3d. But the first kernel spans all four seats without padding, so it is a
2D kernel that has the seats as channels, and it leaves a depth of one for the layers after it.
"""

import torch
from torch import Tensor, nn

from appliance.analysis.branches import PLACES, Branch
from appliance.training.room_networks import KERNELS, planar_convolutions, step_features

UNITS = 128


class Paper3dCnn(nn.Module):
    """From 15 s windows, (batch, channels, branch.window, bands, 4 seats), to the softmax's two logits."""

    def __init__(self, branch: Branch) -> None:
        super().__init__()
        self.branch = branch
        self.convolutions = nn.Sequential(
            nn.Conv3d(branch.components, KERNELS, (*branch.kernel, PLACES)),
            nn.ReLU(),
            nn.Conv3d(KERNELS, KERNELS, (*branch.kernel, 1)),
            nn.ReLU(),
            nn.MaxPool3d((*branch.pool, 1)),
        )
        self.dense = nn.Sequential(
            nn.Flatten(),
            nn.Dropout(0.25),
            nn.Linear(branch.steps(branch.window) * step_features(branch), UNITS),
            nn.ReLU(),
            nn.Dropout(0.5),
            nn.Linear(UNITS, UNITS),
            nn.ReLU(),
        )
        self.classes = nn.Sequential(nn.Dropout(0.5), nn.Linear(UNITS, 2))

    def features(self, windows: Tensor) -> Tensor:
        """FC2's output, which the fusions take."""
        return self.dense(self.convolutions(windows))

    def forward(self, windows: Tensor) -> Tensor:
        return self.classes(self.features(windows))

    @torch.no_grad()
    def planar(self) -> nn.Sequential:
        """The same function of `seats_as_channels(windows)`. Its first part is `planar_convolutions`."""
        convolutions = planar_convolutions(self.branch, self.branch.planes)
        weights = self.convolutions.state_dict()
        convolutions.load_state_dict(
            {name: seats_as_channels(each) if each.ndim == 5 else each for name, each in weights.items()}
        )
        return nn.Sequential(convolutions, self.dense, self.classes).train(self.training)


def seats_as_channels(windows: Tensor) -> Tensor:
    return windows.permute(0, 1, 4, 2, 3).flatten(1, 2)
