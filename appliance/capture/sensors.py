"""The room's sensors while they are open: a thread each that stores and watches its device."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from appliance.capture import imu
from appliance.capture.alsa import AlsaNames
from appliance.capture.rejoin import NOT_CONNECTED, absent, keep_reading
from appliance.capture.tape import Tape, TrackWriter
from appliance.config.capture import MQTT_IMU, CaptureTables, Imu
from appliance.errors import RoomboxError
from appliance.recording.folder import NO_DATA, ONLY_ZEROS
from appliance.recording.journal import Track
from appliance.recording.packets import Packet, Source
from appliance.room import SensorHealth
from appliance.system.child import explain, in_child

# A sensor that has sent nothing, or only zeros, for this long has a problem.
STALL_S = 3.0
# Then its driver is taken to hang, and is restarted: soon if it has stalled, later if it is still starting.
REOPEN_S, CONNECT_S = 4.0, 20.0
RESTART_S = 1.0
# Voices rise and fall by more than this within two seconds. Fans and hum don't, whatever the gain.
VOICE_SWING_DB = 8.0
METER_RANGE_DB = 70.0


@dataclass(frozen=True)
class Device:
    track: Track
    address: str
    source: Source
    alsa: AlsaNames | None = None
    """For a microphone."""

    def health(
        self, problems: list[str | None], levels: list[float | None], *, checked: bool
    ) -> list[SensorHealth]:
        kind = self.track.kind
        return [
            SensorHealth(name=name, kind=kind, seat=seat, problem=problem, checked=checked, level=level)
            for name, seat, problem, level in zip(
                self.track.names, self.track.seats, problems, levels, strict=True
            )
        ]

    def idle_health(self) -> list[SensorHealth]:
        """What can be told without opening it."""
        count, connected = len(self.track.names), self._connected()
        problem = NOT_CONNECTED if connected is False else None
        return self.health([problem] * count, [None] * count, checked=connected is not None)

    def _connected(self) -> bool | None:
        if absent(self.address):
            return False
        if self.address.startswith("/"):
            # A Bluetooth port is there whether or not its device is.
            return None if Path(self.address).resolve().name.startswith("rfcomm") else True
        return self.alsa.connected(self.address) if self.alsa else None


def seat_names(config: CaptureTables) -> list[str]:
    return [seat.name or f"Seat {number + 1}" for number, seat in enumerate(config.seats)]


def devices(config: CaptureTables, subscribe: imu.Subscribe | None) -> Iterator[Device]:
    names, alsa = seat_names(config), AlsaNames()
    interfaces: dict[str, dict[int, int]] = {}
    for number, seat in enumerate(config.seats):
        if seat.microphone:
            interfaces.setdefault(seat.microphone.device, {})[number] = seat.microphone.channel
    for index, (device, channels) in enumerate(interfaces.items()):
        labels = [f"{names[number]} microphone" for number in channels]
        track = Track(key=f"microphone-{index}", kind="microphone", names=labels, seats=list(channels))
        yield Device(track, device, _apart(device, "portaudio", device, list(channels.values())), alsa)

    close_ups = [(f"camera-{n}", f"{names[n]} camera", n, seat.camera) for n, seat in enumerate(config.seats)]
    overviews = [
        (f"overview-{n}", f"Overview {n + 1} camera", None, camera)
        for n, camera in enumerate(config.recorder.overview_cameras)
    ]
    for key, name, owner, camera in (*close_ups, *overviews):
        if camera:
            source = _apart(camera.source, "camera", camera)
            yield Device(Track(key=key, kind="camera", names=[name], seats=[owner]), camera.source, source)

    for number, seat in enumerate(config.seats):
        if seat.imu:
            track = Track(key=f"imu-{number}", kind="imu", names=[f"{names[number]} IMU"], seats=[number])
            yield Device(track, seat.imu.source, _imu_source(seat.imu, subscribe))


def _apart(address: str, driver: str, *arguments: Any) -> Source:
    """In a process of its own, since a driver can hang or crash."""
    target = keep_reading.__module__, keep_reading.__name__
    return partial(in_child, *target, address, driver, "record", *arguments, quiet=True)


def _imu_source(settings: Imu, subscribe: imu.Subscribe | None) -> Source:
    if not settings.source.startswith(MQTT_IMU):
        return partial(keep_reading, settings.source, "imu", "read_serial", settings.source, settings.baud)
    assert subscribe is not None
    return partial(
        keep_reading, settings.source, "imu", "read_mqtt", subscribe, settings.source.removeprefix(MQTT_IMU)
    )


class Sensor:
    """An open device. It stores nothing until it is given a `tape`."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.tape: Tape | None = None
        self.writer = TrackWriter(device.track.key)
        self.delivering = False
        self.failure: str | None = None
        count = len(device.track.names)
        self._heard_at = self.voice_at = time.monotonic()
        self._nonzero_at = np.full(count, self._heard_at)
        self._levels_db: deque[np.ndarray] = deque(maxlen=20)
        self._close_at = math.inf
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_connected, name=device.track.key, daemon=True)
        self._thread.start()

    def health(self) -> list[SensorHealth]:
        now = time.monotonic()
        problem = self.failure or (NO_DATA if now - self._heard_at > STALL_S else None)
        zeros = self._heard_at - self._nonzero_at > STALL_S
        problems = [problem or (ONLY_ZEROS if dead else None) for dead in zeros]
        levels: list[float | None] = [None] * len(problems)
        if recent := list(self._levels_db)[-3:]:
            shares = np.clip(1 + np.max(recent, axis=0) / METER_RANGE_DB, 0, 1) * (problem is None)
            levels = [round(float(share), 2) for share in shares]
        return self.device.health(problems, levels, checked=self.delivering or problem is not None)

    def close(self) -> None:
        """Let go of the device as soon as what it has captured so far is stored."""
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
                    if self.tape:
                        self.writer.write(self.tape, item)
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
        alive = nonzero_channels(self.device.track, packet)
        self._nonzero_at[alive | (not self.delivering)] = self._heard_at = now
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
