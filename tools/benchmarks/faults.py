"""Inflict a fault on `roombox run` at random moments, and check that it loses no meeting and at most 2 s.

    python -m tools.benchmarks.faults kill [--rounds 50] [--seed 0]
    python -m tools.benchmarks.faults unplug
    unshare --map-root-user --mount python -m tools.benchmarks.faults disk     (it mounts a small file system)

Each round records one meeting from two sound cards, an RTSP camera and a serial IMU.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from appliance.recording.folder import Recording
from appliance.recording.journal import RAW, Journal
from appliance.store import meetings
from tools.servers import until
from tools.virtual.box import Box, seat
from tools.virtual.camera import NetworkCamera
from tools.virtual.imu import SerialImu
from tools.virtual.sound import SoundCard
from tools.virtual.speech import conversation

MAX_LOSS_S = 2.0
MAX_REPORT_S = 5.0
Pluggable = SoundCard | NetworkCamera | SerialImu


@dataclass
class Round:
    meeting_id: str
    origin_s: float
    from_s: float
    """When every sensor was delivering, on the meeting's clock."""
    to_s: float = 0.0
    phase: str = "recording"
    unplugged: str | None = None
    away_s: float = 0.0
    reported_s: float = 0.0

    def now_s(self) -> float:
        return time.monotonic() - self.origin_s


def begin(box: Box) -> Round:
    meeting_id = box.send("start")["meeting_id"]
    folder = box.library.folder(meeting_id)
    until(
        lambda: len({take.name.split(".")[0] for take in (folder / RAW).glob("*.take")}) == 4, "the sensors"
    )
    origin_s = Journal.load(folder).origin_s
    return Round(meeting_id, origin_s, time.monotonic() - origin_s)


def random_moment(box: Box, chance: random.Random, number: int) -> Round:
    """Come back at a moment of a new meeting's recording or, every other round, of its processing."""
    current = begin(box)
    time.sleep(chance.uniform(0.5, 4))
    current.to_s = current.now_s()
    if number % 2:
        box.send("stop")
        until(lambda: box.status_of(current.meeting_id) != "queued", "processing to begin", 600)
        time.sleep(chance.uniform(0, 2.5))
        compacting = (box.library.folder(current.meeting_id) / RAW).exists()
        done = box.status_of(current.meeting_id) == "ready"
        current.phase = "processing" if not done else "compaction" if compacting else "idle"
    return current


def kill(box: Box, chance: random.Random, number: int) -> Round:
    current = random_moment(box, chance, number)
    box.kill(children_too=chance.random() < 0.5)
    until(lambda: not box.family(), "the orphaned children to end")
    box.boot()
    return current


def fill_disk(box: Box, chance: random.Random, number: int) -> Round:
    current = random_moment(box, chance, number)
    ballast = box.library.root.parent / "ballast"
    with ballast.open("wb", buffering=0) as file:
        full_until = time.monotonic() + chance.uniform(1, 4)
        while time.monotonic() < full_until or box.send("status")["state"] != "idle":
            with suppress(OSError):  # Whatever the box frees is taken too.
                while True:
                    file.write(bytes(1 << 20))
            time.sleep(0.05)
    ballast.unlink()
    return current


def unplug(box: Box, chance: random.Random, name: str, device: Pluggable) -> Round:
    current = begin(box)
    time.sleep(chance.uniform(0.5, 2))
    current.unplugged, current.phase, left_s = name, name, current.now_s()
    device.unplug()
    until(lambda: name in box.problems(), "the report")
    current.reported_s = current.now_s() - left_s
    time.sleep(chance.uniform(1.5, 3))
    device.plug_in()
    current.away_s = current.now_s() - left_s
    until(lambda: not box.problems(), "the sensor to rejoin")
    time.sleep(1.5)
    current.to_s = current.now_s()
    box.send("stop")
    return current


