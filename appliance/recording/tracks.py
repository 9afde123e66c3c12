"""Signals that are kept in a recording folder: NumPy files of float32 rows that start with their time.

    pose-N.npy     a person's head position and rotation in each frame that has been analysed
    marks-N.npy    head events: gesture, attention, then for the camera and the IMU 0 where each gave data

N is the person's seat. They expire with the media, and erasing a span blanks its rows.
"""

import os
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from appliance.system.files import replacing


def pose_file(folder: Path, seat: int) -> Path:
    return folder / f"pose-{seat}.npy"


def head_events_file(folder: Path, seat: int) -> Path:
    return folder / f"marks-{seat}.npy"


def save_track(path: Path, rows: np.ndarray) -> None:
    with replacing(path) as draft:
        np.save(draft, np.ascontiguousarray(rows, np.float32))


def extend_track(path: Path, kept: int, rows: np.ndarray) -> None:
    """Put rows after the first `kept`. The header is updated last, so a kill leaves a valid, shorter file."""
    if not kept:
        save_track(path, rows)
        return
    with path.open("r+b") as file:
        npy.read_magic(file)
        (_, columns), _, dtype = npy.read_array_header_1_0(file)
        file.seek(kept * columns * dtype.itemsize, os.SEEK_CUR)
        file.write(rows.astype(dtype).tobytes())
        file.flush()
        os.fdatasync(file.fileno())
        file.seek(0)  # NumPy leaves room in a header for the first axis to grow.
        shape = (kept + len(rows), columns)
        npy.write_array_header_1_0(file, {"descr": dtype.str, "fortran_order": False, "shape": shape})


def blank_tracks(folder: Path, start_s: float, end_s: float) -> None:
    for path in folder.glob("[!.]*.npy"):
        rows = np.load(path)
        rows[(rows[:, 0] >= start_s) & (rows[:, 0] < end_s), 1:] = np.nan
        save_track(path, rows)
