"""What the long-running parts share: threads that stop together, and retries with growing pauses."""

import logging
import threading
from collections.abc import Callable

from appliance.errors import RoomboxError

log = logging.getLogger(__name__)

JOIN_S = 5
MAX_RECONNECT_S = 30


def back_off(failures: int, most_s: float) -> float:
    """Seconds to wait after this many failures in a row: 0.5, 1, 2, 4 and so on."""
    return min(most_s, 0.25 * 2 ** min(failures, 20))


class Background:
    """Runs actions in threads for the length of a `with` block."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        for thread in self._threads:
            thread.join(JOIN_S)  # A thread that waits for a dead server must not hold up the exit.

    def keep_running(self, name: str, action: Callable[[Callable[[], None]], None]) -> None:
        """Repeat `action` until the block ends. It calls its argument on success, which resets the back-off."""
        failures, last_cause = 0, None

        def on_success() -> None:
            nonlocal failures, last_cause
            if failures:
                log.info("%s works again", name)
            failures, last_cause = 0, None

        def run() -> None:
            nonlocal failures, last_cause
            while not self.stopping.is_set():
                try:
                    action(on_success)
                except Exception as error:
                    if str(error) != last_cause:
                        unforeseen = not isinstance(error, RoomboxError)
                        log.warning("%s: %s; trying again", name, error, exc_info=unforeseen)
                    failures, last_cause = failures + 1, str(error)
                    self.stopping.wait(back_off(failures, MAX_RECONNECT_S))

        self._threads.append(threading.Thread(target=run, name=name, daemon=True))
        self._threads[-1].start()
