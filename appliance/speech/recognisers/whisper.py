"""Whisper (Radford et al., 2022), which recognises and identifies about a hundred languages."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

import numpy as np
import safetensors.numpy

from appliance.inference.backends import Backend
from appliance.inference.derived import DerivedGraph
from appliance.inference.engine import Precision, ShapeRange
from appliance.inference.hub import HubModel, ModelFiles
from appliance.meeting import SAMPLE_RATE
from appliance.speech.clips import Window
from appliance.speech.recognisers.encoder_decoder.alignment import FrameClock
from appliance.speech.recognisers.encoder_decoder.decoding import DecoderState
from appliance.speech.recognisers.encoder_decoder.layout import Layout
from appliance.speech.recognisers.encoder_decoder.recogniser import GRAPH_CODE, EncoderDecoder
from appliance.speech.recognisers.mel import log_mel

_FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
BASE = HubModel("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb", _FILES)
SMALL = HubModel("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d", _FILES)
SHAPES = {"sound": ShapeRange((80, 100), (80, 3000), (80, 3000))}


class Whisper(EncoderDecoder):
    window_s = 28
    frame_clock = FrameClock(frame_samples=320, lead_s=0.04)
    tokens_per_s = 15

    def __init__(self, model: HubModel, backend: Backend, pool: Executor) -> None:
        self._generation = backend.files.read_json(model, "generation_config.json")
        self.languages = {name.strip("<|>"): token for name, token in self._generation["lang_to_id"].items()}
        self.layout = read_layout(model, backend.files)
        self.end_token = self._generation["eos_token_id"]
        vocabulary_size = backend.files.read_json(model, "config.json")["vocab_size"]
        self.banned_tokens = [
            *self._generation["suppress_tokens"],
            *range(self.end_token + 1, vocabulary_size),
        ]
        encoder, decoder = graphs(model, backend.files)
        super().__init__(encoder, SHAPES, decoder, backend, pool)

    def identify(self, windows: Sequence[Window]) -> list[dict[str, float]]:
        return list(self._pool.map(self._language_probabilities, windows))

    def _language_probabilities(self, window: Window) -> dict[str, float]:
        # A third of Whisper's usual 30 s is enough to tell the language, at a fifth of the cost.
        encoding = self._encode(log_mel(window.sound()[: 9 * SAMPLE_RATE], 10))
        state = DecoderState(self._decoder, self.layout, [encoding])
        logits, _ = state.step([self._generation["decoder_start_token_id"]])
        odds = np.exp(logits[0, list(self.languages.values())] - logits.max())
        return dict(zip(self.languages, (odds / odds.sum()).tolist(), strict=True))

    def _features(self, sound: np.ndarray) -> np.ndarray:
        return log_mel(sound, 30)

    def _prompt(self, language: str) -> list[int]:
        return [
            self._generation["decoder_start_token_id"],
            self.languages[language],
            self._generation["task_to_id"]["transcribe"],
            self._generation["no_timestamps_token_id"],
        ]


def read_layout(model: HubModel, files: ModelFiles) -> Layout:
    config = files.read_json(model, "config.json")
    return Layout(
        width=config["d_model"],
        heads=config["encoder_attention_heads"],
        layers=config["encoder_layers"],
        rotary_size=0,
        self_attention_norm="self_attn_layer_norm",
        cross_attention_norm="encoder_attn_layer_norm",
        encoder_feed_forward_norm="final_layer_norm",
        output_projection="out_proj",
    )


def graphs(model: HubModel, files: ModelFiles) -> tuple[DerivedGraph, DerivedGraph]:
    """The encoder and the decoder."""
    name, layout, code = Path(model.repository).name, read_layout(model, files), (Path(__file__), *GRAPH_CODE)
    heads = files.read_json(model, "generation_config.json")["alignment_heads"]
    return (
        DerivedGraph(f"{name}-encoder", model, _FILES[0], partial(_build_encoder, layout), code),
        DerivedGraph(f"{name}-decoder", model, _FILES[0], partial(_build_decoder, layout, heads), code),
    )


def _build_encoder(layout: Layout, weights_file: Path, precision: Precision) -> bytes:
    from appliance.inference.graph import Graph
    from appliance.speech.recognisers.encoder_decoder.graphs import finish_encoder

    weights = _weights(weights_file)
    g = Graph(weights, precision)
    x = g.op("Unsqueeze", g.input("sound", [80, "frames"]), [0])
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        x = g.gelu(
            g.op("Conv", x, weights[f"{name}.weight"], weights[f"{name}.bias"], pads=[1, 1], strides=[stride])
        )
    x = g.transpose(g.op("Squeeze", x, [0]), 1, 0)
    x = g.op("Add", x, g.first_rows(weights["encoder.embed_positions.weight"], x))
    return finish_encoder(g, x, layout, "encoder.", "")


def _build_decoder(
    layout: Layout, alignment_heads: Sequence[Sequence[int]], weights_file: Path, precision: Precision
) -> bytes:
    from appliance.inference.graph import Graph
    from appliance.speech.recognisers.encoder_decoder.graphs import decoder

    g = Graph(_weights(weights_file), precision)

    def feed_forward(x: str, layer: str) -> str:
        return g.linear(
            g.gelu(g.linear(g.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")), f"{layer}.fc2"
        )

    return decoder(g, layout, feed_forward, "layer_norm", alignment_heads)


def _weights(weights_file: Path) -> dict[str, np.ndarray]:
    return {
        name.removeprefix("model."): array
        for name, array in safetensors.numpy.load_file(weights_file).items()
    }
