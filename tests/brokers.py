"""A real Mosquitto on loopback, and a client that listens to it.

with Broker(tmp_path) as broker, broker.listen("roombox/#") as heard:
    ...  # Point [mqtt] url at broker.url.
    summary = heard.next("roombox/room-1/summary")
"""

from tools.servers import free_port, until
from tools.servers.listener import Listener
from tools.servers.mosquitto import Mosquitto

__all__ = ["Broker", "free_port", "until"]


class Broker(Mosquitto):
    def listen(self, *topics):
        return Listener(self.port, topics or ("#",))

    def publish(self, topic, payload, retain=False):
        with self.listen("unused") as client:
            client.publish(topic, payload, retain)
