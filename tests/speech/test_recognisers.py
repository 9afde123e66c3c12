"""The graphs that Roombox builds, against the reference implementations."""

import os
import shutil
from pathlib import Path

import librosa
import numpy as np
import pytest

from appliance.inference.hub import ModelFiles
from appliance.inference.onnx_runtime import OnnxRuntimeEngine
from appliance.speech.recognisers import moonshine, whisper
from appliance.speech.recognisers.encoder_decoder.decoding import DecoderState, Hypothesis, greedy
from appliance.speech.recognisers.mel import log_mel
from appliance.speech.recognisers.moonshine import with_capitals
from appliance.speech.speakers import voice_activity
from tests.speech.graphs import float_engine

SOUND = (librosa.chirp(fmin=100, fmax=4000, sr=16000, duration=2) * np.hanning(32000) * 0.3).astype(
    np.float32
)


def test_the_mel_spectrogram_is_librosas():
    power = librosa.feature.melspectrogram(
        y=np.pad(SOUND, (0, 16000)), sr=16000, n_fft=400, hop_length=160, n_mels=80
    )
    assert np.allclose(log_mel(SOUND, 3), librosa.power_to_db(power[:, :-1]) / 40 + 1, atol=1e-3)


def test_moonshines_encoder_is_the_published_one(tmp_path):
    source = ModelFiles().fetch(moonshine.MODEL) / moonshine.MODEL.files[0]
    (ours,) = float_engine(moonshine.ENCODER, tmp_path).run({"sound": SOUND})
    assert np.allclose(ours, OnnxRuntimeEngine(source).run({"input_values": SOUND[None]})[0][0], atol=1e-3)


def test_whisper_gives_the_reference_logits(tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder, tokens, features = (
        ModelFiles().fetch(whisper.BASE),
        [50258, 50259, 50359, 50363],
        log_mel(SOUND, 30),
    )
    with torch.no_grad():
        model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
        expected = model(torch.tensor(features[None]), decoder_input_ids=torch.tensor([tokens])).logits[0, -1]
    encoder, decoder = (float_engine(graph, tmp_path) for graph in whisper.graphs(whisper.BASE, ModelFiles()))
    (encoding,) = encoder.run({"sound": features})
    state = DecoderState(decoder, whisper.read_layout(whisper.BASE, ModelFiles()), [encoding], "float32")
    logits = [state.step([token])[0][0] for token in tokens][-1]
    assert np.abs(logits - expected.numpy()).max() < 0.01


def test_building_the_voice_detector_writes_nothing_into_the_models_folder(tmp_path):
    source = Path(
        shutil.copy(ModelFiles().fetch(voice_activity.MODEL) / voice_activity.MODEL.files[0], tmp_path)
    )
    os.utime(tmp_path, (0, 0))
    assert len(voice_activity.GRAPH.build(source, "int8")) < source.stat().st_size / 2
    assert tmp_path.stat().st_mtime == 0


class ScriptedDecoder:
    """A decoder that says the given tokens."""

    def __init__(self, tokens):
        self.tokens = iter(tokens)

    def step(self, _):
        return np.eye(9)[[next(self.tokens)]], np.ones((1, 4))

    def keep(self, rows):
        pass


@pytest.mark.parametrize(
    ("said", "kept"),
    [([1, 2, *[3, 4] * 50], [1, 2, 3, 4]), ([5, 5, 5, 5, 6, 0], [5, 5, 5, 5, 6]), ([7] * 50, [7])],
)
def test_a_loop_is_cut_and_a_stammer_is_kept(said, kept):
    assert greedy(ScriptedDecoder(said), np.array([[8]]), [90], end=0, banned=[8])[0].tokens == kept


def test_words_that_always_have_a_capital_get_it():
    said = "i think i'm due on fridays in june, i.e. we may march to an iPad sundae"
    assert with_capitals(said) == "I think I'm due on Fridays in June, i.e. we may march to an iPad sundae"


def test_repeating_itself_makes_a_decoder_no_surer():
    assert Hypothesis([1, 2, 3, 1, 2, 3, 1, 2], [-1, -1, -1, -1, 0, 0, 0, 0]).mean_log_probability() == -1
