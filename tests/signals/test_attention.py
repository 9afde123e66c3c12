import numpy as np
import pytest

from appliance.signals.attention import attention, bearings
from appliance.signals.streams import ELSEWHERE, TABLE


def looking(angles, camera=(0, 0)):
    pose = np.random.default_rng(0).normal(0, 2, (60 * len(angles), 6))
    pose[:, 3:5] += np.repeat(angles, 60, axis=0) + camera
    return pose


def test_the_next_seat_clockwise_is_on_the_left():
    assert bearings(3, range(4), clockwise=True) == {0: 45, 1: 0, 2: -45}
    assert bearings(0, range(3), clockwise=False) == {1: -30, 2: 30}


@pytest.mark.parametrize("seats", [2, 3, 4, 6])
@pytest.mark.parametrize(("share", "camera"), [(0.5, (0, 0)), (0.9, (15, -12)), (0.7, (-20, 12))])
def test_seats_are_told_apart_wherever_the_camera_stands(seats, share, camera):
    others = bearings(1, range(seats), clockwise=True)
    angles = [*((0, share * bearing) for bearing in others.values()), (-20, 0)] * 3 + [(0, -100)]
    assert attention(looking(angles, camera), others)[30::60].tolist() == [*others, TABLE] * 3 + [ELSEWHERE]


def test_someone_who_faces_one_neighbour_throughout_is_not_centred_on_them():
    assert (attention(looking([(0, 30)] * 10), bearings(0, range(4), clockwise=True)) == 1).all()


def test_no_face_is_no_attention():
    pose = looking([(0, 0)] * 3)
    pose[60:120] = np.nan
    assert np.isnan(attention(pose, {1: 0})[30::60]).tolist() == [False, True, False]
