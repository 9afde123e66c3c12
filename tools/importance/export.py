"""A fitted network becomes the graphs that the appliance runs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from torch import Tensor

from appliance.analysis.importance import FUSION, TEXT_ENCODER, VOCABULARY
from appliance.analysis.verbal import WINDOW_TOKENS
from appliance.inference.graph import Graph, Weights
from appliance.training.quantize import export_int8
from tools.importance.network import VerbalNonverbal

# The only word pieces that English words without punctuation or numbers can reach.
_READ_PIECES = re.compile(r"\[(PAD|UNK|CLS|SEP)]|'|(##)?([a-z0-9]*[a-z][a-z0-9]*|[0-9]{1,2})")
_INPUTS = ("timing", "lexical", "text")


def export(
    network: VerbalNonverbal, vocabulary: Path, samples: Sequence[tuple[Tensor, ...]], folder: Path
) -> None:
    """`samples` are inputs of the fusion, from training meetings, that set the ranges of its integers."""
    weights = {name: tensor.numpy() for name, tensor in network.encoder.state_dict().items()}
    pieces = vocabulary.read_text(encoding="utf-8").split("\n")
    kept = [index for index, piece in enumerate(pieces) if _READ_PIECES.fullmatch(piece)]
    weights["embeddings.word_embeddings.weight"] = weights["embeddings.word_embeddings.weight"][kept]
    (folder / VOCABULARY).write_text("".join(f"{pieces[index]}\n" for index in kept), encoding="utf-8")
    config: Any = network.encoder.config
    graph = text_encoder(weights, config.num_hidden_layers, config.num_attention_heads)
    (folder / TEXT_ENCODER).write_bytes(graph)
    named = [
        {name: tensor.numpy() for name, tensor in zip(_INPUTS, sample, strict=True)} for sample in samples
    ]
    export_int8(
        network.fusion, named, {name: {2: "utterances"} for name in (*_INPUTS, "output")}, folder / FUSION
    )


def text_encoder(weights: Weights, layers: int, heads: int) -> bytes:
    """BERT with 8-bit weights and float arithmetic: 8-bit activations of TensorRT's kind ruin its output."""
    g = Graph(weights, "packed")
    tokens = g.input("tokens", ["windows", WINDOW_TOKENS], np.int32)
    places = weights["embeddings.position_embeddings.weight"][:WINDOW_TOKENS]
    width = places.shape[1]
    x = g.op(
        "Add",
        g.embed(tokens, "embeddings.word_embeddings"),
        places + weights["embeddings.token_type_embeddings.weight"][0],
    )
    x = g.norm(x, "embeddings.LayerNorm", 1e-12)
    present = g.op("Min", g.op("Cast", g.op("Unsqueeze", tokens, [1, 2]), to=TensorProto.FLOAT), 1.0)
    mask = g.op("Mul", g.op("Sub", present, 1.0), 1e4)
    for number in range(layers):
        layer = f"encoder.layer.{number}"
        queries, keys, values = (
            g.op(
                "Reshape",
                g.linear(x, f"{layer}.attention.self.{part}"),
                [-1, WINDOW_TOKENS, heads, width // heads],
            )
            for part in ("query", "key", "value")
        )
        heard, _ = g.attend(
            g.transpose(queries, 0, 2, 1, 3),
            g.transpose(keys, 0, 2, 3, 1),
            g.transpose(values, 0, 2, 1, 3),
            width // heads,
            mask,
        )
        heard = g.op("Reshape", g.transpose(heard, 0, 2, 1, 3), [-1, WINDOW_TOKENS, width])
        x = g.op("Add", x, g.linear(heard, f"{layer}.attention.output.dense"))
        x = g.norm(x, f"{layer}.attention.output.LayerNorm", 1e-12)
        hidden = g.gelu(g.linear(x, f"{layer}.intermediate.dense"))
        x = g.norm(
            g.op("Add", x, g.linear(hidden, f"{layer}.output.dense")), f"{layer}.output.LayerNorm", 1e-12
        )
    return g.serialise({"states": x})
