"""Working on a meeting while it is recorded, so that only its last minutes are left when it ends."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from appliance.errors import StoppedError
from appliance.jobs.supervision import supervised
from appliance.store import claims, status
from appliance.store.claims import REQUEST_POLL_S
from appliance.store.library import Library

log = logging.getLogger(__name__)


class Follower:
    """Takes each meeting from the recorder's start to its summary, one at a time, in a child process.

    Nothing depends on it: whatever stops it, the meeting is left in the queue with all its takes.
    """

    def __init__(self, library: Library, on_release: Callable[[str], None] = lambda _: None) -> None:
        self._library = library
        self._on_release = on_release
        self._closing = False
        self._threads: list[threading.Thread] = []
        self._stop_error: StoppedError | None = None

    def __enter__(self) -> "Follower":
        return self

    def __exit__(self, *_: object) -> None:
        """The recorder has stopped by now."""
        self._closing = True
        for thread in self._threads:
            thread.join()

    def follow(self, meeting_id: str, claim: ExitStack, stopped: threading.Event) -> None:
        """Keeps the claim until the child is done and the recorder has `stopped`."""
        earlier = self._threads = [thread for thread in self._threads if thread.is_alive()]

        def work() -> None:
            with claim:
                try:
                    while any(thread.is_alive() for thread in earlier):
                        claims.raise_if_stopped(self._library, meeting_id)
                        time.sleep(REQUEST_POLL_S)
                    self._follow(meeting_id, stopped)
                except StoppedError as error:
                    self._stop_error = error
                except Exception as error:
                    log.warning("Meeting %s will be processed after its end: %s", meeting_id, error)
                stopped.wait()
            self._on_release(meeting_id)

        self._threads = [*earlier, threading.Thread(target=work, name="follower", daemon=True)]
        self._stop_error = None
        self._threads[-1].start()

    def finished(self, timeout_s: float | None) -> bool:
        """Wait up to the timeout, and say whether all is done. A deleted or stopped meeting raises StoppedError."""
        for thread in self._threads:
            thread.join(timeout_s)
            if thread.is_alive():
                return False
        if self._stop_error:
            raise self._stop_error
        return True

    def _follow(self, meeting_id: str, stopped: threading.Event) -> None:
        with closing(supervised(self._library, "follow", meeting_id, lambda: not stopped.is_set())) as child:
            for _ in child:
                # The child learns of the end from the database, which a full disk can keep from saying so.
                if self._closing or (stopped.is_set() and status.is_recording(self._library.db, meeting_id)):
                    return
