"""`roombox train` from raw sensor files to a model in use."""

import random
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from appliance.analysis import room_model
from appliance.analysis.room_model import MODELS
from appliance.analysis.room_scoring import rescore
from appliance.errors import RoomboxError
from appliance.inference.backends import open_backend
from appliance.signals.extract import read_signals
from appliance.training.comparison import compare
from tests import room_meetings
from tests.conftest import ROOT
from tests.room_meetings import mark, planted_meeting, roombox_train

PLANTS = {
    "HS": room_meetings.head_motion,
    "SS": room_meetings.speech_spectrum,
    "SI": room_meetings.speech_intensity,
    "HP": room_meetings.head_pose,
}


def rescored(library, meeting_id):
    return rescore(
        library.load(meeting_id).utterances,
        partial(read_signals, library.folder(meeting_id), library.config, {}),
        library.root / MODELS,
        open_backend(library.config.inference),
    )


@pytest.mark.parametrize("name", PLANTS)
def test_a_label_in_one_signal_is_found_and_shuffled_labels_change_nothing(name, library, tmp_path, request):
    plant = PLANTS[name] if name == "HS" else partial(PLANTS[name], request.getfixturevalue("shared_data"))
    truths = dict(planted_meeting(library, tmp_path, plant, seed) for seed in range(3))

    chance = random.Random(0)
    for meeting_id, truth in truths.items():
        mark(library, meeting_id, chance.sample(truth, len(truth)))
    shuffled = roombox_train(library)
    print(shuffled["said"])
    assert name in [each["name"] for each in shuffled["branches"]]
    assert not any(each["used"] for each in shuffled["branches"])
    assert (shuffled["switched"], shuffled["model"]) == (False, None)

    for meeting_id, truth in truths.items():
        mark(library, meeting_id, truth)
    found = roombox_train(library)
    print(found["said"])
    branch = next(each for each in found["branches"] if each["name"] == name)
    assert branch["used"]
    assert min(branch["auroc"], found["comparison"]["new"]) > 0.9
    assert (found["switched"], found["model"]) == (True, 1)
    assert not set(found["held_out"]) & set(found["trained_on"])


def test_a_japanese_room_trains_on_its_words_switches_and_goes_back(library, tmp_path, caplog):
    plant, models = room_meetings.japanese_words, library.root / MODELS
    truths = dict(planted_meeting(library, tmp_path, plant, seed) for seed in range(4))
    unseen, _ = truths.popitem()
    shipped = library.load(unseen).utterances
    for meeting_id, truth in truths.items():
        mark(library, meeting_id, truth)
    first = roombox_train(library)
    assert first["switched"]
    assert rescored(library, unseen)[1] == ["words"]
    later, truth = planted_meeting(library, tmp_path, plant, 4)
    assert roc_auc_score(truth, [each.importance for each in library.load(later).utterances]) > 0.9
    stored = b"".join(path.read_bytes() for path in models.rglob("*") if path.is_file())
    assert not any(word.encode() in stored for word in ("予算", "決定", "承認"))

    # The same labels give a model that is no better, and the rival is now the room's own.
    again = roombox_train(library)
    assert again["comparison"]["current"] == first["comparison"]["new"]
    assert (again["switched"], again["model"]) == (False, 1)
    assert [path.name for path in (models / "importance").iterdir()] == ["1"]

    (models / "importance/1/V.int8.onnx").write_bytes(b"damaged")
    assert rescored(library, unseen) == (shipped, [])
    assert "train --back" in caplog.text
    assert roombox_train(library, "--back")["model"] is None
    assert rescored(library, unseen) == (shipped, [])
    with pytest.raises(RoomboxError, match="nothing to go back"):
        roombox_train(library, "--back")


def test_models_are_gone_back_through_in_order_and_one_command_runs_at_a_time(tmp_path):
    for _ in range(11):
        with room_model.drafting(tmp_path) as draft:
            (draft / "graph").touch()
            with pytest.raises(RoomboxError, match="is running"):
                room_model.go_back(tmp_path)
            room_model.adopt(draft)
    assert [room_model.go_back(tmp_path).name for _ in range(2)] == ["10", "9"]


def test_a_room_without_a_model_loads_no_library_beyond_the_shipped_models(tmp_path):
    code = (
        "import sys, pathlib, appliance.analysis.importance; shipped = {name.split('.')[0] for name in sys.modules};"
        "from appliance.analysis.room_scoring import rescore;"
        "assert rescore([1], None, pathlib.Path(sys.argv[1]), None) == ([1], []);"
        "assert {name.split('.')[0] for name in sys.modules} - set(sys.stdlib_module_names) <= shipped"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], cwd=ROOT, check=True)


def test_a_model_is_better_only_beyond_chance_and_beyond_guessing():
    chance, important = np.random.default_rng(0), np.arange(200) < 60

    def scores(strength):
        return np.round(strength * important + chance.normal(size=200), 1)

    current, new = scores(1), scores(3)
    found = compare(important, current, new)
    assert found.better
    assert (found.current, found.new) == pytest.approx(
        [roc_auc_score(important, each) for each in (current, new)]
    )
    assert 2 <= sum(compare(important, scores(1), scores(1)).better for _ in range(400)) <= 20
    assert not compare(important, scores(-3), np.zeros(200)).better
