"""Working on a meeting while it is recorded, so that only its last minutes are left when it ends."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing

from appliance.library import Library
from appliance.store import jobs
from appliance.supervision import supervised

log = logging.getLogger(__name__)


class Follower:
    """Takes each meeting from the recorder's start to its summary, one at a time, in a child process.

    Nothing depends on it: whatever stops it, the meeting is left in the queue with all its takes.
    """

    def __init__(self, library: Library, on_release: Callable[[], None] = lambda: None) -> None:
        self._library = library
        self._on_release = on_release
        self._closing = False
        self._latest: threading.Thread | None = None

    def __enter__(self) -> "Follower":
        return self

    def __exit__(self, *_: object) -> None:
        """The recorder has stopped by now."""
        self._closing = True
        self.finished(None)

    def follow(self, meeting_id: str, claim: ExitStack, stopped: threading.Event) -> None:
        """Keeps the claim until the child is done and the recorder has `stopped`."""
        earlier = self._latest

        def work() -> None:
            with claim:
                try:
                    if earlier:
                        earlier.join()
                    self._follow(meeting_id, stopped)
                except Exception as error:
                    log.warning("Meeting %s will be processed after its end: %s", meeting_id, error)
                stopped.wait()
            self._on_release()

        self._latest = threading.Thread(target=work, name="follower", daemon=True)
        self._latest.start()

    def finished(self, timeout_s: float | None) -> bool:
        if self._latest:
            self._latest.join(timeout_s)
        return not (self._latest and self._latest.is_alive())

    def _follow(self, meeting_id: str, stopped: threading.Event) -> None:
        with closing(supervised(self._library, "follow", meeting_id)) as child:
            for _ in child:
                # The child learns of the end from the database, which a full disk can keep from saying so.
                if self._closing or (stopped.is_set() and jobs.is_recording(self._library.db, meeting_id)):
                    return
