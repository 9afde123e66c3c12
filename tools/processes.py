"""The machine's processes, and what they use."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    id: int
    parent: int
    session: int
    ended: bool
    processor_s: float
    """With that of the children which it has waited for."""


def processes() -> list[Process]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent, _, session, *rest = stat.read_text().rpartition(")")[2].split()
            processor_s = sum(map(int, rest[7:11])) / os.sysconf("SC_CLK_TCK")
            found.append(Process(int(stat.parent.name), int(parent), int(session), state == "Z", processor_s))
    return found


def family(root: int) -> list[Process]:
    """A process and its descendants."""
    everyone = processes()
    found = [each for each in everyone if each.id == root]
    for member in found:
        found += [each for each in everyone if each.parent == member.id]
    return found


def take_peak_mb(process: int) -> float:
    """The most resident memory that it has had since this was last asked, which the kernel keeps exactly."""
    with suppress(OSError, IndexError):  # It has ended.
        kilobytes = Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0]
        Path(f"/proc/{process}/clear_refs").write_text("5")
        return int(kilobytes) / 1024
    return 0
