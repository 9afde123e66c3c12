"""The speech networks as plain ONNX graphs, built on the device from the published weights.

An encoder takes one window of sound and gives its `memory`, (frames, width). A decoder takes one token for
each window of a batch and gives the next token's logits, where in the memory it looked, and its new cache.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import onnx
import safetensors.numpy
from onnx import numpy_helper

from appliance.inference.engine import Precision
from appliance.inference.graph import Graph, Weights
from appliance.speech.layouts import MOONSHINE, Layout, whisper_layout

MAX_POSITIONS = 1500


def moonshine_encoder(source: Path, precision: Precision) -> bytes:
    g = Graph(_moonshine_weights(source), precision)
    sound = g.op("Unsqueeze", g.input("sound", ["samples"]), [0, 1])
    # The first layer stays float: eight bits are too few for a waveform.
    x = g.op("Tanh", g.op("Conv", sound, g.weights["conv1.weight"], strides=[64]))
    x = g.op("InstanceNormalization", g.op("Reshape", x, [1, 1, -1]), np.ones(1, "f"), np.zeros(1, "f"))
    x = g.transpose(g.op("Reshape", x, [MOONSHINE.width, -1]), 1, 0)
    x = g.op("Add", g.op("Mul", x, g.weights["groupnorm.Mul"].ravel()), g.weights["groupnorm.Add"].ravel())
    x = g.gelu(g.conv(g.gelu(g.conv(x, "conv2", 7, 3)), "conv3", 3, 2))
    return _encoder_layers(g, x, MOONSHINE, "", "mlp.")


def moonshine_decoder(source: Path, precision: Precision, listening_heads: Sequence[Sequence[int]]) -> bytes:
    g = Graph(_moonshine_weights(source), precision)

    def feed_forward(x: str, layer: str) -> str:
        hidden = g.linear(g.norm(x, f"{layer}.final_layernorm"), f"{layer}.mlp.up_proj")
        value, gate = g.split(hidden, [4 * MOONSHINE.width] * 2)
        return g.linear(
            g.op("Mul", value, g.op("Mul", gate, g.op("Sigmoid", gate))), f"{layer}.mlp.down_proj"
        )

    return _decoder(g, MOONSHINE, feed_forward, "norm", listening_heads)


def whisper_encoder(source: Path, precision: Precision) -> bytes:
    weights, layout = _whisper_weights(source)
    g = Graph(weights, precision)
    x = g.op("Unsqueeze", g.input("sound", [80, "frames"]), [0])
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        x = g.gelu(
            g.op("Conv", x, weights[f"{name}.weight"], weights[f"{name}.bias"], pads=[1, 1], strides=[stride])
        )
    x = g.transpose(g.op("Squeeze", x, [0]), 1, 0)
    x = g.op("Add", x, g.first_rows(weights["encoder.embed_positions.weight"], x))
    return _encoder_layers(g, x, layout, "encoder.", "")


def whisper_decoder(source: Path, precision: Precision, listening_heads: Sequence[Sequence[int]]) -> bytes:
    weights, layout = _whisper_weights(source)
    g = Graph(weights, precision)

    def feed_forward(x: str, layer: str) -> str:
        return g.linear(
            g.gelu(g.linear(g.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")), f"{layer}.fc2"
        )

    return _decoder(g, layout, feed_forward, "layer_norm", listening_heads)


def voice_detector(source: Path, precision: Precision) -> bytes:
    """The published graph with its recurrent layers in 8 bits."""
    from onnxruntime.quantization import quantize_dynamic

    with NamedTemporaryFile() as file:
        # Given a path, it would write beside the model, where it may not.
        quantize_dynamic(onnx.load(source), file.name, ["LSTM"], per_channel=True)
        return Path(file.name).read_bytes()


def _encoder_layers(g: Graph, x: str, layout: Layout, prefix: str, feed_prefix: str) -> bytes:
    angles = [g.first_rows(table, x) for table in _rotary_tables(layout)]
    for number in range(layout.layers):
        layer = f"{prefix}layers.{number}"
        queries, keys, values = _project(g, x, layer, layout, angles)
        heard, _ = g.attend(
            g.transpose(queries, 1, 0, 2),
            g.transpose(keys, 1, 2, 0),
            g.transpose(values, 1, 0, 2),
            layout.head_size,
        )
        heard = g.op("Reshape", g.transpose(heard, 1, 0, 2), [-1, layout.width])
        x = g.op("Add", x, g.linear(heard, f"{layer}.self_attn.{layout.projection}"))
        hidden = g.gelu(
            g.linear(g.norm(x, f"{layer}.{layout.encoder_feed_norm}"), f"{layer}.{feed_prefix}fc1")
        )
        x = g.op("Add", x, g.linear(hidden, f"{layer}.{feed_prefix}fc2"))
    return g.serialise({"memory": g.norm(x, f"{prefix}layer_norm")})


def _decoder(
    g: Graph,
    layout: Layout,
    feed_forward: Callable[[str, str], str],
    final_norm: str,
    listening_heads: Sequence[Sequence[int]],
) -> bytes:
    """`listening_heads` are the (layer, head) pairs whose attention follows the sound being written down."""
    tokens, position = g.input("tokens", ["batch"], np.int32), g.input("position", [1], np.int32)
    memory = (
        g.input("memory", ["batch", "frames", layout.width], g.stored),
        g.input("turned", ["batch", layout.width, "frames"], g.stored),
        g.input("scales", ["batch", 1, layout.width]),
    )
    mask = g.input("mask", ["batch", 1, "frames"])
    x = g.embed(tokens, "decoder.embed_tokens")
    if not layout.rotary_size:
        x = g.op("Add", x, g.op("Gather", g.weights["decoder.embed_positions.weight"], position))
    angles = [g.op("Gather", table, position) for table in _rotary_tables(layout)]
    caches: dict[str, str] = {}
    looks = []
    for number in range(layout.layers):
        layer = f"decoder.layers.{number}"
        queries, *new = (g.op("Unsqueeze", part, [2]) for part in _project(g, x, layer, layout, angles))
        names = layout.caches[2 * number : 2 * number + 2]
        past = [g.input(name, ["batch", layout.heads, "past", layout.head_size]) for name in names]
        keys, values = (g.op("Concat", *pair, axis=2) for pair in zip(past, new, strict=True))
        caches |= {f"new_{names[0]}": keys, f"new_{names[1]}": values}
        heard, _ = g.attend(queries, g.transpose(keys, 0, 1, 3, 2), values, layout.head_size)
        heard = g.op("Reshape", heard, [-1, layout.width])
        x = g.op("Add", x, g.linear(heard, f"{layer}.self_attn.{layout.projection}"))

        heard, attention = _listen(g, g.norm(x, f"{layer}.{layout.cross_norm}"), memory, mask, layer, layout)
        x = g.op("Add", x, heard)
        x = g.op("Add", x, feed_forward(x, layer))
        if heads := [head for at, head in listening_heads if at == number]:
            looks.append(g.op("Gather", attention, heads, axis=1))
    logits = g.linear(g.norm(x, f"decoder.{final_norm}"), "decoder.embed_tokens")
    return g.serialise({"logits": logits, "attention": g.op("Concat", *looks, axis=1), **caches})


def _listen(
    g: Graph, x: str, memory: tuple[str, str, str], mask: str, layer: str, layout: Layout
) -> tuple[str, str]:
    """Cross-attention with the key and value projections moved from the memory to the one query.

    The result is the same. All layers then read one array and its transpose, where cached keys and values
    would be twelve or more of that size, and a decoding step is bound by how much memory it reads.
    """
    name = f"{layer}.encoder_attn"
    by_head = (layout.heads, layout.head_size, layout.width)
    to_keys, to_values = (g.weights[f"{name}.{part}_proj.weight"].reshape(by_head) for part in "kv")
    queries = g.transpose(g.op("Reshape", g.linear(x, f"{name}.q_proj"), [-1, *by_head[:2]]), 1, 0, 2)
    queries = g.transpose(g.op("MatMul", queries, to_keys * layout.head_size**-0.5), 1, 0, 2)
    by_frame, turned, scales = memory
    scores = g.product(g.op("Mul", queries, scales), turned)
    attention = g.op("Softmax", g.op("Add", scores, mask), axis=-1)
    heard = g.op("Mul", g.product(attention, by_frame), scales)
    heard = g.op("MatMul", g.transpose(heard, 1, 0, 2), to_values.transpose(0, 2, 1))
    heard = g.op("Reshape", g.transpose(heard, 1, 0, 2), [-1, layout.width])
    if f"{name}.v_proj.bias" in g.weights:
        heard = g.op("Add", heard, g.weights[f"{name}.v_proj.bias"])
    return g.linear(heard, f"{name}.{layout.projection}"), attention


def _project(g: Graph, x: str, layer: str, layout: Layout, angles: list[str]) -> list[str]:
    """Self-attention's queries, keys and values, each (rows, heads, head size)."""
    parts = g.linear(
        g.norm(x, f"{layer}.{layout.self_norm}"), *(f"{layer}.self_attn.{p}_proj" for p in "qkv")
    )
    parts = g.op("Reshape", parts, [-1, 3 * layout.heads, layout.head_size])
    queries, keys, values = g.split(parts, [layout.heads] * 3, axis=1)
    if angles:
        cosine, sine = angles
        swap = np.eye(layout.head_size, dtype=np.float32)[np.arange(layout.head_size) ^ 1]
        queries, keys = (
            g.op("Add", g.op("Mul", part, cosine), g.op("Mul", g.op("MatMul", part, swap), sine))
            for part in (queries, keys)
        )
    return [queries, keys, values]


