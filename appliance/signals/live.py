"""Head pose while a meeting records, so that only the last seconds are left when it ends."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile
from pathlib import Path

from appliance.config import Config
from appliance.recording.takes import SYNC_S
from appliance.signals.cameras import close_up_takes
from appliance.signals.close_ups import take_frames
from appliance.signals.pose import PoseTrack

log = logging.getLogger(__name__)

_SAVE_EVERY_S = 0.5


def follow_heads(folder: Path, config: Config, recording: Callable[[], bool]) -> None:
    """Keep the pose tracks up with the close-ups while `recording` says so; it is asked from several threads.

    This may be killed at any moment. What it leaves undone, for any reason, is done when a signal is needed.
    """
    seats = close_up_takes(folder)
    if not seats:
        return
    import cv2

    from appliance.signals import faces

    faces.prepare(config)
    cv2.setNumThreads(1)  # OpenCV's idle threads use the CPU, which speech recognition needs.
    with ThreadPoolExecutor(len(seats), "head") as threads:
        for seat in seats:
            threads.submit(_follow, folder, seat, config, recording)


def _follow(folder: Path, seat: int, config: Config, recording: Callable[[], bool]) -> None:
    def growing(number: int) -> bool:
        return recording() and len(close_up_takes(folder)[seat]) == number + 1

    try:
        track, number = PoseTrack(folder, seat), 0
        while recording():
            takes = close_up_takes(folder)[seat]
            if number < len(takes):
                frames = take_frames(takes[number], track.done_s, partial(growing, number))
                track.extend(takewhile(lambda _: recording(), frames), config, _SAVE_EVERY_S)
                number += 1
            else:
                time.sleep(SYNC_S)
    except Exception as error:  # The decoders and OpenCV have many errors of their own.
        log.warning("Meeting %s: the camera of seat %d waits for the end: %s", folder.name, seat + 1, error)
