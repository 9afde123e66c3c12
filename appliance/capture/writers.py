"""Writing a recording in progress: its journal, and each sensor's takes."""

import errno
import time
from collections import deque
from pathlib import Path

from appliance.recording.journal import RAW, Journal, Pause
from appliance.recording.packets import Packet, delay_s
from appliance.recording.takes import TakeWriter, take_path
from appliance.system.files import sync

# Compacting a take needs room for two copies of it, so none is allowed to grow much past this.
MAX_TAKE_BYTES = 1_000_000_000
# After a pause, this much more is left out, for delays inside a device that no timestamp shows.
RESUME_MARGIN_S = 0.05
# A packet that seems delayed by more than this comes from a device whose clock has restarted.
MAX_DELAY_S = 10.0


class JournalWriter:
    """Keeps a recording's clock, pauses and end in its journal, and decides which times may be stored."""

    def __init__(self, folder: Path, journal: Journal) -> None:
        self.folder = folder
        self.journal = journal
        self.failure: OSError | None = None
        (folder / RAW).mkdir(mode=0o700)
        journal.save(folder)
        sync(folder)
        sync(folder.parent)

    @property
    def now_s(self) -> float:
        return time.monotonic() - self.journal.origin_s

    @property
    def paused(self) -> bool:
        return bool(self.journal.pauses) and self.journal.pauses[-1].end_s is None

    def pause(self) -> None:
        self.journal.pauses.append(Pause(start_s=self.now_s))
        self._save()

    def resume(self) -> None:
        self.journal.pauses[-1].end_s = self.now_s
        self._save()

    def end(self, latest_s: float) -> float:
        """Store the end, no later than `latest_s`, and return the meeting's length."""
        if self.failure:
            self.journal.early_end = "disk full" if self.failure.errno == errno.ENOSPC else "write error"
        self.journal.end_s = end_s = round(min(self.now_s, latest_s), 3)
        self._save()
        return end_s

    def allows(self, start_s: float, end_s: float) -> bool:
        """Whether something that happened in this span may be stored."""
        if end_s < 0 or (self.journal.end_s is not None and start_s > self.journal.end_s):
            return False
        return not any(
            end_s > pause.start_s and (pause.end_s is None or start_s < pause.end_s + RESUME_MARGIN_S)
            for pause in self.journal.pauses
        )

    def _save(self) -> None:
        try:
            self.journal.save(self.folder)
        except OSError as error:
            self.failure = error


class TrackWriter:
    """Stores one sensor's packets, in a new take after every interruption."""

    def __init__(self, key: str) -> None:
        self.header = b""
        self._key = key
        self._takes = 0
        self._take: TakeWriter | None = None
        self._delays: deque[float] = deque(maxlen=100)

    def write(self, journal_writer: JournalWriter, packet: Packet) -> None:
        # A packet that was held up on its way may stem from a pause that has ended since.
        self._delays.append(delay_s(packet))
        late_s = min(delay_s(packet) - min(self._delays), MAX_DELAY_S)
        heard_s = packet.heard_s - journal_writer.journal.origin_s
        resumed = any(pause.start_s < heard_s for pause in journal_writer.journal.pauses)
        if not journal_writer.allows(heard_s - packet.length_s - resumed * late_s, heard_s):
            self._close_take()
            return
        if packet.key and self._take and self._take.size > MAX_TAKE_BYTES:
            self._close_take()
        try:
            if self._take is None and packet.key:
                self._takes += 1
                self._take = TakeWriter(
                    take_path(journal_writer.folder / RAW, self._key, self._takes), self.header
                )
            if self._take:
                self._take.write(packet._replace(heard_s=heard_s))
        except OSError as error:
            journal_writer.failure = error
            self._close_take()

    def disconnected(self) -> None:
        self._close_take()
        self._delays.clear()

    def _close_take(self) -> None:
        if self._take:
            self._take.close()
            self._take = None
