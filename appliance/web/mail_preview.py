"""Who is mailed if someone confirms a meeting's minutes now."""

from dataclasses import dataclass
from typing import Literal

from sqlite_utils import Database

from appliance.store import bookings, outbox, reports
from appliance.store.reports import Recipient

Prospect = Literal["first", "after_draft", "again", "again_if_changed", "unchanged", "excluded", "unknown"]


@dataclass(frozen=True)
class Addressee:
    name: str | None
    address: str | None


@dataclass(frozen=True)
class MailPreview:
    people: dict[Prospect, list[Addressee]]
    reported: bool
    """Whether a bridge has said whom it mails. Otherwise every attendee with an address is `unknown`."""
    unreported_confirmation: bool
    """An earlier version was confirmed, and no bridge has named anyone who got it."""


def mail_preview(db: Database, meeting_id: str) -> MailPreview:
    booking, delivery = bookings.attached(db, meeting_id), outbox.delivery_state(db, meeting_id)
    invited = booking.attendees if booking else []
    names = {person.email.lower(): person.name for person in invited if person.email}
    mailed = {
        (status.bridge_id, each.address.lower()): each
        for status in (delivery.destinations if delivery else [])
        for each in status.recipients
    }
    reported = reports.of_meeting(db, meeting_id)
    people: dict[Prospect, list[Addressee]] = {}
    covered = set()
    for report in reported:
        for address in report.mail_rules.on_confirmation(invited) if report.mail_rules else []:
            prospect = _prospect(mailed.get((report.bridge_id, address.lower())))
            people.setdefault(prospect, []).append(Addressee(names.get(address.lower()), address))
            covered.add(address.lower())
    for person in invited:
        if (person.email or "").lower() not in covered:
            prospect = "unknown" if person.email and not reported else "excluded"
            people.setdefault(prospect, []).append(Addressee(person.name, person.email))
    known = any(each.got == "confirmed" for each in mailed.values())
    return MailPreview(people, bool(reported), outbox.was_confirmed(db, meeting_id) and not known)


def _prospect(earlier: Recipient | None) -> Prospect:
    if earlier is None or earlier.got is None:
        return "first"
    if earlier.got == "draft":
        return "after_draft"
    if earlier.current is None:
        return "again_if_changed"
    return "unchanged" if earlier.current else "again"
