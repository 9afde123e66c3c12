"""The bridge's queue: the newest message about each meeting, and which destinations still need it."""

import json
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from sqlite_utils import Database

from appliance.store.database import transaction
from appliance.store.reports import Recipient, Result, ResultState


class Occurrence(NamedTuple):
    uid: str
    recurrence_id: str
    """Empty for an event that doesn't repeat."""


@dataclass(frozen=True, kw_only=True)
class Arrival:
    room_id: str
    meeting_id: str
    message_id: str
    revision: int
    confirmed: bool
    withdrawal: bool
    payload: str


@dataclass(frozen=True, kw_only=True)
class MailRecord(Recipient):
    """A recipient, with what only the bridge needs to know."""

    digest: str | None = None
    """A hash of the minutes that the recipient got."""
    refused_message: str | None = None
    """The id of the message whose mail the server refused for good."""


@dataclass(frozen=True)
class Outcome:
    """How an attempt at a destination ended. With the state `waiting` it is tried again."""

    state: ResultState
    problem: str | None = None
    """It goes into reports, so it holds no meeting content and no secret."""
    location: str | None = None
    recipients: list[MailRecord] | None = None
    """None keeps the stored recipients."""
    wait_s: float | None = None
    """Set when the destination waits on purpose, which doesn't count as a failure."""


@dataclass(frozen=True)
class PendingDelivery:
    inbox_id: int
    destination: str
    message_id: str
    payload: str
    due_at: float
    failures: int
    had_minutes: bool
    """This destination has been given an earlier revision of the minutes, and may still hold it."""
    occurrences: list[Occurrence]
    """Every booking that the meeting has had."""
    published_at: float | None = None
    """When the meeting's minutes first arrived, or first since a withdrawal."""
    location: str | None = None
    """Where the destination last stored the minutes, if it said so."""
    recipients: list[MailRecord] = field(default_factory=list)


def receive(
    db: Database, arrival: Arrival, occurrence: Occurrence | None, destinations: Iterable[str]
) -> bool:
    """Store a message in place of the meeting's last. False, and nothing is stored, unless it is newer."""
    now = time.time()
    with transaction(db):
        stored = db.conn.execute(
            """INSERT INTO inbox (room_id, meeting_id, message_id, revision, confirmed, received_at, payload)
               VALUES (:room_id, :meeting_id, :message_id, :revision, :confirmed, :now, :payload)
               ON CONFLICT (room_id, meeting_id) DO UPDATE
               SET message_id = :message_id, revision = :revision, confirmed = :confirmed,
                   received_at = :now, payload = :payload
               WHERE (:revision, :confirmed) > (revision, confirmed)
               RETURNING id""",
            asdict(arrival) | {"now": now},
        ).fetchall()
        for (inbox_id,) in stored:
            if occurrence:
                db.execute(
                    "INSERT OR IGNORE INTO inbox_occurrences VALUES (?, ?, ?)", [inbox_id, *occurrence]
                )
            db.conn.executemany(
                "INSERT OR IGNORE INTO deliveries (inbox_id, destination) VALUES (?, ?)",
                [(inbox_id, name) for name in destinations],
            )
            db.execute(
                "UPDATE deliveries SET due_at = ?, failures = 0, error = NULL, state = NULL WHERE inbox_id = ?",
                [now, inbox_id],
            )
            db.execute(
                """UPDATE inbox SET published_at = iif(?, NULL, coalesce(published_at, ?)),
                   report_number = report_number + 1 WHERE id = ?""",
                [arrival.withdrawal, now, inbox_id],
            )
    return bool(stored)


def next_delivery(db: Database, destination: str) -> PendingDelivery | None:
    """The delivery that is due first, which may not be due yet."""
    for row in list(
        db.query(
            """SELECT inbox_id, destination, message_id, payload, due_at, failures, had_minutes,
                      published_at, location, recipients
               FROM deliveries JOIN inbox ON id = inbox_id
               WHERE destination = ? AND due_at IS NOT NULL ORDER BY due_at LIMIT 1""",
            [destination],
        )
    ):
        booked = db.execute(
            "SELECT uid, recurrence_id FROM inbox_occurrences WHERE inbox_id = ?", [row["inbox_id"]]
        )
        row["had_minutes"], row["recipients"] = bool(row["had_minutes"]), _mail_records(row["recipients"])
        return PendingDelivery(**row, occurrences=[Occurrence(*each) for each in booked])
    return None


