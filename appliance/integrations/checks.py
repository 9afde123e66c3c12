"""Checks of the broker and the calendar, for `roombox doctor`. Each failure comes with its remedy."""

from datetime import datetime, timedelta, timezone

from appliance.config import Config
from appliance.errors import RoomboxError
from appliance.integrations.messages import topic
from appliance.integrations.mqtt import (
    BrokerError,
    Connection,
    LoginRefusedError,
    RefusedError,
    one_off_client_id,
)

TIMEOUT_S = 5


def check_broker(config: Config) -> None:
    """Logs in and publishes an empty message on `roombox/<room id>/check`. Passes without [mqtt]."""
    if config.mqtt is None:
        return
    room = config.room.id
    try:
        with Connection(config.mqtt, one_off_client_id(room), timeout_s=TIMEOUT_S) as broker:
            broker.publish_text(topic(room, "check"), "", retain=False)
    except LoginRefusedError as error:
        raise RoomboxError(f"{error}. Check mqtt.username and mqtt.password.") from None
    except BrokerError as error:
        remedy = (
            "Check mqtt.url, and that the broker runs and speaks MQTT 5. "
            "A private CA needs mqtt.ca_file, and a client certificate mqtt.cert_file."
        )
        raise RoomboxError(f"{error}. {remedy}") from None
    except RefusedError as error:
        raise RoomboxError(f"{error}. Let this login write to {topic(room, '#')} on the broker.") from None


def check_calendar(config: Config) -> None:
    """Reads the coming week. Passes without [calendar]."""
    if config.calendar is None:
        return
    from appliance.integrations.calendar.source import load_bookings

    now = datetime.now(timezone.utc)
    try:
        found = load_bookings(config.calendar, now, now + timedelta(days=7))
    except RoomboxError as error:
        remedy = "Check calendar.url, calendar.protocol and the login. A private CA needs calendar.ca_file."
        raise RoomboxError(f"{error}. {remedy}") from None
    if found.problems:
        raise RoomboxError(f"{'; '.join(found.problems)}. Save each again in the calendar, or delete it.")
