"""Talking to the broker. MQTT 5 is required: older versions acknowledge a message that they refuse."""

import logging
import secrets
import socket
import time
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from appliance.config.integrations import MqttSettings
from appliance.errors import RoomboxError
from appliance.integrations.messages import MAX_MESSAGE_BYTES, Message, topic
from appliance.integrations.tls import tls_context

log = logging.getLogger(__name__)

TIMEOUT_S = 15
# A packet is its payload, its topic and at most this much framing.
FRAMING_BYTES = 16
SESSION_NEVER_EXPIRES = 0xFFFFFFFF


class BrokerError(RoomboxError):
    """There is no working connection to the broker."""


class LoginRefusedError(BrokerError):
    """The broker answered, and turned this client away."""


class ConnectionLostError(BrokerError):
    """The connection was made, and then closed."""


class RefusedError(RoomboxError):
    """The broker would not take a message or a subscription. The connection still works."""


def address(settings: MqttSettings) -> tuple[str, int]:
    parts = settings.parts
    return parts.hostname or "", parts.port or (8883 if parts.scheme == "mqtts" else 1883)


def one_off_client_id(room_id: str) -> str:
    """A random id, because the broker disconnects a client, such as the running service, whose id is reused."""
    return f"roombox-{room_id}-{secrets.token_hex(4)}"


def make_client(settings: MqttSettings, client_id: str) -> Client:
    """An MQTT 5 client with TLS and credentials set. Connect it to `address(settings)`."""
    client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=MQTTv5)
    if settings.parts.scheme == "mqtts":
        client.tls_set_context(tls_context(settings.ca_file, settings.cert_file, settings.key_file))
    if settings.login:
        client.username_pw_set(*settings.login)
    return client


def _within_limit(message: MQTTMessage) -> bool:
    """The client checks sizes itself: Mosquitto 2.0.11 stops delivering after dropping many oversized messages."""
    if len(message.payload) > MAX_MESSAGE_BYTES:
        log.warning("dropped a message of over %d bytes on %s", MAX_MESSAGE_BYTES, message.topic)
        return False
    return True


class Connection:
    """One connection, driven by the thread that uses it.

    It never reconnects. paho would then publish what it still holds in memory, which by that time may be
    the minutes of a meeting that has been deleted or made private.
    """

    def __init__(
        self,
        settings: MqttSettings,
        client_id: str,
        *,
        on_message: Callable[[MQTTMessage], None] | None = None,
        will: tuple[str, Message] | None = None,
        persistent: bool = False,
        timeout_s: int = TIMEOUT_S,
    ) -> None:
        """`will` is the last will's room id and message. A message is acknowledged when `on_message` has returned."""
        self._settings, self._persistent, self._timeout_s = settings, persistent, timeout_s
        self._max_packet_bytes = MAX_MESSAGE_BYTES
        self._answers: dict[int, ReasonCode] = {}
        self._disconnect_reason: ReasonCode | None = None
        self._client = client = make_client(settings, client_id)
        client.connect_timeout = timeout_s
        client.on_connect = self._connected
        client.on_disconnect = lambda _c, _u, flags, reason, _p: self._disconnected(flags, reason)
        client.on_publish = lambda _c, _u, number, reason, _p: self._answers.update({number: reason})
        client.on_subscribe = lambda _c, _u, number, reasons, _p: self._answers.update({number: reasons[0]})
        if on_message:
            client.on_message = lambda _c, _u, message: (
                on_message(message) if _within_limit(message) else None
            )
        if will:
            room_id, message = will
            client.will_set(
                topic(room_id, message.topic_name), message.model_dump_json(), 1, message.retained
            )

    def __enter__(self) -> "Connection":
        properties = Properties(PacketTypes.CONNECT)
        if self._persistent:
            properties.SessionExpiryInterval = SESSION_NEVER_EXPIRES
        try:
            # paho gives the TLS handshake as long as the keep-alive interval.
            self._client.connect(
                *address(self._settings),
                keepalive=self._timeout_s,
                clean_start=not self._persistent,
                properties=properties,
            )
        except OSError as error:
            raise self._failure(f"can't be reached: {error.strerror or error}") from None
        try:
            self._set_no_delay()
            answer = self._answer(0)
        except BaseException:
            self._drop()
            raise
        if answer.is_failure:
            self._drop()
            raise LoginRefusedError(f"the broker at {self._settings.host} refused the login: {answer}")
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        # After a failure the broker must publish the last will, which an orderly disconnect would cancel.
        if error_type is None:
            self._client.disconnect()
        self._drop()

    def publish(self, room_id: str, message: Message) -> None:
        """Returns once the broker has accepted it."""
        self.publish_text(topic(room_id, message.topic_name), message.model_dump_json(), message.retained)

    def publish_text(self, name: str, text: str, retain: bool) -> None:
        payload = text.encode()
        if len(payload) + len(name) + FRAMING_BYTES > self._max_packet_bytes:
            raise RefusedError(
                f"{name}: {len(payload):,} bytes is over the limit of {self._max_packet_bytes:,}"
            )
        answer = self._answer(self._client.publish(name, payload, qos=1, retain=retain).mid)
        if answer.is_failure:
            raise RefusedError(f"the broker refused {name}: {answer}")

    def subscribe(self, name: str) -> None:
        """A message that was published with the retain flag arrives with it, whenever it was published."""
        _, number = self._client.subscribe(name, options=SubscribeOptions(qos=1, retainAsPublished=True))
        answer = self._answer(number or -1)
        if answer.is_failure:
            raise RefusedError(f"the broker refused a subscription to {name}: {answer}")

    def listen(self, seconds: float) -> None:
        """Handle what arrives. Returns when something has, or after `seconds`."""
        if not self._poll(seconds):
            raise self._lost()

    def _poll(self, seconds: float) -> bool:
        return (
            self._client.socket() is not None and self._client.loop(seconds) == MQTTErrorCode.MQTT_ERR_SUCCESS
        )

    def _answer(self, number: int) -> ReasonCode:
        """Wait for the acknowledgement of a packet; the login's number is 0."""
        deadline = time.monotonic() + self._timeout_s
        while number not in self._answers:
            if time.monotonic() > deadline:
                raise self._failure(f"gave no answer in {self._timeout_s} s")
            if not self._poll(0.5) and number not in self._answers:
                raise self._lost()
        return self._answers.pop(number)

    def _connected(self, _c: Client, _u: Any, _f: Any, reason: ReasonCode, properties: Any) -> None:
        self._answers[0] = reason
        self._max_packet_bytes = min(MAX_MESSAGE_BYTES, getattr(properties, "MaximumPacketSize", 2**32))

    def _disconnected(self, flags: Any, reason: ReasonCode) -> None:
        if flags.is_disconnect_packet_from_server:
            self._disconnect_reason = reason

    def _lost(self) -> BrokerError:
        reason = f": {self._disconnect_reason}" if self._disconnect_reason else ""
        return ConnectionLostError(f"the broker at {self._settings.host} closed the connection{reason}")

    def _failure(self, what: str) -> BrokerError:
        return BrokerError(f"the broker at {self._settings.host} {what}")

    def _set_no_delay(self) -> None:
        if isinstance(link := self._client.socket(), socket.socket):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _drop(self) -> None:
        if link := self._client.socket():
            link.close()
