"""Time each signal, in seconds of one core for an hour of one seat.

    python -m tools.benchmarks.signals DATA

DATA holds meetings/ES2002a/, video/ and imu/.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from appliance.config import Config
from appliance.recording import imu
from appliance.recording.folder import Person, Recording, Video
from appliance.recording.importer import import_files
from appliance.recording.media import probe
from appliance.recording.video import make_playable
from appliance.signals.extract import seat_signals
from appliance.signals.head_events import find_head_events, load_head_events
from appliance.signals.streams import Signal

HOUR_S = 3600


@contextmanager
def timed(name: str, covers_s: float) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{name:<56}{(time.process_time() - start) * HOUR_S / covers_s:8.3f}")


def time_sound(data: Path, folder: Path) -> None:
    duration_s = import_files([data / "meetings" / "ES2002a" / "mix.flac"], folder).duration_s
    seat_signals(folder, ["pitch"], Config())  # Loading librosa is paid once in a process.
    names: list[Signal] = ["intensity", "speech_spectrogram", "pitch"]
    for name in names:
        with timed(name, duration_s):
            seat_signals(folder, [name], Config())


def time_imu(data: Path, folder: Path) -> None:
    (real,) = imu.read_imus([data / "imu" / "nod_p2.csv"], HOUR_S)
    rows = np.resize(np.repeat(real.rows, 4, axis=0), (100 * HOUR_S, len(imu.COLUMNS)))
    rows[:, 0] = np.arange(len(rows)) / 100
    imu.save_table(folder / "given.csv", rows)
    with timed("Importing an IMU table of 100 Hz", HOUR_S):
        imu.save_table(folder / "imu-0.csv", imu.read_imus([folder / "given.csv"], HOUR_S)[0].rows)
    Recording(duration_s=HOUR_S, people=[Person(seat=0, name="Seat 1", imu="imu-0.csv")]).save(folder)
    with timed("Its nods and shakes", HOUR_S):
        find_head_events(folder, Config())
    with timed("Reading the marks for the page", HOUR_S):
        load_head_events(folder)


def time_video(source: Path, folder: Path) -> None:
    make_playable(source, folder / "video.mp4")
    duration_s, videos = probe(source).duration_s, [Video(file="video.mp4", seat=0)]
    Recording(duration_s=duration_s, people=[Person(seat=0, name="Seat 1")], videos=videos).save(folder)
    with timed(f"Pose, gestures and attention of {source.name}", duration_s):
        find_head_events(folder, Config())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    cv2.setNumThreads(1)
    jobs = [
        (time_sound, data),
        (time_imu, data),
        *((time_video, each) for each in sorted(data.glob("video/*.m*"))),
    ]
    for job, source in jobs:
        with tempfile.TemporaryDirectory() as folder:
            job(source, Path(folder))


if __name__ == "__main__":
    main()
