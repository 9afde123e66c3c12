"""Measure head pose on Pointing'04 and gestures on real head-worn IMU recordings.

    python -m tools.evaluation.signals DATA

DATA holds video/pointing04/ and imu/.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from appliance.config import Config
from appliance.signals import attention, gestures, motion, pose
from appliance.signals.faces import FaceTracker
from appliance.signals.streams import NOD, SHAKE, TABLE

ACTIVITIES = {"idle": 0, "nod": NOD, "shake": SHAKE}


def pointing(data: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each person, within 30 degrees of pan: the true pitch and yaw, and the tracker's poses."""
    folder, tracker = data / "video" / "pointing04", FaceTracker(Config())
    people = defaultdict(list)
    with (folder / "labels.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if abs(int(row["pan_deg"])) <= 30:
                tracker.forget()
                found = tracker.find(np.asarray(cv2.imread(str(folder / row["file"]), cv2.IMREAD_COLOR_RGB)))
                seen = np.full(6, np.nan) if found is None else found
                people[row["person"]].append([int(row["tilt_deg"]), -int(row["pan_deg"]), *seen])
    return [(np.array(rows)[:, :2], np.array(rows)[:, 2:]) for rows in people.values()]


def pose_errors(people: list[tuple[np.ndarray, np.ndarray]], *, from_rest: bool = True) -> np.ndarray:
    """The mean error in pitch and yaw. It is NaN if any face was missed."""
    errors = [(pose.from_rest(seen) if from_rest else seen)[:, 3:5] - true for true, seen in people]
    return np.abs(np.vstack(errors)).mean(axis=0)


def attention_accuracy(people: list[tuple[np.ndarray, np.ndarray]], camera_off: float = 0) -> float:
    """Each person is seat 0 of four, and holds each level pose, and each that is 30 degrees down, for 2 s."""
    right = []
    for true, seen in people:
        used = (true[:, 0] == -30) & (np.abs(true[:, 1]) < 30) | (true[:, 0] == 0) & (true[:, 1] % 30 == 0)
        expected = np.where(true[used, 0] < 0, TABLE, 2 - true[used, 1] / 30)
        rows = np.repeat(seen[used] + np.array([0, 0, 0, 0, camera_off, 0]), 2 * motion.RATE, axis=0)
        faced = attention.attention(rows, attention.bearings(0, range(4), clockwise=True))
        right.append(faced[motion.RATE :: 2 * motion.RATE] == expected)
    return float(np.concatenate(right).mean())


def imu_recordings(data: Path, person: int, mountings: int) -> Iterator[tuple[int, motion.HeadMotion]]:
    """Each activity by each of the two sensors, as worn and then turned at random."""
    turns = [np.eye(3), *Rotation.random(mountings, np.random.default_rng(0)).as_matrix()]
    for activity, label in ACTIVITIES.items():
        table = np.loadtxt(
            data / "imu" / f"{activity}_p{person}.csv", delimiter=",", skiprows=1, usecols=range(13)
        )
        seconds = (table[:, 0] - table[0, 0]) / 1000
        for first in (1, 7):
            gravity, turning = table[:, first : first + 3], table[:, first + 3 : first + 6]
            for turn in turns:
                rows = np.column_stack([seconds, turning @ turn, gravity @ turn])
                yield label, motion.from_imu([rows], int(seconds[-1] * motion.RATE))


def gesture_recall(data: Path, person: int, mountings: int) -> np.ndarray:
    """For stillness, nods and shakes: the share of rows that get that label, in the worst recording."""
    worst = np.ones(len(ACTIVITIES))
    for label, head in imu_recordings(data, person, mountings):
        worst[label] = min(worst[label], np.mean(gestures.gestures(head) == label))
    return worst


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    people = pointing(data)
    print(f"Pointing'04: {sum(len(true) for true, _ in people)} pictures of {len(people)} people")
    for name, from_rest in (("from each person's median", True), ("each picture alone", False)):
        print(
            "  {}: pitch {:.1f}, yaw {:.1f} degrees".format(name, *pose_errors(people, from_rest=from_rest))
        )
    for off in (0, 10, 20):
        print(f"  attention, camera {off} degrees off: {attention_accuracy(people, off):.1%}")
    for person in (1, 2):
        recall = gesture_recall(data, person, mountings=20)
        print("IMU, person {}: still {:.1%}, nod {:.1%}, shake {:.1%}".format(person, *recall))


if __name__ == "__main__":
    main()
