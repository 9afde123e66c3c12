"""Running one of `tasks` in a child process, so that no stage's crash or hang stops the box."""

import time
from collections.abc import Callable, Generator
from contextlib import closing

from appliance.errors import NoSuchMeetingError, RoomboxError
from appliance.recording.journal import file_sizes
from appliance.store import claims, meetings
from appliance.store.library import Library
from appliance.system.child import in_child

CHECK_S = 1.0


def supervised(
    library: Library, task: str, meeting_id: str, may_idle: Callable[[], bool] = lambda: False
) -> Generator[None, None, None]:
    """Run a task, yielding several times a second. Closing the generator or a request to stop ends it.

    It raises RoomboxError if the task fails, or makes no progress while `may_idle` is false.
    """
    stall_minutes = library.config.queue.stall_minutes
    seen, changed_at, checked_at = None, time.monotonic(), 0.0
    with closing(
        in_child("appliance.jobs.tasks", "run", library.root, library.config, task, meeting_id)
    ) as child:
        for _ in child:
            claims.raise_if_stopped(library, meeting_id)
            yield
            now = time.monotonic()
            if may_idle():
                changed_at = now
            elif now - checked_at > CHECK_S:
                checked_at, state = now, _state(library, meeting_id)
                if state != seen:
                    seen, changed_at = state, now
                elif now - changed_at > stall_minutes * 60:
                    raise RoomboxError(f"no progress for {stall_minutes:g} minutes")


def _state(library: Library, meeting_id: str) -> object:
    """A value that changes as long as the task makes progress."""
    try:
        return meetings.info(library.db, meeting_id), file_sizes(library.folder(meeting_id))
    except NoSuchMeetingError:
        return None
