"""Mail can't be withdrawn, so a draft waits until a withdrawal would have reached the bridge."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from appliance.integrations.background import MAX_RECONNECT_S
from appliance.integrations.bridge.mail import Mail
from appliance.integrations.messages import Event, Summary
from appliance.store.inbox import Outcome, PendingDelivery

# After an interruption, the time for a box to reconnect and for what it and the broker have kept to arrive.
CATCH_UP_S = MAX_RECONNECT_S + 15


class RoomContact:
    """Whether a room's withdrawal could reach the bridge now."""

    def __init__(self) -> None:
        self._connected_at: float | None = None
        self._lost: set[str] = set()

    @contextmanager
    def connected(self) -> Iterator[None]:
        self._connected_at = time.monotonic()
        try:
            yield
        finally:
            self._connected_at = None

    def set_lost(self, room_id: str, lost: bool) -> None:
        """Note a box's disconnection or return. A box sends its outbox before it reports that it is back."""
        (self._lost.add if lost else self._lost.discard)(room_id)

    def unbroken_s(self, room_id: str) -> float:
        since = self._connected_at
        return 0 if since is None or room_id in self._lost else time.monotonic() - since


class DelayedDrafts:
    """The e-mail destination. A draft's wait counts from its arrival, so the box's clock doesn't matter."""

    def __init__(self, mail: Mail, wait_s: float, contact: RoomContact) -> None:
        self._mail, self._wait_s, self._contact = mail, wait_s, contact

    def deliver(self, message: Summary | Event, delivery: PendingDelivery) -> Outcome:
        if isinstance(message, Summary) and not message.confirmed and self._mail.due(message, delivery):
            if (left_s := (delivery.published_at or 0) + self._wait_s - time.time()) > 0:
                reason = "a draft waits in case the meeting is made private"
                return self._mail.postpone(message, delivery, reason, min(left_s, self._wait_s))
            if (left_s := min(self._wait_s, CATCH_UP_S) - self._contact.unbroken_s(message.room_id)) > 0:
                reason = "a draft waits until the bridge is sure to have heard from the room"
                return self._mail.postpone(message, delivery, reason, left_s)
        return self._mail.deliver(message, delivery)
