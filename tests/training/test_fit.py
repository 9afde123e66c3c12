"""Training and export, on a tiny encoder and meetings in which one word makes an utterance important."""

import random

import numpy as np
import pytest

from appliance.analysis.importance import TEXT_WIDTH, ImportanceModel
from appliance.analysis.verbal import word_pieces
from appliance.config.processing import InferenceSettings
from appliance.inference.backends import open_backend
from tools.corpora.labels import LabelledMeeting, Word, examples, split_at_pauses

PIECES = ["[PAD]", "[unused0]", "[UNK]", "[CLS]", "[SEP]", "!", "the", "and", "that", "you", "budget"]


def planted(seed):
    chance, words = random.Random(seed), []
    for turn in range(40):
        important = chance.random() < 0.3
        texts = chance.sample(
            [*chance.choices(PIECES[6:10], k=3), *["budget" if important else "the"] * 2], 5
        )
        words += [
            Word(turn % 3, 3 * turn + n / 4, 3 * turn + (n + 1) / 4, text, important)
            for n, text in enumerate(texts)
        ]
    return LabelledMeeting(str(seed), "ami", str(seed), words)


def test_words_are_cut_at_pauses_and_at_15_s():
    steady = [Word(0, n, n + 0.8, "a") for n in range(20)]
    other = [Word(1, 1, 2, "b"), Word(1, 2.29, 3, "c", important=True), Word(1, 3.3, 4, "d")]
    assert [len(run) for run in split_at_pauses(steady + other)] == [15, 2, 1, 5]
    assert examples(steady + other).labels[:, 0].tolist() == [False, True, False, False]


def test_a_planted_cue_is_learnt_and_survives_export(tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from tools.evaluation.measures import measure
    from tools.importance.export import export
    from tools.importance.fit import Inputs, Recipe, fit, predict
    from tools.importance.network import VerbalNonverbal

    torch.manual_seed(0)
    torch.set_num_threads(1)
    vocabulary = tmp_path / "pieces.txt"
    vocabulary.write_text("\n".join(PIECES))
    tokenizer = word_pieces(vocabulary)
    config = transformers.BertConfig(
        vocab_size=len(PIECES), hidden_size=TEXT_WIDTH, num_hidden_layers=1, intermediate_size=32
    )
    network = VerbalNonverbal(transformers.BertModel(config, add_pooling_layer=False), TEXT_WIDTH, width=16)
    fit(
        network,
        tokenizer,
        [planted(seed) for seed in range(20)],
        Recipe(epochs=5, fusion_rate=3e-3, memory=0.9),
    )
    unseen, calibration = examples(planted(99).words), Inputs.of(examples(planted(0).words).utterances)
    with torch.no_grad():
        export(network, vocabulary, [calibration.tensors(network, tokenizer)], tmp_path)

    model = ImportanceModel(open_backend(InferenceSettings(backend="cpu")), tmp_path)
    scores = np.array([each.importance for each in model.score(unseen.utterances)])
    assert measure([unseen], [scores])["AUROC"] > 0.95
    assert np.abs(scores - 1 / (1 + np.exp(-predict(network, tokenizer, unseen.utterances)[0]))).max() < 0.05
