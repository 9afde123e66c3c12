"""Reopening a device after each failure, within the process that reads it, because a new process is slow."""

import importlib
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

from appliance.errors import RoomboxError
from appliance.recording.packets import Item, Packet
from appliance.system.child import TICK_S, explain

NOT_CONNECTED = "not connected"
ENDED = "its stream has ended"
# A device that keeps refusing for this long is tried less often.
SLOW_AFTER_S, SLOW_RETRY_S = 10.0, 2.0


def absent(address: str) -> bool:
    return address.startswith("/") and not Path(address).exists()


def keep_reading(address: str, driver: str, function: str, *arguments: Any) -> Generator[Item, None, None]:
    """Yield a driver's items forever. After each failure, yield its cause and start the driver again."""
    read = getattr(importlib.import_module(f"appliance.capture.{driver}"), function)
    refusing_since = time.monotonic()
    while True:
        cause = ENDED
        try:
            for item in () if absent(address) else read(*arguments):
                yield item
                if isinstance(item, Packet):
                    refusing_since = time.monotonic()
        except Exception as error:
            cause = explain(error)
        if absent(address):
            cause, refusing_since = NOT_CONNECTED, time.monotonic()
        yield RoomboxError(cause)
        for _ in range(
            round(SLOW_RETRY_S / TICK_S) if time.monotonic() - refusing_since > SLOW_AFTER_S else 1
        ):
            time.sleep(TICK_S)
            yield None
