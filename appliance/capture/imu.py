"""Reading head IMUs: lines of text on a serial port, and JSON batches over MQTT."""

import json
import math
import re
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from queue import Empty, Full, Queue

import numpy as np

from appliance.errors import RoomboxError
from appliance.recording.packets import JUMP_S, Packet
from appliance.system.child import TICK_S

COLUMNS = ("time_s", "gx", "gy", "gz", "ax", "ay", "az")
BATCH_S = 0.2
MAX_LINE_BYTES = 1000
MAX_MESSAGE_BYTES = 100_000
# A device's greeting or header is shorter than this, so more lines without a sample are an error.
MAX_BAD_LINES = 50
NOT_SAMPLES = "its lines are not time_ms,gx,gy,gz,ax,ay,az; check them and the baud rate"

Subscribe = Callable[[str, Callable[[bytes | RoomboxError], None]], AbstractContextManager[object]]
"""Passes the messages of the MQTT IMU with this name, or the broker's refusal, to the function."""

Sample = tuple[float, list[float]]
"""When it arrived, and a row of COLUMNS by the device's clock."""


def read_serial(port: str, baud: int) -> Generator[Packet | None, None, None]:
    import serial

    def samples() -> Iterator[Sample | None]:
        rest, begun, bad = b"", False, 0
        while True:
            chunk = line.read(line.in_waiting or 1)
            now = time.monotonic()
            *lines, tail = re.split(rb"[\r\n]+", rest + chunk)
            if len(tail) > MAX_LINE_BYTES:
                raise RoomboxError(NOT_SAMPLES)
            # The port opened in the middle of a line, which could pass for a shorter one.
            lines, rest, begun = lines[not begun :], tail, begun or bool(lines)
            for text in filter(None, lines):
                row = _row(re.split(rb"[,;\s]+", text.strip(b",; \t")), now)
                bad = 0 if row else bad + 1
                if bad > MAX_BAD_LINES:
                    raise RoomboxError(NOT_SAMPLES)
                if row:
                    yield now, row
            yield None

    with serial.Serial(port, baud, timeout=TICK_S, exclusive=True) as line:
        yield from _batches(samples())


def read_mqtt(subscribe: Subscribe, name: str) -> Generator[Packet | None, None, None]:
    messages: Queue[tuple[float, bytes | RoomboxError]] = Queue(1000)

    def arrived(payload: bytes | RoomboxError) -> None:
        with suppress(Full):
            messages.put_nowait((time.monotonic(), payload))

    def samples() -> Iterator[Sample | None]:
        while True:
            try:
                now, payload = messages.get(timeout=TICK_S)
            except Empty:
                yield None
                continue
            if isinstance(payload, RoomboxError):
                raise payload
            yield from ((now, row) for row in _rows(payload))
            yield None

    with subscribe(name, arrived):
        yield from _batches(samples())


def _rows(payload: bytes) -> list[list[float]]:
    if len(payload) > MAX_MESSAGE_BYTES:
        raise RoomboxError(f"a message of its was over the limit of {MAX_MESSAGE_BYTES:,} bytes")
    try:
        rows = [_row(fields, None) for fields in json.loads(payload)["samples"]]
    except (ValueError, TypeError, KeyError, RecursionError):
        rows = [[]]
    if not all(rows):
        raise RoomboxError('its messages are not {"samples": [[time_ms, gx, gy, gz, ax, ay, az], ...]}')
    return rows


def _row(fields: Iterable[bytes | float], now: float | None) -> list[float]:
    """A row of COLUMNS, or nothing. With `now`, the time may be left out."""
    try:
        values = [float(field) for field in fields]
    except (ValueError, OverflowError):
        return []
    if not all(map(math.isfinite, values)):
        return []
    if len(values) == len(COLUMNS):
        return [values[0] / 1000, *values[1:]]
    return [now, *values] if now is not None and len(values) == len(COLUMNS) - 1 else []


def _batches(samples: Iterable[Sample | None]) -> Iterator[Packet | None]:
    """Group samples into packets. A packet's arrival time comes from its least delayed sample."""
    batch: list[Sample] = []
    for sample in samples:
        if sample is None:
            complete = bool(batch) and time.monotonic() - batch[0][0] >= BATCH_S
        else:  # A packet never spans a restart or a step of the device's clock.
            complete = bool(batch) and not 0 <= sample[1][0] - batch[-1][1][0] < JUMP_S
        if complete:
            rows = np.array([row for _, row in batch], "<f8")
            first_s, last_s = float(rows[0, 0]), float(rows[-1, 0])
            heard_s = last_s + min(heard_s - row[0] for heard_s, row in batch)
            yield Packet(heard_s, last_s, last_s - first_s, rows.tobytes())
            batch = []
        if sample is None:
            yield None
        else:
            batch.append(sample)


def rows_of(packet: Packet) -> np.ndarray:
    return np.frombuffer(packet.data, "<f8").reshape(-1, len(COLUMNS))
