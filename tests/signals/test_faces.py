import shutil
import zipfile

import av
import cv2
import numpy as np
import pytest

from appliance.config import Config
from appliance.errors import InputError, RoomboxError
from appliance.recording.folder import Video
from appliance.recording.tracks import pose_file
from appliance.recording.video import make_playable
from appliance.signals import face_models
from appliance.signals.extract import seat_signals
from appliance.signals.faces import FaceTracker
from appliance.signals.streams import TABLE
from tests.recordings import with_microphones
from tests.signals.heads import portrait, write_film, write_looks
from tools.evaluation.signals import pointing, pose_errors


def filmed(folder, duration_s, start_s=0):
    videos = [Video(file="a.mp4", seat=0, start_s=start_s)]
    with_microphones([f"{name}.flac" for name in "ABCD"], duration_s, videos=videos).save(folder)


def test_pose_on_pointing04(shared_data):
    pitch, yaw = pose_errors(pointing(shared_data))
    assert pitch <= 10 and yaw <= 5


def test_the_nearest_face_counts_and_a_small_one_is_found(shared_data):
    picture, tracker = np.full((360, 640, 3), 128, np.uint8), FaceTracker(Config())
    assert tracker.find(picture) is None
    picture[20:128, 480:624] = cv2.resize(portrait(shared_data, pan=30), (144, 108))
    far = tracker.find(picture)
    picture[50:338, :384] = cv2.resize(portrait(shared_data, pan=-30), (384, 288))
    near = tracker.find(picture)
    assert far[4] < -15 and near[4] > 15
    assert far[0] > 0 > near[0] and far[2] / near[2] == pytest.approx(384 / 144, rel=0.15)


def test_a_late_video_gives_pose_and_attention_on_the_meetings_clock(tmp_path, shared_data):
    write_looks(tmp_path / "a.mp4", shared_data)
    filmed(tmp_path, 10, start_s=2)
    seat, *others = seat_signals(tmp_path, ["attention", "head_speed"], Config())
    assert others == [{}] * 3
    assert np.isnan(seat["attention"][:59]).all()
    assert seat["attention"][90::60].tolist() == [1, 2, TABLE, 3]
    assert seat["head_speed"][100] < 5 and seat["head_speed"][114:126].max() > 50
    other_way = Config.model_validate({"signals": {"seating": "anticlockwise"}})
    assert seat_signals(tmp_path, ["attention"], other_way)[0]["attention"][90::60].tolist() == [
        3,
        2,
        TABLE,
        1,
    ]


def test_an_interrupted_analysis_goes_on_and_a_finished_one_needs_no_model(tmp_path, shared_data):
    write_looks(tmp_path / "a.mp4", shared_data)
    filmed(tmp_path, 8)

    def interrupt(step, done):
        if done > 0.11:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        seat_signals(tmp_path, ["head_pose"], Config(), interrupt)
    assert len(np.load(pose_file(tmp_path, 0))) == 37
    pose = seat_signals(tmp_path, ["head_pose"], Config())[0]["head_pose"]
    assert np.load(pose_file(tmp_path, 0))[:, 0] == pytest.approx(np.arange(80) / 10)
    no_models = Config.model_validate({"inference": {"model_folder": tmp_path}})
    np.testing.assert_array_equal(seat_signals(tmp_path, ["head_pose"], no_models)[0]["head_pose"], pose)


def test_a_phones_sideways_video_is_read_upright(tmp_path, shared_data):
    write_film(tmp_path / "lying.mp4", [np.rot90(portrait(shared_data, pan=-30))] * 5)
    with av.open(str(tmp_path / "lying.mp4")) as source, av.open(str(tmp_path / "phone.mp4"), "w") as target:
        copy = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = copy
                target.mux(packet)
    content = bytearray((tmp_path / "phone.mp4").read_bytes())
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (tmp_path / "phone.mp4").write_bytes(content)
    make_playable(tmp_path / "phone.mp4", tmp_path / "a.mp4")
    filmed(tmp_path, 1)
    seat_signals(tmp_path, ["head_pose"], Config())
    _, yaw, roll = np.load(pose_file(tmp_path, 0))[-1, 4:]
    assert yaw > 15 and abs(roll) < 15


def test_a_model_folder_is_used_and_checked(tmp_path):
    with pytest.raises(InputError, match="missing"):
        face_models.fetch(tmp_path)
    folder = shutil.copytree(face_models.fetch(None), tmp_path / face_models.SUBFOLDER)
    assert face_models.fetch(tmp_path) == folder
    (folder / face_models.MESH).write_bytes(b"other")
    with pytest.raises(InputError, match="SHA-256"):
        face_models.fetch(tmp_path)


def test_a_download_that_fails_or_differs_is_not_kept(tmp_path, monkeypatch):
    for name, value in {"XDG_CACHE_HOME": tmp_path, "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    with pytest.raises(RoomboxError, match=r"can't download .* inference\.model_folder"):
        face_models.fetch(None)
    with zipfile.ZipFile(tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        about = "mediapipe-0.10.21.dist-info"
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
        for name in face_models.SHA256:
            wheel.writestr(f"mediapipe/{name}", "other")
    with pytest.raises(RoomboxError, match="wrong SHA-256"):
        face_models.fetch(None)
    assert not list(tmp_path.rglob("*.tflite"))
