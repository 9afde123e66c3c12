"""The networks of a room's own model: the paper's five branches and its two fusions.

Dense layers are 1 x 1 convolutions along the utterances, so they are quantized as the shipped model's are.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from appliance.analysis.branches import FUSIONS, WORD_BUCKETS, Branch
from appliance.analysis.room_scoring import BRANCH_FEATURES, graph_path
from appliance.training.quantize import Sample, export_int8

KERNELS = 32
_WORD_WIDTH = 32
_FUSION_UNITS = 256


def planar_convolutions(branch: Branch, planes: int) -> nn.Sequential:
    """C1, C2 and P1 over (batch, planes, frames, bands)."""
    return nn.Sequential(
        nn.Conv2d(planes, KERNELS, branch.kernel),
        nn.ReLU(),
        nn.Conv2d(KERNELS, KERNELS, branch.kernel),
        nn.ReLU(),
        nn.MaxPool2d(branch.pool),
    )


def step_features(branch: Branch) -> int:
    """How many values P1 gives for each step of time."""
    return KERNELS * ((branch.bands - 2 * (branch.kernel[1] - 1)) // branch.pool[1])


class BranchNetwork(nn.Module):
    """From a strip to (1, 1 + BRANCH_FEATURES, clips): each clip's logit, then its features.

    The layers are the paper's, but FC1 reads the mean and the root mean square of P1 over the utterance, not
    every step of a padded window. For SS that is 115 thousand weights in place of 21 million.
    """

    def __init__(self, branch: Branch) -> None:
        super().__init__()
        self.words = None if branch.signal else nn.Embedding(WORD_BUCKETS, _WORD_WIDTH)
        if self.words:  # A word that training never met then adds next to nothing.
            nn.init.normal_(self.words.weight, std=0.01)
        self.convolutions = planar_convolutions(branch, branch.planes if branch.signal else _WORD_WIDTH)
        self.width = step_features(branch)
        self.dense = nn.Sequential(
            nn.BatchNorm1d(2 * self.width, eps=1e-4, momentum=0.5),
            nn.Dropout(0.25),
            nn.Conv1d(2 * self.width, BRANCH_FEATURES, 1),
            nn.ReLU(),
            nn.Dropout(0.5),
            nn.Conv1d(BRANCH_FEATURES, BRANCH_FEATURES, 1),
            nn.ReLU(),
        )
        self.score = nn.Sequential(nn.Dropout(0.5), nn.Conv1d(BRANCH_FEATURES, 1, 1))

    def forward(self, strip: Tensor, shares: Tensor) -> Tensor:
        if self.words:
            strip = self.words(strip).sum(1).permute(0, 3, 1, 2)
        steps = self.convolutions(strip).transpose(2, 3).reshape(1, self.width, -1)
        features = self.dense(torch.cat([steps @ shares, ((steps * steps) @ shares + 1e-6).sqrt()], 1))
        return torch.cat([self.score(features), features], 1)

    def export(self, name: str, samples: Sequence[Sample], version: Path) -> None:
        axes = {"strip": {2: "frames"}, "shares": {1: "steps", 2: "clips"}, "output": {2: "clips"}}
        export_int8(self, samples, axes, graph_path(version, name))


class FusionNetwork(nn.Module):
    """The paper's two layers over the frozen branches' features, added to a weighted sum of logits.

    At first the output equals the shipped model's logit, so that a few labels only have to correct it.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        count = len(FUSIONS[name])
        self.weights: Tensor
        self.bias: Tensor
        self.register_buffer("weights", torch.eye(1 + count)[0].reshape(1, -1, 1))
        self.register_buffer("bias", torch.zeros(1))
        last = nn.Conv1d(_FUSION_UNITS, 1, 1, bias=False)
        nn.init.normal_(last.weight, std=1e-3)
        self.dense = nn.Sequential(
            nn.Conv1d(count * BRANCH_FEATURES, _FUSION_UNITS, 1),
            nn.ReLU(),
            nn.Conv1d(_FUSION_UNITS, _FUSION_UNITS, 1),
            nn.ReLU(),
            last,
        )

    def forward(self, logits: Tensor, features: Tensor) -> Tensor:
        return (logits * self.weights).sum(1, keepdim=True) + self.bias + self.dense(features)

    def export(self, name: str, samples: Sequence[Sample], version: Path) -> None:
        axes = {key: {2: "utterances"} for key in ("logits", "features", "output")}
        export_int8(self, samples, axes, graph_path(version, name))