def losses_s(box: Box, current: Round) -> dict[str, float]:
    """For each sensor, the seconds that it delivered and the finished meeting lacks."""
    folder = box.library.folder(current.meeting_id)
    recording = Recording.load(folder)
    frames = []
    for video in recording.videos:
        with av.open(str(folder / video.file)) as container:
            frames += [video.start_s + frame.time for frame in container.decode(video=0)]
    moments = {
        "Seat 1 camera": np.array(frames),
        "Seat 1 IMU": np.loadtxt(folder / str(recording.people[0].imu), delimiter=",", skiprows=1, usecols=0),
    }
    for number, file in enumerate(recording.audio_files(folder)):
        with av.open(str(file)) as container:
            samples = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
        moments[f"Seat {number + 1} microphone"] = np.flatnonzero(samples) / 16_000
    lost = {}
    for name, times in moments.items():
        inside = times[(times > current.from_s) & (times < current.to_s)]
        steps = np.diff([current.from_s, *inside, current.to_s])
        pace_s = 0.1 if "camera" in name else 0.02
        lost[name] = steps[steps > pace_s].sum() - current.away_s * (name == current.unplugged)
    return lost


def complaints(box: Box, rounds: list[Round]) -> Iterator[str]:
    library = box.library
    until(
        lambda: (
            all(each.status in ("ready", "failed") for each in meetings.newest_first(library.db))
            and not any(library.recordings.glob(f"*/{RAW}"))
        ),
        "the queue to empty",
        timeout_s=180 + 30 * len(rounds),
    )
    stored = {meeting.id: meeting for meeting in meetings.newest_first(library.db)}
    if (
        not {each.meeting_id for each in rounds}
        == set(stored)
        == {p.name for p in library.recordings.iterdir()}
    ):
        yield "a meeting was lost or doubled"
        return
    worst: dict[str, float] = {}
    for current in rounds:
        meeting, folder = stored[current.meeting_id], library.folder(current.meeting_id)
        if (meeting.status, meeting.revision, meeting.error) != ("ready", 1, None):
            yield f"not scored exactly once: {meeting}"
            continue
        if leftovers := list(folder.glob(".*")):
            yield f"drafts were left: {leftovers}"
        for name, lost_s in losses_s(box, current).items():
            worst[name] = max(worst.get(name, 0), lost_s)
            if lost_s > MAX_LOSS_S:
                yield f"{name} lost {lost_s:.2f} s of {current}"
        if current.reported_s > MAX_REPORT_S:
            yield f"reported late: {current}"
        if current.unplugged and all(gap.sensor != current.unplugged for gap in Recording.load(folder).gaps):
            yield f"no gap was stored: {current}"
    print(f"{len(rounds)} meetings; the fault met {dict(Counter(each.phase for each in rounds))}")
    print("Most lost:", ", ".join(f"{name} {lost_s:.2f} s" for name, lost_s in worst.items()))
    if slowest_s := max(each.reported_s for each in rounds):
        print(f"Slowest report: {slowest_s:.2f} s")


def run(fault: str, count: int, seed: int) -> list[str]:
    chance = random.Random(seed)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (disk := folder / "disk").mkdir()
        if fault == "disk":
            subprocess.run(
                ["mount", "-t", "tmpfs", "-o", f"size={60 + 2 * count}m", "tmpfs", disk], check=True
            )
            stack.callback(lambda: subprocess.run(["umount", "--lazy", disk], check=True))
        talk = conversation(2, 48_000)
        cards = [stack.enter_context(SoundCard(folder, f"card-{n}", talk[:, [n]])) for n in range(2)]
        camera, imu = stack.enter_context(NetworkCamera()), stack.enter_context(SerialImu(folder / "imu"))
        tables = "[recorder]\nchime = false\n[storage]\nmin_free_mb = 0\n[queue]\nretry_s = 1\n"
        tables += seat("card-0", 0, camera.url("rtsp"), imu.path) + seat("card-1")
        box = stack.enter_context(Box(folder, tables, disk / "data"))
        plugs: list[tuple[str, Pluggable]]
        plugs = [("Seat 2 microphone", cards[1]), ("Seat 1 camera", camera), ("Seat 1 IMU", imu)]
        if fault == "unplug":
            rounds = [unplug(box, chance, *plugs[number % len(plugs)]) for number in range(count)]
        else:
            rounds = [
                (kill if fault == "kill" else fill_disk)(box, chance, number) for number in range(count)
            ]
        found = list(complaints(box, rounds))
        return [*found, box.log.read_text()] if found else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("fault", choices=["kill", "disk", "unplug"])
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sys.exit("\n".join(run(options.fault, options.rounds, options.seed)) or 0)


if __name__ == "__main__":
    main()
