"""The V-NV network: a verbal and a nonverbal branch, and their fusion (Nihei and Nakano, 4.2.3 and 6.3).

Everything after the text encoder is a convolution along the meeting's utterances, so each is judged in
context, and TensorRT builds it in INT8.
"""

import torch
from torch import Tensor, nn

from appliance.analysis.timing import TIMING_FEATURES
from appliance.analysis.verbal import LEXICAL_FEATURES


class Context(nn.Module):
    """Residual convolutions that reach sum(dilations) utterances to either side."""

    def __init__(self, width: int, dilations: tuple[int, ...], dropout: float) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(width, width, 3, padding=dilation, dilation=dilation),
                nn.ReLU(),
                nn.Dropout(dropout),
                nn.Conv1d(width, width, 1),
            )
            for dilation in dilations
        )

    def forward(self, x: Tensor) -> Tensor:
        for block in self.blocks:
            x = x + block(x)
        return torch.relu(x)


class Fusion(nn.Module):
    """Inputs and output are (1, channels, utterances). Verbal inputs are zero where there is no English text.

    The output's rows are logits: important, decision, action, and important by the nonverbal branch alone.
    """

    def __init__(self, text_width: int, width: int = 128, dropout: float = 0.2) -> None:
        super().__init__()
        half = width // 2
        self.nonverbal = nn.Sequential(
            nn.Conv1d(TIMING_FEATURES, half, 1), nn.ReLU(), Context(half, (1, 2, 4), dropout)
        )
        self.nonverbal_score = nn.Conv1d(half, 1, 1)
        self.text = nn.Sequential(nn.Dropout(dropout), nn.Conv1d(text_width, width, 1))
        self.lexical = nn.Conv1d(LEXICAL_FEATURES, width, 1)
        self.fused = nn.Sequential(
            nn.Conv1d(width + half, width, 1),
            Context(width, (1, 2, 4, 8, 16), dropout),
            nn.Conv1d(width, 3, 1),
        )

    def forward(self, timing: Tensor, lexical: Tensor, text: Tensor) -> Tensor:
        nonverbal = self.nonverbal(timing)
        verbal = torch.relu(self.text(text) + self.lexical(lexical))
        return torch.cat([self.fused(torch.cat([verbal, nonverbal], 1)), self.nonverbal_score(nonverbal)], 1)


class VerbalNonverbal(nn.Module):
    def __init__(self, encoder: nn.Module, text_width: int, width: int = 128, dropout: float = 0.2) -> None:
        super().__init__()
        self.encoder = encoder
        self.text_width = text_width
        self.fusion = Fusion(text_width, width, dropout)
        # For training only: a score from the words alone, and how much less of an ICSI meeting is summarised.
        self.text_score = nn.Conv1d(text_width, 3, 1)
        self.icsi_offset = nn.Parameter(torch.tensor(-1.2))

    def embed(self, tokens: Tensor, owners: Tensor, utterances: int) -> Tensor:
        """(1, text_width, utterances): the mean state of each utterance's tokens."""
        if not len(tokens):
            return torch.zeros(1, self.text_width, utterances, device=tokens.device)
        states = self.encoder(input_ids=tokens.long(), attention_mask=tokens > 0).last_hidden_state
        member = (owners.reshape(-1, 1) == torch.arange(utterances, device=tokens.device)).float()
        return (states.flatten(0, 1).T.float() @ (member / member.sum(0).clamp(min=1)))[None]
