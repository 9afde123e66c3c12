"""Working through the queue, a child process per task."""

import logging
import shutil
import threading
import time
from contextlib import closing, suppress
from types import TracebackType

from appliance import retention
from appliance.capture.journal import RAW, space_to_finish
from appliance.errors import MeetingBusyError, NoSuchMeetingError, RoomboxError
from appliance.library import GIVE_UP_S, WANTED, Library
from appliance.recording.folder import MANIFEST
from appliance.signals.marks import marks_due
from appliance.store import jobs, meetings
from appliance.store.database import transaction
from appliance.supervision import supervised

log = logging.getLogger(__name__)

POLL_S = 1.0
SWEEP_S = 3600.0
# With less free space than this, a failure is the disk's and not the meeting's.
FULL_DISK_BYTES = 20_000_000
WAITING_FOR_SPACE = "waiting for free space on the disk"


class Worker:
    """For the length of its block: processes meetings, compacts their media, and expires old ones."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._settings = library.config.queue
        self._not_before: dict[tuple[str, str], float] = {}
        self._uncompacted: list[str] = []
        self._stopping = False
        self._woken = threading.Event()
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

    def wake(self) -> None:
        """Look at the queue now, and for a meeting that somebody else has scored."""
        self._woken.set()

    def alive(self) -> bool:
        return self._thread.is_alive()

    def _work(self) -> None:
        sweep_at = 0.0
        while not self._stopping:
            try:
                if self._woken.is_set():
                    self._woken.clear()
                    self._find_uncompacted()
                if time.monotonic() >= sweep_at:
                    sweep_at = time.monotonic() + SWEEP_S
                    self._find_uncompacted()
                    retention.expire(self._library)
                if meeting_id := self._next("process", jobs.unfinished(self._library.db)):
                    self._attempt("process", meeting_id)
                elif meeting_id := self._next("compact", self._uncompacted):
                    self._attempt("compact", meeting_id)
                else:
                    self._woken.wait(POLL_S)
                    continue
                self._find_uncompacted()
            except Exception as error:  # A full disk, say. The queue is still there when that is over.
                log.error("The queue can't be worked on just now: %s", error)
                self._woken.wait(max(POLL_S, self._settings.retry_s))

    def _find_uncompacted(self) -> None:
        """Compacting ends with the analysis of close-ups and IMUs, which an upload needs too."""
        folders = [
            each for each in self._library.recordings.iterdir() if (each / RAW).exists() or marks_due(each)
        ]
        self._uncompacted = [
            folder.name
            for folder in sorted(folders)
            if (folder / MANIFEST).exists()
            and folder.name not in jobs.unfinished(self._library.db)
            and jobs.failures(self._library.db, folder.name, "compact") < self._settings.attempts
        ]

    def _next(self, task: str, candidates: list[str]) -> str | None:
        for meeting_id in candidates:
            if time.monotonic() >= self._not_before.get((task, meeting_id), 0):
                try:
                    with self._library.claim_stored(meeting_id):
                        return meeting_id
                except (MeetingBusyError, NoSuchMeetingError):
                    continue
        return None

    def _attempt(self, task: str, meeting_id: str) -> None:
        try:
            with closing(supervised(self._library, task, meeting_id)) as child:
                for _ in child:
                    if self._stopping or (task == "compact" and self._must_give_way(meeting_id)):
                        return
        except RoomboxError as error:
            self._failed(task, meeting_id, str(error))
        else:
            self._not_before.pop((task, meeting_id), None)
            jobs.forget_failures(self._library.db, meeting_id, task)

    def _must_give_way(self, meeting_id: str) -> bool:
        """No summary waits for the last meeting's video, and no deletion either."""
        with suppress(FileNotFoundError):
            (self._library.folder(meeting_id) / WANTED).unlink()
            self._not_before["compact", meeting_id] = time.monotonic() + GIVE_UP_S
            return True
        return self._next("process", jobs.unfinished(self._library.db)) is not None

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
                last = jobs.count_failure(db, meeting_id, task) >= settings.attempts
            if task == "process":
                scored = meetings.info(db, meeting_id).backend is not None
                status = "queued" if not last else "ready" if scored else "failed"
                meetings.update(db, meeting_id, status=status, error=cause, step=None, progress=0)
                if last:
                    jobs.forget_failures(db, meeting_id, task)
            elif last:
                meetings.update(db, meeting_id, error=cause)
