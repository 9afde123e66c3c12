"""Slowing down password guesses."""

import math
import threading
from collections.abc import Callable
from time import monotonic

from werkzeug.exceptions import TooManyRequests

from appliance.config.web import is_loopback

WINDOW_S = 15 * 60
FAILURES_PER_ADDRESS = 5
FAILURES_IN_ALL = 50


class Throttle:
    """Allows a few wrong guesses in any quarter of an hour, from each address and from all together."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._failures: list[tuple[float, str]] = []

    def attempt(self, address: str, check: Callable[[], bool]) -> bool:
        """Whether the guess is right. Guesses run one at a time, so parallel ones gain nothing."""
        with self._lock:
            now = monotonic()
            self._failures = [failure for failure in self._failures if failure[0] > now - WINDOW_S]
            own = [at for at, other in self._failures if other == address]
            # Guesses from the network never lock out the person at the box.
            everyone = [] if is_loopback(address) else [at for at, _ in self._failures]
            for times, limit in ((own, FAILURES_PER_ADDRESS), (everyone, FAILURES_IN_ALL)):
                if len(times) >= limit:
                    wait_s = math.ceil(times[-limit] + WINDOW_S - now)
                    message = f"too many wrong passwords; try again in {math.ceil(wait_s / 60)} min"
                    raise TooManyRequests(message, retry_after=wait_s)
            right = check()
            if not right:
                self._failures.append((now, address))
            return right
