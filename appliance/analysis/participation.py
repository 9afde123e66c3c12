"""Who took part how: talk time and turns."""

from dataclasses import dataclass

from appliance.meeting import Meeting


@dataclass
class Share:
    seat: int
    name: str
    talk_s: float = 0.0
    talk_share: float = 0.0
    turns: int = 0
    important_share: float | None = None
    """The person's share of the summary's utterances. It scores individuals, so it is shown only on request."""


def participation(meeting: Meeting, *, scores: bool = False) -> list[Share]:
    """A turn begins when someone takes the floor. A "yes" wholly inside another's speech doesn't."""
    shares = {person.seat: Share(person.seat, person.name) for person in meeting.participants}
    spoke_until = dict.fromkeys(shares, 0.0)
    holder = None
    for utterance in meeting.utterances:
        seat = utterance.seat
        if holder is None or (seat != holder and utterance.end_s > spoke_until[holder]):
            holder = seat
            shares[seat].turns += 1
        shares[seat].talk_s += max(0, utterance.end_s - max(utterance.start_s, spoke_until[seat]))
        spoke_until[seat] = max(spoke_until[seat], utterance.end_s)

    total_s = sum(share.talk_s for share in shares.values())
    important = [utterance.seat for utterance in meeting.summary_utterances()]
    for share in shares.values():
        share.talk_share = round(share.talk_s / total_s, 4) if total_s else 0.0
        share.talk_s = round(share.talk_s, 3)
        if scores:
            share.important_share = round(important.count(share.seat) / max(len(important), 1), 4)
    return list(shares.values())
