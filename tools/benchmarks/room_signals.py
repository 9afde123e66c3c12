"""Time and peak memory of what reads a recorded meeting's signals once it has stopped.

    python -m tools.benchmarks.room_signals DATA FOLDER [--minutes 30] [--seats 4] [--stages STAGE...]

DATA holds meetings/ES2002a/, video/ and imu/. Their sound, close-up and IMU are repeated to make the meeting in
FOLDER, which a later run uses again. The heads have been followed until LAG_S before its end. The room's model
has all branches, with random weights. Each stage runs in a new process, so its time includes loading
OpenCV, SciPy and librosa.
"""

import argparse
import io
import re
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import av
import numpy as np
import soundfile

from appliance.analysis.interest.find import find_interest
from appliance.analysis.room_scoring import rescore
from appliance.capture.camera import stream_header
from appliance.config import Config
from appliance.inference.backends import open_backend
from appliance.meeting import Transcript
from appliance.recording import imu
from appliance.recording.folder import (
    TRANSCRIPT,
    Channel,
    Person,
    Recording,
    load_transcript,
    save_transcript,
)
from appliance.recording.journal import RAW, Journal, Track
from appliance.recording.packets import Packet
from appliance.recording.takes import TakeWriter, take_path
from appliance.recording.tracks import pose_file, save_track
from appliance.signals.extract import read_signals
from appliance.signals.head_events import find_head_events

LAG_S = 4.0
STAGES = ("scoring", "voice_and_video", "marks")
# Only this much of the cameras' takes is written.
FILMED_S = 1800


def write_meeting(data: Path, folder: Path, seconds: int, seats: int) -> None:
    # It loads torch, which the measured processes must not hold.
    from tools.benchmarks.branches import random_utterances, write_random_model

    (version := folder / "importance" / "1").mkdir(parents=True)
    write_random_model(version)
    _write_sound_and_imu(data, folder, seconds)
    _write_takes(data, folder, seconds, seats)
    utterances = [replace(each, importance=0.5) for each in random_utterances(seconds, seats)]
    save_transcript(folder / TRANSCRIPT, Transcript(participants=[], utterances=utterances))
    channels = [Channel(file=f"{seat % 2}.flac", seat=seat) for seat in range(seats)]
    people = [Person(seat=seat, name="", imu=f"{seat % 2}.csv") for seat in range(seats)]
    Recording(duration_s=seconds, channels=channels, people=people).save(folder)


def _write_sound_and_imu(data: Path, folder: Path, seconds: int) -> None:
    """Two of each, for the seats in turn. With one, they would be taken for a single track."""
    speech, rate = soundfile.read(data / "meetings" / "ES2002a" / "mix.flac", dtype="int16")
    for number in range(2):
        with soundfile.SoundFile(folder / f"{number}.flac", "w", rate, 1, compression_level=0.25) as file:
            for first in range(0, seconds * rate, len(speech)):
                file.write(np.roll(speech, 7 * number * rate)[: seconds * rate - first])
    (real,) = imu.read_imus([data / "imu" / "nod_p2.csv"], seconds)
    for number in range(2):
        rows = np.resize(np.repeat(real.rows[100 * number :], 4, axis=0), (100 * seconds, len(imu.COLUMNS)))
        rows[:, 0] = np.arange(len(rows)) / 100
        imu.save_table(folder / f"{number}.csv", rows)


def _write_takes(data: Path, folder: Path, seconds: int, seats: int) -> None:
    """As a V4L2 camera with default settings sends them: Motion JPEG, 640 x 480, 15 frames a second."""

    with (
        av.open(str(data / "video" / "closeup_expressions.mp4")) as film,
        av.open(io.BytesIO(), "w", format="nut") as container,
    ):
        jpeg = container.add_stream("mjpeg", 15, {"qmin": "4", "qmax": "4"})
        assert isinstance(jpeg, av.VideoStream)
        jpeg.width, jpeg.height, jpeg.pix_fmt = 640, 480, "yuvj420p"
        container.start_encoding()
        frames = (frame.to_ndarray(format="rgb24") for frame in film.decode(video=0))
        pictures = [bytes(jpeg.encode(av.VideoFrame.from_ndarray(each, "rgb24"))[0]) for each in frames]
        header = stream_header(jpeg)
    tracks = [Track(key=f"camera-{n}", kind="camera", names=[""], seats=[n]) for n in range(seats)]
    (folder / RAW).mkdir()
    Journal(origin_s=0, seats=[""] * seats, tracks=tracks, end_s=seconds).save(folder)
    first, *others = (take_path(folder / RAW, track.key, 1) for track in tracks)
    take = TakeWriter(first, header)
    for number, picture in zip(range(15 * max(seconds - FILMED_S, 0), 15 * seconds), cycle(pictures)):
        take.write(Packet(number / 15, number / 15, 0, picture))
    take.close()
    for path in others:
        path.hardlink_to(first)


def follow(folder: Path, until_s: float) -> None:
    """Leave the poses of heads that sway."""
    times = np.arange(0, until_s, 1 / 15)[:, None]
    sway = np.sin(times * [0.1, 0.2, 0.3, 2, 0.5, 1]) * [0.1, 0.1, 0.1, 8, 25, 3] + [0, 0, 3, 0, 0, 0]
    for seat in range(len(Recording.load(folder).people)):
        save_track(pose_file(folder, seat), np.hstack([times, sway * (1 + seat / 20)]))


def measure(folder: Path, stage: str) -> str:

    config = Config.model_validate({"interest": {"voice_and_video": True}})
    utterances, backend = load_transcript(folder / TRANSCRIPT).utterances, open_backend(config.inference)
    signals = partial(read_signals, folder, config, {})
    began_s, used_s = time.perf_counter(), time.process_time()
    if stage == "scoring":
        rescore(utterances, signals, folder, backend)
    elif stage == "voice_and_video":
        find_interest(utterances, [], Recording.load(folder).duration_s, signals, folder, config)
    else:
        find_head_events(folder, config)
    peak_mb = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    clock_s, cpu_s = time.perf_counter() - began_s, time.process_time() - used_s
    return f"{stage:<18}{clock_s:7.1f} s{cpu_s:7.1f} s of CPU{peak_mb:7.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--seats", type=int, default=4)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    options = parser.parse_args()
    folder = options.folder / f"{options.minutes}-minutes-{options.seats}-seats"
    if not folder.exists():
        write_meeting(options.data, folder, 60 * options.minutes, options.seats)
    follow(folder, 60 * options.minutes - LAG_S)
    for stage in options.stages:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(process.submit(measure, folder, stage).result(), flush=True)


if __name__ == "__main__":
    main()
