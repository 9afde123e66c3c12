"""The running box's connection to the broker."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from paho.mqtt.client import MQTTMessage
from pydantic import ValidationError

from appliance.config.integrations import MqttSettings
from appliance.integrations import home_assistant
from appliance.integrations.background import Background
from appliance.integrations.commands import Commands
from appliance.integrations.delivery import OutboxSender
from appliance.integrations.messages import (
    Availability,
    Command,
    Health,
    Message,
    Receipt,
    Report,
    Resend,
    Sensor,
    State,
    topic,
)
from appliance.integrations.mqtt import BrokerError, Connection, RefusedError
from appliance.integrations.recording_events import RecordingEvents
from appliance.room import Room, RoomStatus
from appliance.store import reports
from appliance.store.library import Library

log = logging.getLogger(__name__)

POLL_S = 0.5
# At shutdown, waiting messages are sent for this long. The rest stay in the outbox.
SHUTDOWN_S = 2


class MqttLink(Background):
    """Publishes the room's state and the outbox, and takes commands and reports. Without [mqtt] it does nothing."""

    def __init__(self, library: Library, room: Room | None) -> None:
        super().__init__()
        self._library, self._room = library, room
        self._room_id = library.config.room.id
        self._sender = OutboxSender(library)
        settings = library.config.mqtt
        self._commands = Commands(room) if room and settings and settings.commands else None
        self._events = RecordingEvents(library, self._status)
        self._shutdown_at = math.inf
        self._published: dict[str, Message] = {}

    def __enter__(self) -> "MqttLink":
        if settings := self._library.config.mqtt:
            self.keep_running("MQTT", partial(self._connect, settings))
            if self._room:  # In its own thread, so that no event is missed while the broker is away.
                self.keep_running("Meeting events", self._watch)
        return self

    def __exit__(self, *details: object) -> None:
        try:
            if self._library.config.mqtt:
                self._events.queue_changes()
        finally:
            self._shutdown_at = time.monotonic() + SHUTDOWN_S
            super().__exit__(*details)

    def _status(self) -> RoomStatus:
        return self._room.status() if self._room else RoomStatus()

    def _watch(self, on_success: Callable[[], None]) -> None:
        self._events.queue_changes()
        on_success()
        self.stopping.wait(POLL_S)

    def _connect(self, settings: MqttSettings, on_success: Callable[[], None]) -> None:
        arrived: deque[MQTTMessage] = deque(maxlen=100)
        will = (self._room_id, Availability(status="offline", unexpected=True))
        try:
            with Connection(
                settings, f"roombox-{self._room_id}", on_message=arrived.append, will=will
            ) as broker:
                self._start_session(broker, settings)
                on_success()
                while not self.stopping.is_set():
                    if not arrived:
                        broker.listen(POLL_S)
                    while arrived:
                        self._handle(broker, arrived.popleft())
                    self._publish_changes(broker)
                self._publish_changes(broker)
                self._publish(broker, Availability(status="offline"))
        except BrokerError as error:
            self._sender.could_not_connect(error)
            raise

    def _start_session(self, broker: Connection, settings: MqttSettings) -> None:
        self._published.clear()
        for kind in (Resend, Report):
            with _refusal_logged():
                broker.subscribe(topic(self._room_id, kind.topic_name))
        if self._commands:
            with _refusal_logged():
                broker.subscribe(topic(self._room_id, Command.topic_name))
        if settings.home_assistant:
            with _refusal_logged():
                broker.subscribe(home_assistant.STATUS_TOPIC)
            self._publish_discovery(broker)
        # The outbox is sent before "online", because a bridge then asks again for whatever it lacks.
        self._publish_changes(broker)
        self._publish(broker, Availability(status="online"))

    def _publish_discovery(self, broker: Connection) -> None:
        name, payload = home_assistant.discovery(self._library.config, commands=self._commands is not None)
        with _refusal_logged():
            broker.publish_text(name, payload, retain=True)

    def _handle(self, broker: Connection, message: MQTTMessage) -> None:
        if message.topic == home_assistant.STATUS_TOPIC:
            if message.payload == b"online":
                self._publish_discovery(broker)
        elif message.topic == topic(self._room_id, Command.topic_name):
            if self._commands and message.payload:  # An empty one only clears a retained command.
                self._publish(broker, self._commands.handle(bytes(message.payload), retained=message.retain))
        elif not message.retain:
            try:
                if message.topic == topic(self._room_id, Report.topic_name):
                    self._store_report(broker, Report.model_validate_json(message.payload))
                else:
                    self._sender.resend(Resend.model_validate_json(message.payload))
            except ValidationError:
                log.warning("ignored a malformed message on %s", message.topic)

    def _store_report(self, broker: Connection, report: Report) -> None:
        stored = reports.BridgeReport(
            bridge_id=report.bridge_id,
            revision=report.revision,
            confirmed=report.confirmed,
            destinations=report.destinations,
            mail_rules=report.mail_rules,
        )
        reports.save(self._library.db, report.meeting_id, stored)
        self._publish(broker, Receipt.model_validate(report, from_attributes=True))

    def _publish_changes(self, broker: Connection) -> None:
        self._events.queue_missing_stops()
        self._publish_status(broker)
        for _ in self._sender.deliver(broker):
            if time.monotonic() > self._shutdown_at:
                return
            self._publish_status(broker)

    def _publish_status(self, broker: Connection) -> None:
        status = self._status()
        sensors = [Sensor.model_validate(sensor, from_attributes=True) for sensor in status.sensors]
        ok = not status.warnings and not any(sensor.problem for sensor in sensors)
        for message in (
            State(state=status.state, can_record=status.can_record, meeting_id=status.meeting_id),
            Health(ok=ok, sensors=sensors, warnings=status.warnings),
        ):
            if self._published.get(message.topic_name) != message:
                self._publish(broker, message)
                self._published[message.topic_name] = message

    def _publish(self, broker: Connection, message: Message) -> None:
        with _refusal_logged():
            broker.publish(self._room_id, message)


@contextmanager
def _refusal_logged() -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        log.warning("%s", error)