def _rotary_tables(layout: Layout) -> list[np.ndarray]:
    """Cosines and signed sines, (positions, 1, head size), that turn neighbouring pairs of a head's values."""
    if not layout.rotary_size:
        return []
    rates = np.zeros(layout.head_size)
    rates[: layout.rotary_size] = np.repeat(
        10_000 ** -(np.arange(0, layout.rotary_size, 2) / layout.rotary_size), 2
    )
    angles = np.arange(MAX_POSITIONS)[:, None, None] * rates
    signs = np.resize([-1, 1], layout.head_size)
    return [np.cos(angles).astype(np.float32), (np.sin(angles) * signs).astype(np.float32)]


def _moonshine_weights(source: Path) -> Weights:
    """The published graph's dense weights are anonymous and transposed; the nodes that use them name them."""
    graph = onnx.load(source).graph
    branches = [attribute.g for node in graph.node if node.op_type == "If" for attribute in node.attribute]
    graphs = [graph, *branches]
    stored = {tensor.name: numpy_helper.to_array(tensor) for each in graphs for tensor in each.initializer}
    weights = {name.removesuffix("_merged_0").removeprefix("model."): array for name, array in stored.items()}
    for node in (node for each in graphs for node in each.node if len(node.input) == 2):
        if node.input[1].startswith("onnx::") and node.input[1] in stored:
            name = node.name.strip("/").replace("/", ".").removeprefix("model.")
            weights[name.replace("MatMul", "weight")] = stored[node.input[1]].T
    return weights


def _whisper_weights(source: Path) -> tuple[Weights, Layout]:
    weights = {
        name.removeprefix("model."): array for name, array in safetensors.numpy.load_file(source).items()
    }
    width = len(weights["encoder.conv1.bias"])
    layers = sum(name.startswith("encoder.") and name.endswith("fc1.bias") for name in weights)
    return weights, whisper_layout(width, layers)
