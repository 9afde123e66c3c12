"""The room's sensors while they are open: a thread each that stores and watches its device."""

import math
import threading
import time
from collections import deque
from contextlib import closing

import numpy as np

from appliance.capture import imu
from appliance.capture.devices import Device
from appliance.capture.writers import JournalWriter, TrackWriter
from appliance.errors import RoomboxError
from appliance.recording.folder import NO_DATA, ONLY_ZEROS
from appliance.recording.journal import Track
from appliance.recording.packets import Packet
from appliance.room import SensorHealth
from appliance.system.child import explain

# A sensor that has sent nothing, or only zeros, for this long has a problem.
STALL_S = 3.0
# A silent driver is restarted after REOPEN_S, or after CONNECT_S if it is still starting.
REOPEN_S, CONNECT_S = 4.0, 20.0
RESTART_S = 1.0
# Voices rise and fall by more than this within two seconds. Fans and hum don't, whatever the gain.
VOICE_SWING_DB = 8.0
METER_RANGE_DB = 70.0


class Sensor:
    """An open device. It stores nothing until it is given a `journal_writer`."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.journal_writer: JournalWriter | None = None
        self.writer = TrackWriter(device.track.key)
        self.delivering = False
        self.failure: str | None = None
        count = len(device.track.names)
        self._received_at = self.voice_at = time.monotonic()
        self._nonzero_at = np.full(count, self._received_at)
        self._levels_db: deque[np.ndarray] = deque(maxlen=20)
        self._close_at = math.inf
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_connected, name=device.track.key, daemon=True)
        self._thread.start()

    def health(self) -> list[SensorHealth]:
        now = time.monotonic()
        problem = self.failure or (NO_DATA if now - self._received_at > STALL_S else None)
        zeros = self._received_at - self._nonzero_at > STALL_S
        problems = [problem or (ONLY_ZEROS if only_zeros else None) for only_zeros in zeros]
        levels: list[float | None] = [None] * len(problems)
        if recent := list(self._levels_db)[-3:]:
            shares = np.clip(1 + np.max(recent, axis=0) / METER_RANGE_DB, 0, 1) * (problem is None)
            levels = [round(float(share), 2) for share in shares]
        return self.device.health(problems, levels, checked=self.delivering or problem is not None)

    def close(self) -> None:
        """Close the device as soon as what it has captured so far is stored."""
        self._close_at = time.monotonic()
        self._closing.set()

    def wait_closed(self, deadline: float) -> None:
        self._thread.join(max(0, deadline - time.monotonic()))

    def _keep_connected(self) -> None:
        while not self._closing.is_set():
            try:
                self._read()
            except Exception as error:  # Whatever one device does, the others go on.
                self._lost(error)
                self._closing.wait(RESTART_S)
        self.writer.disconnected()

    def _read(self) -> None:
        deadline = time.monotonic() + CONNECT_S
        with closing(self.device.source()) as items:
            for item in items:
                now = time.monotonic()
                if isinstance(item, Packet):
                    if self.journal_writer:
                        self.writer.write(self.journal_writer, item)
                    self._measure(item)
                    deadline = now + REOPEN_S
                    if item.heard_s > self._close_at:
                        return
                elif now > self._close_at + 0.2:
                    return
                elif isinstance(item, bytes):
                    self.writer.header = item
                elif item is not None:
                    self._lost(item)
                    deadline = now + CONNECT_S
                elif now > deadline:
                    raise RoomboxError(NO_DATA)

    def _lost(self, cause: Exception) -> None:
        self.failure, self.delivering = explain(cause), False
        self.writer.disconnected()

    def _measure(self, packet: Packet) -> None:
        now = time.monotonic()
        if self.device.track.kind == "microphone":
            samples = np.frombuffer(packet.data, "<i2").reshape(-1, len(self._nonzero_at))
            self._levels_db.append(10 * np.log10(samples.var(axis=0) / 32768**2 + 1e-9))
            if np.ptp(self._levels_db, axis=0).max() > VOICE_SWING_DB:
                self.voice_at = now
        nonzero = nonzero_channels(self.device.track, packet)
        self._nonzero_at[nonzero | (not self.delivering)] = self._received_at = now
        self.delivering, self.failure = True, None


def nonzero_channels(track: Track, packet: Packet) -> np.ndarray:
    if track.kind == "microphone":
        return np.array(
            [row.any() for row in np.frombuffer(packet.data, "<i2").reshape(-1, len(track.names)).T]
        )
    return np.array([track.kind == "camera" or imu.rows_of(packet)[:, 1:].any()])


def close_all(sensors: list[Sensor]) -> None:
    for sensor in sensors:
        sensor.close()
    deadline = time.monotonic() + 5
    for sensor in sensors:
        sensor.wait_closed(deadline)
