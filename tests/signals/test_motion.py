import numpy as np
import pytest

from appliance.signals import motion
from appliance.signals.gestures import gestures
from appliance.signals.streams import NOD, SHAKE, runs
from tests.signals.heads import imu_rows, swing
from tools.evaluation.signals import gesture_recall

TIME = np.arange(1001) / 50


def found(head):
    spans = [(start / 30, end / 30, kind) for start, end, kind in runs(gestures(head)) if kind]
    return [(round(start_s), round(end_s), kind) for start_s, end_s, kind in spans]


@pytest.mark.parametrize("person", [1, 2])
def test_real_recordings_separate_nod_shake_and_stillness_in_any_mounting(shared_data, person):
    assert gesture_recall(shared_data, person, mountings=3).min() >= 0.95


@pytest.mark.parametrize("mounting", range(3))
@pytest.mark.parametrize(("degrees", "hertz"), [(2.5, 3.5), (4, 2), (10, 1)])
def test_small_and_quick_gestures_are_found_too(mounting, degrees, hertz):
    rows = imu_rows(TIME, swing(TIME, 3, 5, degrees, hertz), swing(TIME, 12, 14, degrees, hertz), mounting)
    assert found(motion.from_imu([rows], 600)) == [(3, 5, NOD), (12, 14, SHAKE)]


def test_looking_round_and_down_is_no_gesture_but_one_quick_dip_is_a_nod():
    yaw = np.interp(TIME, [1, 1.5, 3, 3.5, 5, 5.5, 7, 7.5], [0, 30, 30, -30, -30, 30, 30, 0])
    pitch = np.interp(TIME, [10, 10.5, 12, 12.5, 16.2, 16.5, 16.8], [0, 25, 25, 0, 0, 10, 0])
    assert found(motion.from_imu([imu_rows(TIME, pitch, yaw)], 600)) == [(16, 17, NOD)]


def test_a_camera_tells_a_nod_from_a_larger_sway():
    time, pose = np.arange(600) / 30, np.zeros((600, 6))
    pose[:, 3], pose[:, 4], pose[:, 5] = swing(time, 2, 4), swing(time, 6, 8), swing(time, 10, 18, 20, 1)
    assert found(motion.from_pose(pose)) == [(2, 4, NOD), (6, 8, SHAKE)]


def test_without_gravity_there_is_speed_but_no_gesture():
    rows = imu_rows(TIME, swing(TIME, 3, 5))
    rows[:, 4:] = np.nan
    head = motion.from_imu([rows], 600)
    assert np.isnan(gestures(head)).all()
    assert motion.speed(head)[95:145].max() == pytest.approx(6 * 2 * np.pi * 2, rel=0.05)
    assert motion.speed(head)[200:].max() < 2


def test_a_table_in_blocks_gives_what_it_gives_whole():
    rows = imu_rows(TIME, swing(TIME, 3, 5))
    whole, parts = (motion.from_imu(np.split(rows, cuts), 600) for cuts in ([], [170, 171, 213]))
    np.testing.assert_allclose(parts.turning, whole.turning, atol=1e-4)
    np.testing.assert_allclose(parts.up, whole.up, atol=1e-4)
    assert np.isnan(motion.from_imu([], 600).turning).all()


def test_a_short_hole_is_bridged_and_a_long_one_is_missing():
    times = TIME[((TIME < 2) | (TIME > 2.2)) & ((TIME < 5) | (TIME > 6))]
    values = motion.on_grid(times, times[:, None], 630)[:, 0]
    assert values[:150] == pytest.approx(np.arange(150) / 30, abs=0.02)
    assert np.isnan(values[152:179]).all() and np.isnan(values[602:]).all()


def test_the_spectrogram_shows_a_rhythm_in_its_band():
    bands = motion.spectrogram(20 + 10 * np.sin(2 * np.pi * 4 * np.arange(300) / 30))
    assert bands.shape == (300, 15)
    assert bands[150] == pytest.approx(10 * np.eye(15)[3], abs=1e-3)


@pytest.mark.parametrize(("rest", "active"), [(0.5, 12), (6, 60)])
def test_moving_adapts_to_the_sensors_noise(rest, active):
    truth = np.arange(3000) % 300 < 60
    speeds = np.where(truth, active, rest) * np.random.default_rng(0).lognormal(0, 0.4, 3000)
    assert np.mean(motion.moving(speeds) == truth) > 0.97


@pytest.mark.parametrize(("speed", "expected"), [(0.6, 0), (40, 1)])
def test_one_cluster_is_not_split(speed, expected):
    assert (motion.moving(speed * np.random.default_rng(0).lognormal(0, 0.4, 900)) == expected).all()
