"""Train the shipped V-NV model on AMI's and ICSI's training meetings, and export it.

    python -m tools.train_importance CORPORA CHECKPOINT [--export-only] [--models DIR]
    python -m tools.train_importance CORPORA --cross-validate 3 [--scores FILE]

CORPORA holds the official annotations as ami/ and icsi/. CHECKPOINT receives the float weights.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from transformers import BertModel

from appliance.analysis.importance import TEXT_WIDTH
from appliance.analysis.verbal import word_pieces
from appliance.cli.context import progress_bar
from appliance.inference.hub import SHIPPED, HubModel, ModelFiles
from tools.corpora.labels import LabelledMeeting, examples
from tools.corpora.summaries import read_split
from tools.evaluation.measures import measure
from tools.importance.augment import random_view
from tools.importance.export import export
from tools.importance.fit import Inputs, Recipe, fit, predict
from tools.importance.network import VerbalNonverbal

MINILM = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ("config.json", "model.safetensors", "vocab.txt"),
)


def new_network() -> VerbalNonverbal:
    torch.manual_seed(Recipe.seed)
    return VerbalNonverbal(
        BertModel.from_pretrained(ModelFiles().fetch(MINILM), add_pooling_layer=False), TEXT_WIDTH
    )


def load_network(checkpoint: Path) -> VerbalNonverbal:
    network = new_network()
    network.load_state_dict(torch.load(checkpoint, weights_only=True))
    return network.eval()


def train(meetings: list[LabelledMeeting], vocabulary: Path) -> VerbalNonverbal:
    network = new_network().to("cuda" if torch.cuda.is_available() else "cpu")
    with progress_bar() as progress:
        fit(network, word_pieces(vocabulary), meetings, Recipe(), progress)
    return network.cpu()


def cross_validate(meetings: list[LabelledMeeting], folds: int, vocabulary: Path) -> dict[str, np.ndarray]:
    """Print each corpus's measures, every meeting scored by a model that never saw its group."""
    groups = sorted({meeting.group for meeting in meetings})
    scores = {}
    for fold in range(folds):
        held_out = set(groups[fold::folds])
        network = train([meeting for meeting in meetings if meeting.group not in held_out], vocabulary)
        for meeting in (meeting for meeting in meetings if meeting.group in held_out):
            scores[meeting.name] = predict(
                network, word_pieces(vocabulary), examples(meeting.words).utterances
            )[0]
    for corpus in ("ami", "icsi"):
        chosen = [meeting for meeting in meetings if meeting.corpus == corpus]
        print(
            corpus, measure([examples(each.words) for each in chosen], [scores[each.name] for each in chosen])
        )
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("checkpoint", type=Path, nargs="?")
    goal.add_argument("--cross-validate", type=int, metavar="FOLDS")
    parser.add_argument("--export-only", action="store_true", help="use the checkpoint as it is")
    parser.add_argument("--scores", type=Path, help="an .npz for cross-validation's logits, by meeting")
    parser.add_argument("--models", type=Path, default=SHIPPED)
    arguments = parser.parse_args()

    meetings = [
        each for corpus in ("ami", "icsi") for each in read_split(arguments.corpora, corpus, "training")
    ]
    vocabulary = ModelFiles().fetch(MINILM) / "vocab.txt"
    if arguments.cross_validate:
        scores = cross_validate(meetings, arguments.cross_validate, vocabulary)
        if arguments.scores:
            np.savez(arguments.scores, allow_pickle=False, **scores)
        return
    if not arguments.export_only:
        torch.save(train(meetings, vocabulary).half().state_dict(), arguments.checkpoint)
    network, chance = load_network(arguments.checkpoint), random.Random(0)
    views = [Inputs.of(random_view(meeting.words, chance).utterances) for meeting in meetings[::5]]
    with torch.no_grad():
        samples = [view[:400].tensors(network, word_pieces(vocabulary)) for view in views]
    export(network, vocabulary, samples, arguments.models)


if __name__ == "__main__":
    main()
