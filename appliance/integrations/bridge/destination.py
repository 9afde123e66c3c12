"""What the bridge asks of a destination."""

from typing import Protocol

from appliance.errors import RoomboxError
from appliance.integrations.messages import Event, Summary
from appliance.store.inbox import Outcome, PendingDelivery


class UndeliverableError(RoomboxError):
    """Trying again would not help. Any other failure is retried.

    The text of any RoomboxError from a destination is reported, so it holds no meeting content and no secret.
    """


class Destination(Protocol):
    def deliver(self, message: Summary | Event, delivery: PendingDelivery) -> Outcome:
        """Deliver a Summary's minutes, or withdraw them for an Event. A crash may repeat the call."""
