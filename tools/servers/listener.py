"""A client that listens to a broker on loopback."""

import json
from collections import Counter
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.subscribeoptions import SubscribeOptions

from tools.servers import until


class Listener:
    """Collects paho messages in `messages`. It is subscribed by the time that it is entered."""

    def __init__(self, port: int, topics: tuple[str, ...] = ("#",)) -> None:
        self.messages: list[paho.MQTTMessage] = []
        self._taken: Counter[str] = Counter()
        self._port = port
        self._subscribed = False
        options = SubscribeOptions(qos=1, retainAsPublished=True)
        self._client = client = paho.Client(paho.CallbackAPIVersion.VERSION2, protocol=paho.MQTTv5)
        client.on_connect = lambda *_: client.subscribe([(topic, options) for topic in topics])  # type: ignore[assignment]
        client.on_subscribe = lambda *_: setattr(self, "_subscribed", True)
        client.on_message = lambda _client, _data, message: self.messages.append(message)

    def __enter__(self) -> "Listener":
        self._client.connect("127.0.0.1", self._port)
        self._client.loop_start()
        until(lambda: self._subscribed, "the subscription")
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic: str, payload: Any, retain: bool = False) -> None:
        """Anything but text and bytes is sent as JSON."""
        body = payload if isinstance(payload, str | bytes) else json.dumps(payload)
        sending = self._client.publish(topic, body, qos=1, retain=retain)
        until(sending.is_published, "the broker's acknowledgement")

    def payloads(self, topic: str) -> list[Any]:
        """The JSON of every message so far that matches a topic filter."""
        return [json.loads(message.payload) for message in self._matching(topic)]

    def next(self, topic: str) -> Any:
        """The JSON of `next_message`."""
        return json.loads(self.next_message(topic).payload)

    def next_message(self, topic: str, timeout_s: float = 120) -> paho.MQTTMessage:
        """Wait for the first message on a topic filter that has not been returned yet.

        Its `timestamp` is when it arrived, on the monotonic clock.
        """
        taken = self._taken[topic]
        self._taken[topic] += 1
        return until(lambda: self._matching(topic)[taken:], f"a message on {topic}", timeout_s)[0]

    def forget(self) -> None:
        """Take only what comes from now on."""
        self.messages.clear()
        self._taken.clear()

    def _matching(self, topic: str) -> list[paho.MQTTMessage]:
        return [message for message in self.messages if paho.topic_matches_sub(topic, message.topic)]
