"""An IMU on a serial port: a pseudo-terminal with a symbolic link to it, like those that udev makes."""

import os
import threading
import tty
from contextlib import suppress
from pathlib import Path

from tools.virtual import PULSE_EVERY_S, ticks

RATE_HZ = 100
# The device's clock counts from when it was switched on.
UPTIME_MS = 123_000


def sample(tick: int) -> list[float]:
    """A still head, with a nod of 50 ms at each pulse."""
    nodding = tick % round(PULSE_EVERY_S * RATE_HZ) < 5
    return [UPTIME_MS + tick * 1000 // RATE_HZ, 90.0 if nodding else 0.25, -0.5, 0.125, 0.01, -0.02, 0.99]


class SerialImu:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._unplugged = threading.Event()
        self._thread: threading.Thread | None = None

    def plug_in(self) -> None:
        ends = os.openpty()
        tty.setraw(ends[1])
        os.set_blocking(ends[0], False)
        self.path.symlink_to(os.ttyname(ends[1]))
        self._unplugged.clear()
        self._thread = threading.Thread(target=self._send, args=ends, daemon=True)
        self._thread.start()

    def unplug(self) -> None:
        self._unplugged.set()
        if self._thread:
            self._thread.join()
        self.path.unlink(missing_ok=True)

    def _send(self, device: int, port: int) -> None:
        for tick in ticks(RATE_HZ, self._unplugged):
            with suppress(BlockingIOError):  # Nobody is reading.
                os.write(device, ",".join(map(str, sample(tick))).encode() + b"\r\n")
        os.close(device)
        os.close(port)

    def __enter__(self) -> "SerialImu":
        self.plug_in()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()
