"""Head IMUs that send their samples over MQTT."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from appliance.capture.imu import Subscribe
from appliance.config import Config
from appliance.errors import RoomboxError


def imu_subscriber(config: Config) -> Subscribe | None:
    return partial(_imu_messages, config) if config.mqtt else None


@contextmanager
def _imu_messages(
    config: Config, name: str, arrived: Callable[[bytes | RoomboxError], None]
) -> Iterator[None]:
    from appliance.integrations.mqtt import address, make_client, one_off_client_id

    assert config.mqtt is not None
    topic = f"roombox/{config.room.id}/imu/{name}"

    def connected(_client: Any, _data: Any, _flags: Any, answer: Any, _properties: Any) -> None:
        if answer.is_failure:
            arrived(RoomboxError(f"the broker refused the login: {answer}"))
        else:
            client.subscribe(topic)

    def received(_client: Any, _data: Any, message: Any) -> None:
        if not message.retain:  # A retained batch is from some earlier time.
            arrived(message.payload)

    client = make_client(config.mqtt, one_off_client_id(f"{config.room.id}-imu"))
    client.on_connect = connected
    client.on_message = received
    try:
        client.connect(*address(config.mqtt))
    except OSError as error:
        raise RoomboxError(f"the broker can't be reached: {error.strerror or error}") from None
    client.loop_start()
    try:
        yield
    finally:
        client.disconnect()
        client.loop_stop()
