"""The bridge: one thread stores what the broker sends, and one for each destination delivers it."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timezone
from functools import partial

from paho.mqtt.client import MQTTMessage
from pydantic import TypeAdapter, ValidationError

from appliance.config.integrations import BridgeSettings
from appliance.errors import RoomboxError
from appliance.integrations.background import Background, back_off
from appliance.integrations.bridge.calendar_event import CalendarEvent
from appliance.integrations.bridge.destination import Destination, UndeliverableError
from appliance.integrations.bridge.drafts import DelayedDrafts, RoomContact
from appliance.integrations.bridge.folder import Folder
from appliance.integrations.bridge.mail import Mail, mail_rules
from appliance.integrations.bridge.reporting import Reporter
from appliance.integrations.bridge.webhook import Webhook
from appliance.integrations.messages import (
    RESEND_WINDOW_S,
    Availability,
    Event,
    Receipt,
    Resend,
    Summary,
    topic,
)
from appliance.integrations.mqtt import Connection, RefusedError, make_client
from appliance.store import inbox
from appliance.store.database import scrub
from appliance.store.inbox import Outcome, PendingDelivery
from appliance.store.library import Library

log = logging.getLogger(__name__)

POLL_S = 0.5
MAX_RETRY_S = 600
# A broker silently drops messages when a queue is full, so rooms are asked this often to resend.
ASK_EVERY_S = 3600
CLOCK_SKEW_S = 24 * 3600
_STORED: TypeAdapter[Summary | Event] = TypeAdapter(Summary | Event)


class Bridge(Background):
    def __init__(self, library: Library) -> None:
        super().__init__()
        if library.config.mqtt is None:
            raise RoomboxError("the bridge needs a broker; set url under [mqtt]")
        self._library, self._mqtt, self._settings = library, library.config.mqtt, library.config.bridge
        self._client_id = f"roombox-bridge:{self._settings.id}"
        make_client(self._mqtt, self._client_id)  # An unusable certificate stops the bridge here.
        self._contact = RoomContact()
        self._destinations = _destinations(self._settings, self._contact)
        rules = mail_rules(self._settings.email) if self._settings.email else None
        self._reporter = Reporter(library, rules, self._destinations)
        self._arrived = {name: threading.Event() for name in self._destinations}
        self._first_ran = inbox.start(library.db)
        self._ask_at: dict[str, float] = {}

    def __enter__(self) -> "Bridge":
        self.keep_running("MQTT", self._listen)
        for name, destination in self._destinations.items():
            self.keep_running(name, partial(self._deliver_next, name, destination))
        return self

    def __exit__(self, *details: object) -> None:
        self.stopping.set()
        self._wake_all()
        super().__exit__(*details)

    def _wake_all(self) -> None:
        for arrived in self._arrived.values():
            arrived.set()

    def _listen(self, on_success: Callable[[], None]) -> None:
        with (
            Connection(self._mqtt, self._client_id, on_message=self._receive, persistent=True) as broker,
            self._contact.connected(),
        ):
            for room_id in self._settings.rooms or ["+"]:
                for kind in (Summary, Event, Availability):
                    broker.subscribe(topic(room_id, kind.topic_name))
                with suppress(RefusedError):  # Delivery needs no receipts.
                    broker.subscribe(topic(room_id, Receipt.topic_name))
            on_success()
            log.info("listening at %s, for %s", self._mqtt.host, ", ".join(self._destinations))
            while not self.stopping.is_set():
                broker.listen(POLL_S)
                now = time.monotonic()
                for room_id in [room_id for room_id, due in self._ask_at.items() if due <= now]:
                    self._ask_for_lost(broker, room_id)
                    self._reporter.repeat(room_id)
                self._reporter.publish(broker)

    def _ask_for_lost(self, broker: Connection, room_id: str) -> None:
        """Ask a room to resend what the bridge lacks, because a killed broker loses accepted messages."""
        self._ask_at[room_id] = time.monotonic() + ASK_EVERY_S
        since = max(self._first_ran, time.time() - RESEND_WINDOW_S)
        held = inbox.message_ids(self._library.db, room_id, since - CLOCK_SKEW_S)
        try:
            broker.publish(room_id, Resend(since=datetime.fromtimestamp(since, timezone.utc), held=held))
        except RefusedError as error:
            log.warning("%s, so what the broker loses can't be recovered", error)

    def _receive(self, packet: MQTTMessage) -> None:
        """The broker gets its acknowledgement when this returns, and none if storing fails."""
        _, room_id, name = packet.topic.split("/")
        # The broker's session may hold subscriptions from an earlier list of rooms.
        if not packet.payload or room_id not in (self._settings.rooms or [room_id]):
            return
        try:
            if name == Availability.topic_name:
                self._note_availability(room_id, Availability.model_validate_json(packet.payload))
            elif name == Receipt.topic_name:
                self._reporter.acknowledge(room_id, Receipt.model_validate_json(packet.payload))
            else:
                kind = Summary if name == Summary.topic_name else Event
                self._store(room_id, kind.model_validate_json(packet.payload))
        except ValidationError as error:
            first = error.errors()[0]
            log.warning("dropped a malformed message on %s: %s %s", packet.topic, first["loc"], first["msg"])

    def _note_availability(self, room_id: str, availability: Availability) -> None:
        self._contact.set_lost(room_id, availability.unexpected)
        if availability.status == "online":
            self._ask_at[room_id] = 0
        else:
            self._ask_at.pop(room_id, None)

    def _store(self, room_id: str, message: Summary | Event) -> None:
        if message.room_id != room_id:  # The broker's access rules check only the topic.
            log.warning("dropped a message of %s that claims to be from %s", room_id, message.room_id)
            return
        if isinstance(message, Event) and message.event not in ("withdrawn", "deleted"):
            return
        booking = message.booking if isinstance(message, Summary) else None
        arrival = inbox.Arrival(
            room_id=room_id,
            meeting_id=message.meeting_id,
            message_id=message.message_id,
            revision=message.revision,
            confirmed=isinstance(message, Summary) and message.confirmed,
            withdrawal=isinstance(message, Event),
            payload=message.model_dump_json(),
        )
        occurrence = inbox.Occurrence(booking.uid, booking.recurrence_id or "") if booking else None
        if inbox.receive(self._library.db, arrival, occurrence, self._destinations):
            if isinstance(message, Event):
                scrub(self._library.db)
            self._reporter.changed()
            self._wake_all()

    def _deliver_next(self, name: str, destination: Destination, on_success: Callable[[], None]) -> None:
        db = self._library.db
        self._arrived[name].clear()
        delivery = inbox.next_delivery(db, name)
        on_success()
        # A delivery that seems due further off than any retry was stored before the clock was set back.
        wait_s = delivery.due_at - time.time() if delivery else MAX_RETRY_S
        if delivery is None or 0 < wait_s <= MAX_RETRY_S:
            if not self.stopping.is_set():
                self._arrived[name].wait(wait_s)
            return
        outcome, retry_at = _attempt(destination, delivery), None
        if outcome.wait_s is not None:
            retry_at = time.time() + outcome.wait_s
        elif outcome.state == "waiting":
            pause_s = back_off(delivery.failures + 1, MAX_RETRY_S)
            log.warning(
                "%s: %s; %s is tried again in %g s", name, outcome.problem, delivery.message_id, pause_s
            )
            retry_at = time.time() + pause_s
        elif outcome.problem:
            log.warning("%s: gave up on %s: %s", name, delivery.message_id, outcome.problem)
        inbox.record_outcome(db, delivery, outcome, retry_at)
        self._reporter.changed()


def _attempt(destination: Destination, delivery: PendingDelivery) -> Outcome:
    try:
        return destination.deliver(_STORED.validate_json(delivery.payload), delivery)
    except UndeliverableError as error:
        return Outcome("failed", str(error))
    except RoomboxError as error:
        return Outcome("waiting", str(error))
    except OSError as error:  # Its whole text would quote a file's name, and with that the meeting's title.
        return Outcome("waiting", error.strerror or type(error).__name__)
    except Exception as error:
        log.exception("%s failed on %s", delivery.destination, delivery.message_id)
        return Outcome("waiting", f"{type(error).__name__}; see the bridge's log")


def _destinations(settings: BridgeSettings, contact: RoomContact) -> dict[str, Destination]:
    named: dict[str, Destination | None] = {
        "caldav": CalendarEvent(settings.caldav) if settings.caldav else None,
        "folder": Folder(settings.folder) if settings.folder else None,
        "webhook": Webhook(settings.webhook) if settings.webhook else None,
        "email": DelayedDrafts(Mail(settings.email), settings.email.draft_wait_s, contact)
        if settings.email
        else None,
    }
    if not any(named.values()):
        raise RoomboxError(
            f"the bridge needs a destination: {', '.join(f'[bridge.{name}]' for name in named)}"
        )
    return {name: destination for name, destination in named.items() if destination}
