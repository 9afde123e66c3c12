"""The 8-bit networks hear the same with and without VNNI, and nearly the same as in float32.

With VNNI, integer products are exact. Without it they are exact too if the right factor is a constant or small.
"""

from unittest.mock import Mock

import numpy as np
import onnx
import pytest
import soundfile
from scipy.special import log_softmax

from appliance.inference.hub import ModelFiles
from appliance.inference.onnx_runtime import OnnxRuntimeEngine
from appliance.speech.recognisers import moonshine
from appliance.speech.recognisers.encoder_decoder.decoding import DecoderState
from appliance.speech.speakers import voice_activity
from tests.speech.graphs import float_engine


@pytest.fixture(scope="module")
def speech(shared_data):
    files = sorted((shared_data / "speech/librispeech_test_other").glob("*.flac"))[::5][:8]
    sounds = [soundfile.read(file, 128_000, dtype="float32")[0] for file in files]
    return [sound * np.float32(0.06 / sound.std()) for sound in sounds]


@pytest.fixture(scope="module")
def decoder():
    return moonshine.DECODER.path(ModelFiles(), "int8")


def test_no_variable_factor_of_the_decoder_can_overflow_16_bits(decoder):
    graph = onnx.load(decoder).graph
    factors = {node.input[1] for node in graph.node if node.op_type == "MatMulInteger"}
    variables = factors - {tensor.name for tensor in graph.initializer}
    engine = Mock(**{"run.return_value": [np.zeros((1, 1))] * len(graph.output)})
    DecoderState(engine, moonshine.LAYOUT, [np.random.default_rng(0).normal(size=(50, 416))]).step([1])
    (inputs,) = engine.run.call_args.args
    assert variables
    assert all(2 * 255 * np.abs(inputs[name].astype(int)).max() < 2**15 for name in variables)


def test_the_decoder_expects_the_same_tokens_as_in_float32(decoder, speech, tmp_path):
    encoder = OnnxRuntimeEngine(moonshine.ENCODER.path(ModelFiles(), "int8"))
    encodings = [encoder.run({"sound": sound})[0] for sound in speech]
    exact = DecoderState(float_engine(moonshine.DECODER, tmp_path), moonshine.LAYOUT, encodings, "float32")
    quantised = DecoderState(OnnxRuntimeEngine(decoder), moonshine.LAYOUT, encodings)
    tokens, divergences = np.ones(len(speech), int), []
    for _ in range(12):
        expected, found = (log_softmax(state.step(tokens)[0], axis=1) for state in (exact, quantised))
        divergences.append((np.exp(expected) * (expected - found)).sum(axis=1))
        tokens = expected.argmax(axis=1)
    assert np.mean(divergences) < 0.002


def test_the_voice_detector_gives_the_probabilities_of_float32(speech, tmp_path):
    inputs = {"input_values": np.concatenate(speech)[None, None, :640_000].reshape(4, 1, -1)}
    graph = voice_activity.GRAPH
    engines = float_engine(graph, tmp_path), OnnxRuntimeEngine(graph.path(ModelFiles(), "int8"))
    expected, found = (np.exp(engine.run(inputs)[0][..., 0]) for engine in engines)
    assert np.abs(found - expected).mean() < 0.004
