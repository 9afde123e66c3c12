"""Telling each room what became of its minutes. A report is repeated until the box sends a receipt."""

import logging
import threading
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from appliance.integrations.messages import Receipt, Report
from appliance.integrations.mqtt import Connection, RefusedError
from appliance.store import inbox
from appliance.store.library import Library
from appliance.store.reports import MailRules

log = logging.getLogger(__name__)

# At most this many of a room's reports await a receipt, so a room that sends none causes little traffic.
MAX_WITHOUT_RECEIPT = 20


class Reporter:
    """Any thread may call `changed`. Only the connection's thread may call the other methods."""

    def __init__(self, library: Library, mail_rules: MailRules | None, destinations: Collection[str]) -> None:
        self._library, self._mail_rules, self._destinations = library, mail_rules, destinations
        self._bridge_id = library.config.bridge.id
        self._sent_numbers: dict[str, dict[str, int]] = {}
        self._refused_rooms: set[str] = set()
        self._warned = False
        self._due = threading.Event()
        self._due.set()

    def changed(self) -> None:
        self._due.set()

    def repeat(self, room_id: str) -> None:
        """Send again what the room has given no receipt for."""
        self._sent_numbers.pop(room_id, None)
        self._refused_rooms.discard(room_id)
        self._due.set()

    def acknowledge(self, room_id: str, receipt: Receipt) -> None:
        if receipt.bridge_id == self._bridge_id:
            inbox.record_receipt(self._library.db, room_id, receipt.meeting_id, receipt.number)
            self._due.set()

    def publish(self, broker: Connection) -> None:
        if not self._due.is_set():
            return
        self._due.clear()
        db = self._library.db
        with db.atomic():  # One snapshot, so that a report's results belong to its message.
            unsent = [
                (row["room_id"], self._report(row))
                for row in inbox.without_receipt(db, MAX_WITHOUT_RECEIPT)
                if row["room_id"] not in self._refused_rooms
                and self._sent_numbers.get(row["room_id"], {}).get(row["meeting_id"]) != row["report_number"]
            ]
        for room_id, report in unsent:
            if room_id not in self._refused_rooms:
                self._send(broker, room_id, report)

    def _send(self, broker: Connection, room_id: str, report: Report) -> None:
        try:
            broker.publish(room_id, report)
        except RefusedError as error:
            if not self._warned:
                log.warning("%s, so rooms can't show what was delivered; update the broker's rights", error)
            self._warned = True
            self._refused_rooms.add(room_id)
        else:
            self._sent_numbers.setdefault(room_id, {})[report.meeting_id] = report.number

    def _report(self, row: dict[str, Any]) -> Report:
        results = [
            replace(result, problem="the bridge no longer has this destination")
            if result.state == "waiting" and result.destination not in self._destinations
            else result
            for result in inbox.results(self._library.db, row["id"])
        ]
        return Report(
            bridge_id=self._bridge_id,
            meeting_id=row["meeting_id"],
            number=row["report_number"],
            message_id=row["message_id"],
            revision=row["revision"],
            confirmed=row["confirmed"],
            destinations=results,
            mail_rules=self._mail_rules,
        )
