"""Sound devices. Each has its own process, because PortAudio stops every stream to list the devices anew."""

import fcntl
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyaudio
import soxr

from appliance.capture import alsa
from appliance.errors import RoomboxError
from appliance.meeting import SAMPLE_RATE
from appliance.recording.packets import Packet
from appliance.system.locks import opened

BUFFER_S = 0.1
BY_PATH = Path("/dev/snd/by-path")
_HARDWARE = re.compile(r"\(hw:(\d+),(\d+)\)$")


def record(device: str, channels: Sequence[int]) -> Iterator[Packet]:
    """These channels of a device, interleaved as 16-bit samples at the meeting's rate."""
    with ExitStack() as stack:
        with _sole_access() as audio:
            stack.callback(audio.terminate)
            info = find(_devices(audio, "maxInputChannels"), device)
            rate, count = round(info["defaultSampleRate"]), max(channels) + 1
            if count > info["maxInputChannels"]:
                raise RoomboxError(
                    f"it has no channel {count - 1}; its last is {info['maxInputChannels'] - 1}"
                )
            options = {"input_device_index": info["index"], "frames_per_buffer": round(BUFFER_S * rate)}
            stream = audio.open(rate, count, pyaudio.paInt16, input=True, **options)
        with suppress(OSError):  # The device is gone; the caller says so more clearly than PortAudio.
            yield from _packets(stream, rate, count, channels)


def _packets(stream: Any, rate: int, count: int, channels: Sequence[int]) -> Iterator[Packet]:
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, len(channels), dtype="float32")
    taken = given = 0
    while True:
        # Samples lost to an overflow show in the packets' times, and become a gap.
        data = stream.read(round(BUFFER_S * rate), exception_on_overflow=False)
        waiting_s = stream.get_read_available() / rate
        heard_s = time.monotonic() - waiting_s
        samples = np.frombuffer(data, np.int16).reshape(-1, count)[:, channels].astype(np.float32, order="C")
        taken += len(samples)
        samples = resampler.resample_chunk(samples)
        given += len(samples)
        buffered_s = taken / rate - given / SAMPLE_RATE  # The resampler keeps the newest samples back.
        if len(samples):
            data = np.clip(np.rint(samples), -32768, 32767).astype("<i2").tobytes()
            yield Packet(heard_s - buffered_s, given / SAMPLE_RATE, len(samples) / SAMPLE_RATE, data)


def chime(device: str | None, pitches_hz: Sequence[float]) -> Iterator[None]:
    """Play a bell-like note for each pitch."""
    with _sole_access() as audio:
        outputs = _devices(audio, "maxOutputChannels")
        info = find(outputs, device) if device else audio.get_default_output_device_info()
        rate = round(info["defaultSampleRate"])
        stream = audio.open(rate, 1, pyaudio.paInt16, output=True, output_device_index=info["index"])
    seconds = np.arange(round(0.22 * rate)) / rate
    envelope = 8000 * np.minimum(seconds / 0.005, 1) * np.exp(-seconds / 0.05)
    notes = [envelope * np.sin(2 * np.pi * pitch * seconds) for pitch in pitches_hz]
    stream.write(np.concatenate(notes).astype(np.int16).tobytes())
    stream.stop_stream()
    yield


def microphones() -> Iterator[tuple[str, str, int | None]]:
    """Each input's name for the room file, its description, and its channels if it is a sound card."""
    links = {_card(link): str(link) for link in sorted(BY_PATH.glob("*"), reverse=True)}
    with _sole_access() as audio:
        inputs = _devices(audio, "maxInputChannels")
    for info in inputs:
        hardware = _HARDWARE.search(info["name"])
        if not hardware:
            yield info["name"], "ALSA device", None
        elif hardware[1] in links and hardware[2] == "0":
            yield links[hardware[1]], info["name"], info["maxInputChannels"]


def find(devices: Sequence[Mapping[str, Any]], device: str) -> Mapping[str, Any]:
    """The device with this ALSA name, or the first one on the card that this link leads to."""
    # PortAudio lists a card by its number only, also where ALSA has a name such as hw:CARD=Seats for it.
    numbers = (_card(Path(device)), 0) if device.startswith("/") else alsa.hardware(device)
    ending = numbers and f"(hw:{numbers[0]},{numbers[1]})"
    for info in devices:
        if info["name"].endswith(ending) if ending else info["name"] == device:
            return info
    raise RoomboxError("not connected, or in use by another program")


def _card(link: Path) -> str:
    return link.resolve().name.removeprefix("controlC")


def _devices(audio: pyaudio.PyAudio, channels_key: str) -> list[Mapping[str, Any]]:
    devices = map(audio.get_device_info_by_index, range(audio.get_device_count()))
    return [info for info in devices if info[channels_key]]


@contextmanager
def _sole_access() -> Iterator[pyaudio.PyAudio]:
    """Start PortAudio in one process at a time, as its list omits a card that another process is probing."""
    with opened(Path(__file__)) as descriptor:
        deadline = time.monotonic() + 5  # A child that hangs in a driver must not hold up the others.
        while not _locked(descriptor) and time.monotonic() < deadline:
            time.sleep(0.01)
        yield pyaudio.PyAudio()


def _locked(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
