"""Working through the queue, a child process per task."""

import logging
import queue
import shutil
import threading
import time
from contextlib import closing
from types import TracebackType

from appliance.errors import MeetingBusyError, NoSuchMeetingError, RoomboxError, StoppedError
from appliance.jobs.supervision import supervised
from appliance.recording.folder import MANIFEST
from appliance.recording.journal import RAW, space_to_finish
from appliance.signals.head_events import head_events_due
from appliance.store import claims, deletions, failures, meetings, retention, status
from appliance.store.database import transaction
from appliance.store.layout import STOP, WANTED
from appliance.store.library import Library
from appliance.system.child import explain

log = logging.getLogger(__name__)

POLL_S = 1.0
MAINTENANCE_S = 3600.0
# With less free space than this, a failure is the disk's and not the meeting's.
FULL_DISK_BYTES = 20_000_000
WAITING_FOR_SPACE = "waiting for free space on the disk"


class Worker:
    """For the length of its block: processes meetings, compacts their media, and expires old ones."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._settings = library.config.queue
        self._not_before: dict[tuple[str, str], float] = {}
        self._uncompacted: set[str] = set()
        self._stopping = False
        self._wakes: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="worker", daemon=True)

    def __enter__(self) -> "Worker":
        self._thread.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stopping = True
        self.wake()
        self._thread.join()

    def wake(self, meeting_id: str | None = None) -> None:
        """Check the queue now. `meeting_id` names a meeting that may now need compacting."""
        self._wakes.put(meeting_id)

    def alive(self) -> bool:
        return self._thread.is_alive()

    def _work(self) -> None:
        maintain_at = 0.0
        while not self._stopping:
            try:
                if time.monotonic() >= maintain_at:
                    maintain_at = time.monotonic() + MAINTENANCE_S
                    self._maintain()
                if meeting_id := self._next("process", status.needing_work(self._library.db)):
                    self._attempt("process", meeting_id)
                elif meeting_id := self._next("compact", sorted(self._uncompacted)):
                    self._attempt("compact", meeting_id)
                else:
                    meeting_id = self._wait(POLL_S)
                if meeting_id:
                    self._note_if_uncompacted(meeting_id)
            except Exception as error:  # Such as a full disk. The queue is stored, so nothing is lost.
                log.error("The queue can't be worked on just now: %s", explain(error))
                self._wait(max(POLL_S, self._settings.retry_s))
                maintain_at = 0.0  # Maintenance may have failed, and it finds any meeting that was missed.

    def _wait(self, timeout_s: float) -> str | None:
        """Wait for the next `wake` or the timeout, and give the meeting that `wake` named."""
        try:
            return self._wakes.get(timeout=timeout_s)
        except queue.Empty:
            return None

    def _maintain(self) -> None:
        for meeting in meetings.newest_first(self._library.db):
            self._note_if_uncompacted(meeting.id)
        deletions.finish(self._library)
        retention.expire(self._library)

    def _note_if_uncompacted(self, meeting_id: str) -> None:
        """Note whether a meeting needs the task "compact", which also analyses an upload's close-ups and IMUs."""
        db, folder = self._library.db, self._library.folder(meeting_id)
        if (
            ((folder / RAW).exists() or head_events_due(folder))
            and (folder / MANIFEST).exists()
            and meeting_id not in status.needing_work(db)
            and failures.count(db, meeting_id, "compact") < self._settings.attempts
        ):
            self._uncompacted.add(meeting_id)
        else:
            self._uncompacted.discard(meeting_id)

    def _next(self, task: str, candidates: list[str]) -> str | None:
        for meeting_id in candidates:
            requested = any(
                claims.is_requested(self._library, meeting_id, request) for request in (WANTED, STOP)
            )
            if not requested and time.monotonic() >= self._not_before.get((task, meeting_id), 0):
                try:
                    with claims.claim_stored(self._library, meeting_id):
                        return meeting_id
                except MeetingBusyError:
                    continue
                except NoSuchMeetingError:
                    self._uncompacted.discard(meeting_id)
        return None

    def _attempt(self, task: str, meeting_id: str) -> None:
        try:
            with closing(supervised(self._library, task, meeting_id)) as child:
                for _ in child:
                    if self._stopping or (task == "compact" and self._must_stop_compacting(meeting_id)):
                        return
        except StoppedError:
            log.info("Stopped working on meeting %s", meeting_id)
        except RoomboxError as error:
            self._failed(task, meeting_id, str(error))
        else:
            self._not_before.pop((task, meeting_id), None)
            failures.forget(self._library.db, meeting_id, task)

    def _must_stop_compacting(self, meeting_id: str) -> bool:
        """Whether someone wants the meeting, as for an erasure, or another meeting is waiting to be processed."""
        if claims.is_requested(self._library, meeting_id, WANTED):
            return True
        return self._next("process", status.needing_work(self._library.db)) is not None

    def _failed(self, task: str, meeting_id: str, cause: str) -> None:
        log.error("Could not %s meeting %s: %s", task, meeting_id, cause)
        db, settings = self._library.db, self._settings
        self._not_before[task, meeting_id] = time.monotonic() + settings.retry_s
        needed = FULL_DISK_BYTES + space_to_finish(self._library.folder(meeting_id))
        with transaction(db):
            if shutil.disk_usage(self._library.root).free < needed:
                self._not_before[task, meeting_id] += 2 * settings.retry_s
                cause, last = f"{WAITING_FOR_SPACE} ({cause})", False
            else:
                last = failures.add(db, meeting_id, task) >= settings.attempts
            if task == "process":
                status.run_ended(db, meeting_id, cause, again=not last)
                if last:
                    failures.forget(db, meeting_id, task)
            elif last:
                meetings.update(db, meeting_id, error=cause)