def record_outcome(
    db: Database, delivery: PendingDelivery, outcome: Outcome, retry_at: float | None = None
) -> None:
    """Record an attempt. If a newer message has arrived meanwhile, that one stays due."""
    recipients = delivery.recipients if outcome.recipients is None else outcome.recipients
    failed = outcome.problem is not None and outcome.wait_s is None
    values = {
        "id": delivery.inbox_id,
        "destination": delivery.destination,
        "message_id": delivery.message_id,
        "state": outcome.state,
        "error": outcome.problem,
        "location": outcome.location,
        "recipients": json.dumps([asdict(each) for each in recipients]),
        "had_minutes": outcome.state != "removed" and (delivery.had_minutes or outcome.state == "delivered"),
        "failures": delivery.failures + 1 if failed else 0,
        "due_at": retry_at,
    }
    this_delivery = "inbox_id = :id AND destination = :destination"
    with transaction(db):
        db.execute(
            f"""UPDATE inbox SET report_number = report_number + 1 WHERE id = :id AND EXISTS (
                    SELECT 1 FROM deliveries WHERE {this_delivery}
                    AND (state, error, recipients) IS NOT (:state, :error, :recipients))""",
            values,
        )
        db.execute(
            f"""UPDATE deliveries SET had_minutes = :had_minutes, recipients = :recipients,
                location = coalesce(:location, location) WHERE {this_delivery}""",
            values,
        )
        db.execute(
            f"""UPDATE deliveries SET due_at = :due_at, state = :state, error = :error, failures = :failures
                WHERE {this_delivery} AND (SELECT message_id FROM inbox WHERE id = inbox_id) = :message_id""",
            values,
        )
        db.execute(
            """UPDATE inbox SET payload = NULL WHERE id = :id
               AND NOT EXISTS (SELECT 1 FROM deliveries WHERE inbox_id = id AND due_at IS NOT NULL)""",
            values,
        )


def start(db: Database) -> float:
    """Retry every waiting delivery now, as the settings may be new. Returns when the bridge first ran."""
    now = time.time()
    with transaction(db):
        db.execute("UPDATE deliveries SET due_at = ? WHERE due_at > ?", [now, now])
        # Each room's newest report is sent again, so that the room learns the current mail rules.
        db.execute(
            """UPDATE inbox SET report_number = report_number + 1
               WHERE id IN (SELECT max(id) FROM inbox WHERE report_number > 0 GROUP BY room_id)"""
        )
        db.execute("INSERT OR IGNORE INTO bridge_start VALUES (1, ?)", [now])
        return db.execute("SELECT started_at FROM bridge_start").fetchone()[0]


def message_ids(db: Database, room_id: str, since: float) -> list[str]:
    """The ids of the room's stored messages that have arrived since then."""
    rows = db.execute("SELECT message_id FROM inbox WHERE room_id = ? AND received_at >= ?", [room_id, since])
    return [message_id for (message_id,) in rows]


def undelivered(db: Database) -> list[dict[str, Any]]:
    return list(
        db.query(
            """SELECT room_id, meeting_id, destination, iif(due_at IS NULL, 'given up', 'waiting') AS state,
                      failures, error
               FROM deliveries JOIN inbox ON id = inbox_id
               WHERE due_at IS NOT NULL OR error IS NOT NULL ORDER BY received_at, destination"""
        )
    )


def without_receipt(db: Database, most_a_room: int) -> list[dict[str, Any]]:
    """Each room's newest meetings whose report its box has not acknowledged, oldest first."""
    return list(
        db.query(
            """SELECT id, room_id, meeting_id, message_id, revision, confirmed, report_number FROM (
                   SELECT id, room_id, meeting_id, message_id, revision, confirmed, report_number, received_at,
                          row_number() OVER (PARTITION BY room_id ORDER BY received_at DESC) AS place
                   FROM inbox WHERE report_number > receipt_number
               ) WHERE place <= ? ORDER BY received_at""",
            [most_a_room],
        )
    )


def results(db: Database, inbox_id: int) -> list[Result]:
    rows = db.execute(
        """SELECT destination, state, error, recipients FROM deliveries
           WHERE inbox_id = ? AND (state IS NOT NULL OR due_at IS NOT NULL) ORDER BY destination""",
        [inbox_id],
    )
    return [
        Result(
            destination=destination,
            state=state or "waiting",
            problem=error,
            recipients=[
                Recipient(
                    address=each.address,
                    state=each.state,
                    problem=each.problem,
                    got=each.got,
                    current=each.current if state else None,
                )
                for each in _mail_records(recipients)
            ],
        )
        for destination, state, error, recipients in rows
    ]


def record_receipt(db: Database, room_id: str, meeting_id: str, number: int) -> None:
    db.execute(
        "UPDATE inbox SET receipt_number = ? WHERE room_id = ? AND meeting_id = ? AND report_number = ?",
        [number, room_id, meeting_id, number],
    )


def _mail_records(stored: str) -> list[MailRecord]:
    return [MailRecord(**each) for each in json.loads(stored)]
