"""A sensor's takes as one stream of packets on the meeting's clock, also while they are being written."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path

from appliance.errors import RoomboxError
from appliance.recording.journal import RAW, Journal, Track
from appliance.recording.packets import Packet, on_clock
from appliance.recording.takes import SYNC_S, read_take, take_path

# While recording, a sensor with nothing stored for a moment this long ago is taken to have missed it.
LIVE_LAG_S = 15.0

Timed = Iterator[tuple[float, Packet | None]]


class LateDataError(RoomboxError):
    """Data was stored after a live reader had skipped it, so the recording must be read again once it ends."""

    def __init__(self, track: Track) -> None:
        super().__init__(f"what {track.names[0]} sent was stored more than {LIVE_LAG_S:g} s late")


def timed_packets(folder: Path, track: Track, recording: Callable[[], bool] = lambda: False) -> Timed:
    """Each packet with the time at which it ended. While `recording` says so, it waits for more.

    A time with None says that the sensor sent nothing until then, so that readers needn't wait for it.
    """
    origin_s = Journal.load(folder).origin_s
    path_of = partial(take_path, folder / RAW, track.key)
    given_up: dict[Path, int] = {}
    missed_s = 0.0

    def growing(number: int) -> bool:
        if not recording() or path_of(number + 1).exists():
            return False
        status = path_of(number).stat()
        if time.time() - status.st_mtime > LIVE_LAG_S:
            given_up[path_of(number)] = status.st_size
        return path_of(number) not in given_up

    for number in count(1):
        while recording() and not path_of(number).exists():
            missed_s = max(0, time.monotonic() - origin_s - LIVE_LAG_S)
            yield missed_s, None
            time.sleep(SYNC_S)
        if given_up and (left := given_up.popitem())[0].stat().st_size != left[1]:
            raise LateDataError(track)
        if not path_of(number).exists():
            return
        for end_s, packet in on_clock(islice(read_take(path_of(number), partial(growing, number)), 1, None)):
            if missed_s and end_s - packet.length_s < missed_s + SYNC_S:
                raise LateDataError(track)
            yield end_s, packet
