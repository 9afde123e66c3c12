"""What bridges have reported about each meeting's destinations."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Literal

from sqlite_utils import Database

from appliance.config.table import MAILBOX
from appliance.room import Attendee
from appliance.store.database import transaction

ResultState = Literal["waiting", "delivered", "removed", "remains", "skipped", "failed"]


@dataclass(frozen=True, kw_only=True)
class Recipient:
    """One address. `state` describes the latest mail to it, and `got` the latest that the server accepted."""

    address: str
    state: Literal["sent", "waiting", "failed"]
    problem: str | None = None
    got: Literal["draft", "confirmed"] | None = None
    current: bool | None = None
    """Whether the accepted mail matches today's minutes. None until the bridge has compared them."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """Where one message stands at one destination."""

    destination: str
    state: ResultState
    problem: str | None = None
    recipients: list[Recipient] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class MailRules:
    """Whom a bridge mails: `to`, and with `attendees` those at `domains`, or at any if there are none."""

    to: tuple[str, ...]
    attendees: bool
    domains: tuple[str, ...]

    def on_confirmation(self, invited: Iterable[Attendee]) -> list[str]:
        domains = {domain.lower().removeprefix("@") for domain in self.domains}
        allowed = [
            person.email
            for person in invited
            if self.attendees
            and person.email
            and re.fullmatch(MAILBOX, person.email)
            and (not domains or person.email.partition("@")[2].lower() in domains)
        ]
        return list({address.lower(): address for address in (*allowed, *self.to)}.values())


@dataclass(frozen=True, kw_only=True)
class BridgeReport:
    bridge_id: str
    revision: int
    confirmed: bool
    destinations: list[Result]
    mail_rules: MailRules | None
    """From the bridge's newest report on any meeting."""


def save(db: Database, meeting_id: str, report: BridgeReport) -> None:
    """Replace the bridge's last report on the meeting. A report on a deleted meeting is dropped."""
    rules = json.dumps(asdict(report.mail_rules)) if report.mail_rules else None
    results = json.dumps([asdict(result) for result in report.destinations])
    with transaction(db):
        db.execute(
            "INSERT INTO bridges VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET mail_rules = excluded.mail_rules",
            [report.bridge_id, rules],
        )
        db.execute(
            "INSERT OR REPLACE INTO reports SELECT id, ?, ?, ?, ? FROM meetings WHERE id = ?",
            [report.bridge_id, report.revision, report.confirmed, results, meeting_id],
        )


def of_meeting(db: Database, meeting_id: str) -> list[BridgeReport]:
    rows = db.execute(
        """SELECT bridge_id, revision, confirmed, destinations, mail_rules
           FROM reports JOIN bridges ON id = bridge_id WHERE meeting_id = ? ORDER BY bridge_id""",
        [meeting_id],
    )
    return [
        BridgeReport(
            bridge_id=bridge_id,
            revision=revision,
            confirmed=bool(confirmed),
            destinations=[
                Result(**result | {"recipients": [Recipient(**each) for each in result["recipients"]]})
                for result in json.loads(results)
            ],
            mail_rules=MailRules(**json.loads(rules)) if rules else None,
        )
        for bridge_id, revision, confirmed, results, rules in rows
    ]
