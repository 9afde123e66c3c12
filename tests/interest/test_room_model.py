"""The group-interest HMMs, and fitting the video stream to a room's ratings."""

from functools import partial

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from sklearn.metrics import roc_auc_score

from appliance.analysis.interest import hmm
from appliance.analysis.interest.find import find_interest
from appliance.analysis.interest.group import video_frames
from appliance.config import Config
from appliance.recording.folder import Person, Recording
from appliance.signals.extract import read_signals
from appliance.store import interest
from appliance.store.library import Library
from appliance.training.hmm import fit_stream
from appliance.training.interest import fit_room_interest
from tests.interest.talks import calm, store
from tests.signals.heads import HEADER, imu_rows

DURATION_S = 450


def test_decoding_agrees_with_hmmlearn(monkeypatch):
    monkeypatch.setattr(hmm, "FRAME_WEIGHT", 1)
    chance = np.random.default_rng(0)
    high = np.repeat(chance.random(40) < 0.3, 15).astype(float)
    frames = chance.normal(size=(600, 2)) + high[:, None]
    stream = fit_stream([frames], [high], 1)
    neutral, lively = stream.neutral, stream.high
    reference = GaussianHMM(2)
    reference.startprob_ = np.array([lively.leaving, neutral.leaving]) / (lively.leaving + neutral.leaving)
    reference.transmat_ = [[1 - neutral.leaving, neutral.leaving], [lively.leaving, 1 - lively.leaving]]
    reference.means_, reference.covars_ = neutral.means + lively.means, neutral.variances + lively.variances
    assert hmm.chance_of_high([(stream, frames, 1)]) == pytest.approx(reference.predict_proba(frames)[:, 1])


def test_the_audio_weight_decides_which_stream_is_heard_and_a_blind_camera_is_left_out():
    chance = np.random.default_rng(0)
    truths = np.repeat(chance.random((2, 80)) < 0.3, 15, axis=1).astype(float)
    frames = [chance.normal(size=(1200, 2)) + 2 * each[:, None] for each in truths]
    audio, video = (fit_stream([rows], [truth], 2) for rows, truth in zip(frames, truths, strict=True))

    def followed(weight, seen=frames[1]):
        chances = hmm.chance_of_high([(audio, frames[0], weight), (video, seen, 1 - weight)])
        return [roc_auc_score(truth, chances) > 0.9 for truth in truths]

    assert followed(0.9) == followed(0.5, frames[1] * np.nan) == [True, False]
    assert followed(0.1) == [False, True]


def test_video_frames_average_the_heads_that_were_seen():
    turned = np.zeros((90, 6))
    turned[60:, 4] = -40
    seats = [{"head_speed": np.full(60, np.e - 1)}, {"head_speed": np.zeros(30), "head_pose": turned}, {}]
    expected = [[0.5, 0], [1, 0], [np.nan, 40], [np.nan, np.nan]]
    assert video_frames(seats, 3.5) == pytest.approx(np.array(expected), nan_ok=True)


def allowing(library):
    return Library(library.root, Config.model_validate({"interest": {"voice_and_video": True}}))


def find(library, meeting_id):
    folder = library.folder(meeting_id)
    return find_interest(
        calm(DURATION_S),
        [],
        DURATION_S,
        partial(read_signals, folder, library.config, {}),
        library.root / "models",
        library.config,
    )


def meet(library, seed, rated=lambda lively: lively):
    """A calm meeting in which a head moves in some intervals. Gives its id, and which those are."""
    lively, utterances = np.random.default_rng(seed).random(DURATION_S // 15) < 0.35, calm(DURATION_S)
    plain = find_interest(utterances, [], DURATION_S, None, library.root, Config())
    meeting_id = store(library, utterances, plain)
    time = np.arange(DURATION_S * 25) / 25
    rows = imu_rows(time, np.sin(2 * np.pi * time) * np.where(lively, 5, 1)[(time // 15).astype(int)])
    np.savetxt(
        library.folder(meeting_id) / "imu.csv", rows, "%.4f", delimiter=",", header=HEADER, comments=""
    )
    Recording(duration_s=DURATION_S, people=[Person(seat=0, name="", imu="imu.csv")]).save(
        library.folder(meeting_id)
    )
    for number, high in enumerate(rated(lively)):
        interest.rate(library.db, meeting_id, 15 * number, 5 if high else 2)
    return meeting_id, lively


def test_a_room_learns_from_its_ratings_only_with_the_setting_and_enough_of_them(library):
    room = allowing(library)
    assert fit_room_interest(room) is None
    meet(library, 0)
    assert "with both in 1." in fit_room_interest(room)
    meet(library, 1), meet(library, 2)
    assert "voice_and_video is off" in fit_room_interest(library)
    unseen, lively = meet(library, 3, rated=lambda _: [])
    before = find(room, unseen)

    assert "now used" in fit_room_interest(room)
    after = find(room, unseen)
    assert roc_auc_score(lively, [each.level for each in after.interest]) > 0.95
    assert after.inputs == [*before.inputs, "head motion"]
    assert find(library, unseen) == before

    (library.root / "models/interest.json").write_text("{")
    assert find(room, unseen) == before


def test_ratings_that_the_heads_dont_explain_change_nothing(library):
    for seed in range(3):
        meet(library, seed, rated=np.random.default_rng(100 + seed).permutation)
    assert "nothing changes" in fit_room_interest(allowing(library))
    assert not (library.root / "models/interest.json").exists()
