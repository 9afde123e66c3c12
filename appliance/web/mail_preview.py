"""Who is mailed if someone confirms a meeting's minutes now."""

from dataclasses import dataclass
from typing import Literal

from sqlite_utils import Database

from appliance.store import bookings, outbox, reports
from appliance.store.reports import Recipient

MailCase = Literal["first", "after_draft", "again", "again_if_changed", "unchanged", "excluded", "unknown"]


@dataclass(frozen=True)
class Addressee:
    name: str | None
    address: str | None


@dataclass(frozen=True)
class MailPreview:
    people: dict[MailCase, list[Addressee]]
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
    people: dict[MailCase, list[Addressee]] = {}
    covered = set()
    for report in reported:
        for address in report.mail_rules.on_confirmation(invited) if report.mail_rules else []:
            case = _mail_case(mailed.get((report.bridge_id, address.lower())))
            people.setdefault(case, []).append(Addressee(names.get(address.lower()), address))
            covered.add(address.lower())
    for person in invited:
        if (person.email or "").lower() not in covered:
            case = "unknown" if person.email and not reported else "excluded"
            people.setdefault(case, []).append(Addressee(person.name, person.email))
    known = any(each.got == "confirmed" for each in mailed.values())
    return MailPreview(people, bool(reported), outbox.was_confirmed(db, meeting_id) and not known)


def _mail_case(earlier: Recipient | None) -> MailCase:
    if earlier is None or earlier.got is None:
        return "first"
    if earlier.got == "draft":
        return "after_draft"
    if earlier.current is None:
        return "again_if_changed"
    return "unchanged" if earlier.current else "again"
