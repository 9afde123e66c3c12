"""What the delivery benchmarks share: a broker, a bridge with all four destinations, and their audit."""

import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

from appliance.config import Config
from appliance.meeting import MeetingInfo, Utterance
from appliance.room import Booking
from appliance.store import bookings, inbox, meetings, revisions
from appliance.store.library import Library
from tools.results import store_scored
from tools.servers import until
from tools.servers.calendars import LOGIN, Radicale, vcalendar
from tools.servers.mosquitto import Mosquitto
from tools.servers.receivers import Hook, Mailbox, serving

FIRST_DAY = datetime(2026, 1, 5, 9, tzinfo=timezone.utc)
OCCURRENCES = 10
Key = tuple[str, str]
"""A room's id and a meeting's."""


def booking_of(number: int) -> Booking:
    """Meetings fill daily series of OCCURRENCES bookings, one series after another."""
    series, day = divmod(number, OCCURRENCES)
    start = FIRST_DAY + timedelta(days=day)
    return Booking(
        key=str(number),
        uid=f"series-{series:04}",
        recurrence_id=start.isoformat(),
        title=f"Meeting {number}",
        start=start,
        end=start + timedelta(hours=1),
    )


def invented_speech(count: int, seed: int) -> list[Utterance]:
    """An utterance every 4 s, of made-up words whose vocabulary shifts every hundred utterances."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("aeioubdklmnrst", k=6)) for _ in range(200 + count)]
    return [
        Utterance(
            id=n + 1,
            seat=n % 4,
            start_s=4.0 * n,
            end_s=4.0 * n + 3,
            text=" ".join(chance.choices(words[n // 100 * 100 :][:200], k=10)),
            importance=chance.random(),
        )
        for n in range(count)
    ]


def finish_meeting(library: Library, number: int, utterances: list[Utterance]) -> None:
    """Store a scored meeting as the last step of processing does, which queues its summary."""
    booking, db = booking_of(number), library.db
    meeting = MeetingInfo(
        id=f"m{number}",
        title=booking.title,
        status="queued",
        started_at=booking.start.isoformat(),
        duration_s=utterances[-1].end_s,
    )
    with revisions.revising(library, meeting.id):
        meetings.add(db, meeting)
        store_scored(library, meeting.id, utterances, 4)
        bookings.attach(db, meeting.id, booking, picked=True, retitle=False)


def open_box(folder: Path, room_id: str, broker_url: str) -> Library:
    config = Config.model_validate(
        {
            "room": {"id": room_id},
            "mqtt": {"url": broker_url},
            "web": {"public_url": f"https://{room_id}.example.com"},
        }
    )
    return Library(folder / "boxes" / room_id, config)


class Child:
    """A Python module run as a process, which can be killed and started again."""

    def __init__(self, log: Path, module: str, *arguments: object) -> None:
        self.log, self._argv = log, [sys.executable, "-m", module, *map(str, arguments)]

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._argv, stderr=log, cwd=Path(__file__).parents[2])

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@dataclass
class Rig:
    folder: Path
    broker: Mosquitto
    bridge: Child
    radicale: Radicale
    hook: Hook
    mailbox: Mailbox
    queue: Library

    def book(self, room_id: str, count: int) -> None:
        self.radicale.create(room_id)
        for booking in map(booking_of, range(0, count, OCCURRENCES)):
            event = f"""UID:{booking.uid}
                DESCRIPTION:Agenda
                DTSTART:{FIRST_DAY:%Y%m%dT%H%M%SZ}
                DURATION:PT1H
                RRULE:FREQ=DAILY;COUNT={OCCURRENCES}"""
            self.radicale.put(room_id, booking.uid, vcalendar(event))

    def received(self) -> int:
        return self.queue.db.table("inbox").count

    def waiting(self) -> Counter[str]:
        return Counter(row["destination"] for row in inbox.undelivered(self.queue.db))

    def audit(self, expected: set[Key]) -> dict[str, Counter[Key]]:
        """How often each destination holds each meeting. In the calendar, only its own occurrence counts."""
        found: dict[str, Counter[Key]] = {
            name: Counter() for name in ("caldav", "folder", "webhook", "email")
        }
        for room_id in {room_id for room_id, _ in expected}:
            for event in self.radicale.get(room_id).events:
                text = str(event["DESCRIPTION"])
                for number in re.findall(rf"^--- Roombox minutes {room_id}/m(\d+)", text, re.MULTILINE):
                    booking = booking_of(int(number))
                    right = (event["UID"], event.start) == (
                        booking.uid,
                        booking.start,
                    ) and "RRULE" not in event
                    found["caldav"][room_id, f"m{number}" if right and "Agenda" in text else "misplaced"] += 1
        found["folder"].update(
            (file.parent.name, file.name.split()[0]) for file in self.folder.glob("minutes/*/*")
        )
        found["webhook"].update((each["room_id"], each["meeting_id"]) for each in self.hook.payloads())
        for _, mail in self.mailbox.mails:
            text = next(mail.iter_parts()).get_content()
            found["email"].update(re.findall(r"https://([\w-]+)\.example\.com/meetings/(\w+)", text))
        return found

    def report(self, expected: set[Key]) -> bool:
        """Print the audit. True if nothing is lost, and calendar and folder hold each meeting once."""
        sound = True
        print(f"{'destination':<12}{'arrived':>8}{'lost':>6}{'repeats':>9}{'strays':>8}")
        for name, found in self.audit(expected).items():
            lost, strays, repeats = expected - set(found), set(found) - expected, found.total() - len(found)
            print(f"{name:<12}{len(expected - lost):>8}{len(lost):>6}{repeats:>9}{len(strays):>8}")
            sound &= not (lost or strays or (repeats and name in ("caldav", "folder")))
        return sound


@contextmanager
def running_rig(folder: Path, broker_settings: str = "") -> Iterator[Rig]:
    with ExitStack() as stack:
        broker = stack.enter_context(Mosquitto(folder, broker_settings))
        radicale, mailbox, hook = (
            stack.enter_context(Radicale(folder)),
            stack.enter_context(Mailbox()),
            Hook(),
        )
        settings = folder / "bridge.toml"
        settings.write_text(f"""
            mqtt.url = "{broker.url}"
            [bridge]
            folder.path = "{folder / "minutes"}"
            webhook = {{ url = "{stack.enter_context(serving(hook))}", secret = "{Hook.SECRET}" }}
            [bridge.caldav]
            url = "{radicale.url("{room}")}"
            username = "{LOGIN["username"]}"
            password = "{LOGIN["password"]}"
            [bridge.email]
            url = "smtp://127.0.0.1:{mailbox.port}"
            starttls = false
            draft_wait_s = 0
            sender = "rooms@example.com"
            to = ["archive@example.com"]
        """)
        data = folder / "bridge"
        bridge = Child(folder / "bridge.log", "appliance", "--config", settings, "--data", data, "bridge")
        bridge.start()
        stack.callback(bridge.kill)
        until(lambda: "listening" in bridge.log.read_text(), "the bridge to subscribe")
        yield Rig(folder, broker, bridge, radicale, hook, mailbox, Library(data, Config()))
