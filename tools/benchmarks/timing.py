"""Timing commands and requests, following a process through its stages, and printing the rows."""

import json
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tools.processes import family, take_peak_mb

ROUNDS = 9
PATIENCE_S = 6 * 3600
_PROGRESS = re.compile(r"(.+): \d+%")


def heading(title: str) -> None:
    print(f"\n{title:<60}{'seconds':>9}{'CPU s':>9}{'peak MB':>9}", flush=True)


def row(
    label: str, seconds: float, processor_s: float | None = None, peak_mb: float | None = None, note: str = ""
) -> None:
    processor = "" if processor_s is None else f"{processor_s:.2f}"
    peak = f"{peak_mb:.0f}" if peak_mb else ""
    print(f"  {label:<58}{seconds:9.3f}{processor:>9}{peak:>9}  {note}".rstrip(), flush=True)


def spread(label: str, seconds: Sequence[float]) -> None:
    """A row with the median."""
    row(label, statistics.median(seconds), note=_worst(seconds))


def _worst(seconds: Sequence[float]) -> str:
    return f"worst of {len(seconds)}: {max(seconds):.3f}" if len(seconds) > 1 else ""


def seconds_of(action: Callable[[], object]) -> float:
    began = time.monotonic()
    action()
    return time.monotonic() - began


def time_each(label: str, actions: Iterable[Callable[[], object]]) -> None:
    spread(label, [seconds_of(action) for action in actions])


@dataclass
class Stage:
    name: str
    seconds: float = 0
    processor_s: float = 0
    megabytes: list[float] = field(default_factory=list)
    """The peaks between one look and the next, summed over the processes: shared pages count in each."""

    @property
    def peak_mb(self) -> float:
        return max(self.megabytes, default=0)


class Watch:
    """Follows a process and its descendants for the length of its block."""

    def __init__(self, process: int, first_stage: str, every_s: float = 0.05) -> None:
        self.stages = [Stage(first_stage)]
        self._root, self._every_s = process, every_s
        self._members = family(process)
        self._began, self._used_s = time.monotonic(), self._processor_s()
        self._lock, self._over = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> "Watch":
        self._look()
        self.stages[0].megabytes.clear()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()
        self._end_stage()

    def begin(self, name: str) -> None:
        with self._lock:
            if name != self.stages[-1].name:
                self._end_stage()
                self.stages.append(Stage(name))

    def print_stages(self) -> None:
        for stage in self.stages:
            row(f"    {stage.name}", stage.seconds, stage.processor_s, stage.peak_mb)

    @property
    def processor_s(self) -> float:
        return sum(stage.processor_s for stage in self.stages)

    @property
    def peak_mb(self) -> float:
        return max(stage.peak_mb for stage in self.stages)

    def _end_stage(self) -> None:
        now, stage = time.monotonic(), self.stages[-1]
        self._members = family(self._root)
        self._look()
        used_s = self._processor_s()
        stage.seconds, stage.processor_s = now - self._began, used_s - self._used_s
        self._began, self._used_s = now, used_s

    def _processor_s(self) -> float:
        return sum(member.processor_s for member in self._members)

    def _look(self) -> None:
        self.stages[-1].megabytes.append(sum(take_peak_mb(member.id) for member in self._members))

    def _follow(self) -> None:
        listed = time.monotonic()
        while not self._over.wait(self._every_s):
            with self._lock:
                if time.monotonic() - listed > 0.5:  # Listing the processes costs milliseconds.
                    self._members, listed = family(self._root), time.monotonic()
                self._look()


@dataclass
class Run:
    seconds: float
    answer_s: float
    """When it began to print its result."""
    watch: Watch
    output: bytes

    def json(self) -> Any:
        return json.loads(self.output)


def roombox(data: Path, *arguments: str | Path) -> list[str]:
    return [sys.executable, "-m", "appliance", "--data", str(data), *map(str, arguments)]


def run(argv: Sequence[str], environment: Mapping[str, str] | None = None, *, whole: bool = True) -> Run:
    """A command from launch to exit. A stage lasts from its first line of progress to the next one's.

    Unless it is to run `whole`, it is ended once it has printed a JSON object.
    """
    said: list[str] = []
    began, pipe = time.monotonic(), subprocess.PIPE
    with subprocess.Popen(argv, stdout=pipe, stderr=pipe, env=environment) as child:
        assert child.stdout

        def listen() -> None:
            for line in child.stderr or ():
                said.append(line.decode(errors="replace"))
                if step := _PROGRESS.fullmatch(said[-1].strip()):
                    watch.begin(step[1])

        with Watch(child.pid, "Starting") as watch:
            listener = threading.Thread(target=listen, daemon=True)
            listener.start()
            output = child.stdout.read(1)
            answer_s = time.monotonic() - began
            for line in child.stdout:
                output += line
                if not whole and line == b"}\n":
                    child.kill()
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)  # Its figures stay until it is reaped.
            seconds = time.monotonic() - began
            listener.join()
    if child.returncode and (whole or not output):
        raise SystemExit(f"this failed: {' '.join(argv)}\n{''.join(said)}")
    return Run(seconds, answer_s, watch, output)


def time_command(label: str, argv: Sequence[str], rounds: int = ROUNDS) -> Run:
    return median_row(label, [run(argv) for _ in range(rounds)])


def median_row(label: str, tries: Sequence[Run]) -> Run:
    """A row for the median run, which is returned."""
    runs = sorted(tries, key=lambda each: each.seconds)
    middle, note = runs[len(runs) // 2], _worst([each.seconds for each in runs])
    row(label, middle.seconds, middle.watch.processor_s, middle.watch.peak_mb, note)
    return middle
