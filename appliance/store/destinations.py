"""What has become of a meeting's minutes at each destination, in plain words, from the bridges' reports."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from appliance.store.reports import BridgeReport, Recipient, Result, ResultState

_LABELS = {"caldav": "Calendar", "folder": "Folder", "webhook": "Webhook", "email": "E-mail"}
# By destination and state. None stands for every other destination.
_OF_MINUTES: dict[tuple[str | None, str], str] = {
    ("caldav", "delivered"): "Written into the booking’s event",
    ("caldav", "skipped"): "The meeting has no booking to write to",
    ("folder", "delivered"): "The file is written",
    (None, "delivered"): "Delivered",
    (None, "waiting"): "Waiting",
    (None, "failed"): "Failed",
    (None, "unreported"): "No report on this version yet",
}
_OF_WITHDRAWAL: dict[tuple[str | None, str], str] = {
    ("caldav", "removed"): "Removed from the booking’s event",
    ("folder", "removed"): "The file is removed",
    ("webhook", "delivered"): "Told to withdraw the minutes",
    ("email", "skipped"): "No mail was sent",
    ("email", "remains"): "Mail can’t be withdrawn",
    ("email", "waiting"): "Mail can’t be withdrawn",
    ("email", "unreported"): "Mail can’t be withdrawn",
    (None, "skipped"): "The minutes were never there",
    (None, "remains"): "Not fully removed",
    (None, "waiting"): "Not removed yet",
    (None, "failed"): "Not removed",
    (None, "unreported"): "No report yet, so the minutes may still be there",
}


@dataclass(frozen=True, kw_only=True)
class DestinationStatus:
    bridge_id: str
    destination: str
    state: ResultState | Literal["unreported"]
    """`unreported` where the bridge's last report is about an earlier message."""
    problem: str | None
    recipients: list[Recipient]
    text: str


def statuses(
    reports: list[BridgeReport], revision: int, *, confirmed: bool, withdrawal: bool
) -> list[DestinationStatus]:
    """Each destination's status for one message, which is a draft unless it is confirmed or a withdrawal."""
    found = []
    for report in reports:
        current = (report.revision, report.confirmed) == (revision, confirmed)
        for result in report.destinations:
            label = _LABELS.get(result.destination, result.destination)
            if len(reports) > 1:
                label += f" ({report.bridge_id})"
            status = _status(report.bridge_id, result, current)
            sentences = _sentences(status, confirmed, withdrawal)
            found.append(replace(status, text=f"{label}: {' '.join(f'{each}.' for each in sentences)}"))
    return found


def _status(bridge_id: str, result: Result, current: bool) -> DestinationStatus:
    """If the report is about an earlier message, keep only its list of who has been mailed."""
    mailed = [
        Recipient(address=each.address, state="sent", got=each.got) for each in result.recipients if each.got
    ]
    return DestinationStatus(
        bridge_id=bridge_id,
        destination=result.destination,
        state=result.state if current else "unreported",
        problem=result.problem if current else None,
        recipients=result.recipients if current else mailed,
        text="",
    )


def _sentences(status: DestinationStatus, confirmed: bool, withdrawal: bool) -> list[str]:
    phrases = _OF_WITHDRAWAL if withdrawal else _OF_MINUTES
    phrase = phrases.get((status.destination, status.state)) or phrases.get((None, status.state))
    general = _with_cause(phrase or status.state.capitalize(), status.problem)
    if status.destination != "email":
        return [general]
    if withdrawal:
        mailed = [each.address for each in status.recipients if each.got]
        return [general, f"It went to {', '.join(mailed)}"] if mailed else [general]
    sentences = _of_recipients(status.recipients)
    if status.state == "skipped":
        return [
            "Nobody to mail" if confirmed else "This version is not mailed before it is confirmed",
            *sentences,
        ]
    explained = status.state == "delivered" or any(each.state == status.state for each in status.recipients)
    return sentences if explained else [general, *sentences]


def _of_recipients(recipients: Iterable[Recipient]) -> list[str]:
    """One sentence for each group of addresses with the same outcome."""
    groups: dict[tuple[str, str | None], list[str]] = {}
    for each in recipients:
        if each.got:
            groups.setdefault((_sent_phrase(each), None), []).append(each.address)
        if each.state != "sent":
            phrase = "Waiting to be sent to" if each.state == "waiting" else "Not sent to"
            groups.setdefault((phrase, each.problem), []).append(each.address)
    return [_with_cause(f"{phrase} {', '.join(who)}", cause) for (phrase, cause), who in groups.items()]


def _sent_phrase(recipient: Recipient) -> str:
    if recipient.got == "draft":
        return "A draft went to"
    return "Sent to" if recipient.current else "An earlier version went to"


def _with_cause(sentence: str, cause: str | None) -> str:
    return f"{sentence} ({cause})" if cause else sentence
