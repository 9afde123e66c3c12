"""A box under `roombox run` with a real broker, and the virtual sensors of its seats."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import niquests
import numpy as np
import soxr

from appliance.integrations import messages
from appliance.meeting import SAMPLE_RATE
from tools.servers import accepts, until
from tools.servers.listener import Listener
from tools.servers.mosquitto import Mosquitto
from tools.virtual.box import Box, seat
from tools.virtual.camera import NetworkCamera
from tools.virtual.imu import SerialImu
from tools.virtual.sound import SoundCard

ROOM = "benchmark"
CARD_RATE = 48_000
CAMERA_SIZE = (640, 480)


def topic(name: str) -> str:
    return messages.topic(ROOM, name)


@dataclass
class Room:
    box: Box
    http: niquests.Session
    heard: Listener


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="roombox-") as name:
        yield Path(name)


@contextmanager
def sensors(folder: Path, loop: np.ndarray, *, cameras: bool, per_card: int = 8) -> Iterator[str]:
    """The room file's seats, whose microphones hear the channels of `loop` again and again."""
    with ExitStack() as stack:
        tables = ""
        for number in range(loop.shape[1]):
            card, channel = divmod(number, per_card)
            if channel == 0:
                sound = soxr.resample(loop[:, number : number + per_card].copy(), SAMPLE_RATE, CARD_RATE)
                stack.enter_context(SoundCard(folder, f"card-{card}", sound.clip(-1, 1), CARD_RATE))
            camera = stack.enter_context(NetworkCamera(CAMERA_SIZE)).url("rtsp") if cameras else None
            imu = stack.enter_context(SerialImu(folder / f"imu-{number}")).path if cameras else None
            tables += seat(f"card-{card}", channel, camera, imu)
        yield f"[recorder]\nchime = false\n{tables}"


@contextmanager
def running(folder: Path, seats: str = "", data: Path | None = None) -> Iterator[Room]:
    with Mosquitto(folder) as broker, Listener(broker.port, (topic("#"),)) as heard:
        tables = f'[room]\nid = "{ROOM}"\n[mqtt]\nurl = "{broker.url}"\ncommands = true\n{seats}'
        with Box(folder, tables, data) as box, niquests.Session(base_url=box.url, timeout=None) as http:
            http.trust_env = False
            http.hooks["response"].append(lambda response, **_: response.raise_for_status())
            heard.next(topic("state"))
            until(lambda: accepts(box.port), "the page")
            yield Room(box, http, heard)
