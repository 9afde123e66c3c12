"""A room with a real recorder and a calendar file, whose recordings can be given any length."""

from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from appliance.capture.recorder import Recorder
from appliance.config import Config
from appliance.integrations.calendar.fetched import FetchedCalendar
from appliance.meeting import Utterance
from appliance.store import meetings, outbox, revisions
from appliance.store.library import Library
from appliance.system.files import replacing
from tools.results import store_scored
from tools.servers import until
from tools.servers.calendars import vcalendar
from tools.virtual.sound import SoundCard, alsa_environment

PRIVATE = "CLASS:PRIVATE"
PATIENCE_S = 30


class BookedRoom:
    def __init__(self, folder):
        self.file, self.now = folder / "room.ics", datetime.now(timezone.utc).replace(microsecond=0)
        tables = {
            "seats": [{"microphone": {"device": "seats"}}],
            "recorder": {"chime": False},
            "storage": {"min_free_mb": 0},
            "calendar": {"url": str(self.file), "refresh_s": 3600},
            "mqtt": {"url": "mqtt://127.0.0.1"},
            "web": {"listen": "127.0.0.1:0"},
        }
        self.library = Library(folder / "data", Config.model_validate(tables))
        self.book()

    def at(self, minutes):
        return self.now + timedelta(minutes=minutes)

    def event(self, title, start, end, extra=""):
        """From and to so many minutes after the test began."""
        times = f"DTSTART:{self.at(start):%Y%m%dT%H%M%SZ}\nDTEND:{self.at(end):%Y%m%dT%H%M%SZ}"
        return f"UID:{title}\nSUMMARY:{title}\n{times}\n{extra}"

    def book(self, *events):
        with replacing(self.file) as draft:
            draft.write_text(vcalendar(*events))

    @contextmanager
    def running(self):
        with ExitStack() as stack:
            self.recorder = stack.enter_context(Recorder(self.library))
            self.calendar = self.recorder.calendar = stack.enter_context(FetchedCalendar(self.library, None))
            yield

    def start(self, booking=None, **options):
        """Returns once the recording has the booking with this title."""
        meeting_id = self.recorder.start(**options)
        if booking:
            self.until(lambda: getattr(self.calendar.booking(meeting_id), "title", None) == booking)
        return meeting_id

    def stop(self, minutes=None):
        """Stop and score the recording, as if it had lasted until so many minutes after the test began."""
        meeting_id = self.recorder.status().meeting_id
        if minutes:
            started = datetime.fromisoformat(self.info(meeting_id).started_at)
            active = self.recorder._active
            active.journal_writer.end = lambda _: (self.at(minutes) - started).total_seconds()
        self.recorder.stop()
        self.score(meeting_id)

    def score(self, meeting_id):
        said = Utterance(id=1, seat=0, start_s=0, end_s=0.1, text="We sell the shop.", importance=0.9)
        with revisions.revising(self.library, meeting_id):
            store_scored(self.library, meeting_id, [said])

    def info(self, meeting_id):
        return meetings.info(self.library.db, meeting_id)

    def queued(self, meeting_id):
        """The kinds of message about the meeting that wait for the broker."""
        return [each.kind for each in outbox.pending(self.library.db) if each.meeting_id == meeting_id]

    def until(self, condition):
        return until(condition, timeout_s=PATIENCE_S)


@pytest.fixture
def room(tmp_path, monkeypatch):
    for name, value in alsa_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    with SoundCard(tmp_path, "seats", np.random.default_rng(0).normal(0, 0.1, (48_000, 1))):
        yield BookedRoom(tmp_path)
