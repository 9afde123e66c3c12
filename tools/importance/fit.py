"""Fitting the V-NV network, text encoder included, to labelled meetings."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from appliance.analysis.timing import timing_features
from appliance.analysis.verbal import english_words, lexical_features, pack
from appliance.meeting import Progress, Utterance, no_progress
from tools.corpora.labels import LabelledMeeting
from tools.importance.augment import random_view
from tools.importance.network import VerbalNonverbal


@dataclass(frozen=True)
class Recipe:
    epochs: int = 4
    stretch: int = 192
    """Utterances in one step."""
    encoder_rate: float = 6e-5
    fusion_rate: float = 6e-4
    text_loss: float = 0.5
    kind_loss: float = 0.3
    kind_emphasis: float = 8
    """Decisions and action items are rare, so each counts this many times."""
    icsi_weight: float = 0.5
    length_power: float = 0.25
    memory: float = 0.997
    """How much of the moving average of the weights remains after each step."""
    seed: int = 0


@dataclass(frozen=True)
class Inputs:
    """What the network reads of a meeting, computed by the appliance's own feature code."""

    timing: np.ndarray
    lexical: np.ndarray
    spoken: list[list[str]]
    seats: list[int]

    @classmethod
    def of(cls, utterances: Sequence[Utterance]) -> "Inputs":
        spoken = english_words(utterances)
        seats = [utterance.seat for utterance in utterances]
        return cls(timing_features(utterances), lexical_features(spoken, utterances), spoken, seats)

    def __getitem__(self, part: slice) -> "Inputs":
        return Inputs(self.timing[:, part], self.lexical[:, part], self.spoken[part], self.seats[part])

    def tensors(self, network: VerbalNonverbal, tokenizer: Tokenizer) -> tuple[Tensor, Tensor, Tensor]:
        """The fusion's inputs: timing, lexical and text."""
        windows = pack(self.spoken, self.seats, tokenizer)
        timing, lexical, tokens, owners = (
            torch.tensor(array, device=network.icsi_offset.device)
            for array in (self.timing, self.lexical, windows.tokens, windows.owners)
        )
        return timing[None], lexical[None], network.embed(tokens, owners, len(self.seats))


@dataclass(frozen=True)
class Step:
    inputs: Inputs
    shares: np.ndarray
    word_counts: np.ndarray
    corpus: str


def fit(
    network: VerbalNonverbal,
    tokenizer: Tokenizer,
    meetings: Sequence[LabelledMeeting],
    recipe: Recipe,
    progress: Progress = no_progress,
) -> None:
    """Train in place. The weights that remain are a moving average, which varies less from run to run."""
    chance = random.Random(recipe.seed)
    encoder = set(network.encoder.parameters())
    rates = [recipe.encoder_rate, recipe.fusion_rate]
    groups = [
        list(network.encoder.parameters()),
        [each for each in network.parameters() if each not in encoder],
    ]
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], weight_decay=0.05, fused=True)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(recipe.memory))
    network.train()
    for epoch in range(recipe.epochs):
        steps = [step for meeting in meetings for step in _steps(meeting, recipe, chance)]
        chance.shuffle(steps)
        for number, step in enumerate(steps):
            done = (epoch + (number + 1) / len(steps)) / recipe.epochs
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / 0.05, 1.1 - done)
            optimiser.zero_grad()
            _loss(network, tokenizer, step, recipe).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            average.update_parameters(network)
            progress("Training", done)
    network.load_state_dict(average.module.state_dict())
    network.eval()


@torch.no_grad()
def predict(network: VerbalNonverbal, tokenizer: Tokenizer, utterances: Sequence[Utterance]) -> np.ndarray:
    """The float network's logits, (4, utterances)."""
    return network.fusion(*Inputs.of(utterances).tensors(network, tokenizer))[0].cpu().numpy()


def _steps(meeting: LabelledMeeting, recipe: Recipe, chance: random.Random) -> Iterator[Step]:
    view = random_view(meeting.words, chance)
    inputs = Inputs.of(view.utterances)
    for first in range(-chance.randrange(recipe.stretch), len(view.utterances), recipe.stretch):
        part = slice(max(first, 0), first + recipe.stretch)
        yield Step(inputs[part], view.shares[part], view.word_counts[part], meeting.corpus)


def _loss(network: VerbalNonverbal, tokenizer: Tokenizer, step: Step, recipe: Recipe) -> Tensor:
    timing, lexical, text = step.inputs.tensors(network, tokenizer)
    logits = torch.cat([network.fusion(timing, lexical, text), network.text_score(text)], 1)[0]
    # The targets are shares of words, which is what a summary's reader meets.
    targets = torch.tensor(step.shares.T[[0, 1, 2, 0, 0, 1, 2]], dtype=torch.float32, device=logits.device)
    kinds = recipe.kind_loss
    if step.corpus == "icsi":  # Its summaries are sparser, and its sections are not AMI's.
        logits, kinds = logits + network.icsi_offset, 0
    rows = np.array([1, kinds, kinds, 0.5, *(recipe.text_loss * np.array([1, kinds, kinds]))])
    weights = np.outer(rows, step.word_counts**recipe.length_power) / recipe.stretch
    weights[[1, 2, 5, 6]] *= 1 + (recipe.kind_emphasis - 1) * step.shares.T[[1, 2, 1, 2]]
    weights *= recipe.icsi_weight if step.corpus == "icsi" else 1
    weights_tensor = torch.tensor(weights, dtype=torch.float32, device=logits.device)
    return cross_entropy(logits, targets, weight=weights_tensor, reduction="sum")
