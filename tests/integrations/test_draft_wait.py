"""A draft is mailed only when the meeting can no longer be withdrawn from the display."""

import pytest

from appliance.integrations.delivery import deliver_pending
from appliance.store import deletions, inbox
from tests.brokers import until

ARCHIVE = "archive@example.com"


def subjects(office):
    return [mail["Subject"].partition(" (")[0] for _, mail in office.mailbox.mails]


def let_minutes_pass(queue):
    queue.db.execute("UPDATE inbox SET published_at = published_at - 3600")


@pytest.mark.parametrize("how", ["private", "deleted"])
def test_a_withdrawal_soon_after_stop_means_no_mail_and_confirmed_minutes_do_not_wait(office, how):
    with office.bridge(to=[ARCHIVE]) as queue, office.link():
        meeting_id = office.meeting(title="Secret")
        until(office.files)
        if how == "private":
            office.edit(meeting_id, private=True)
        else:
            deletions.delete(office.box, meeting_id)
        until(lambda: not office.files())
        office.confirm(office.meeting(title="Open"))
        until(lambda: "Minutes: Open" in subjects(office) and not inbox.undelivered(queue.db))
    assert subjects(office) == ["Minutes: Open"]


def test_a_restarted_bridge_first_hears_what_was_withdrawn_while_it_was_away(office):
    with office.bridge(to=[ARCHIVE]) as queue, office.link():
        meeting_id = office.meeting()
        office.shows(meeting_id, f"Waiting to be sent to {ARCHIVE}", "in case the meeting is made private")
    let_minutes_pass(queue)
    office.edit(meeting_id, private=True)
    with office.bridge(to=[ARCHIVE]):
        until(lambda: "heard from the room" in str(inbox.undelivered(queue.db)))
        with office.link():
            office.shows(meeting_id, "No mail was sent")
    assert office.mailed() == []


def test_a_draft_waits_for_a_box_that_lost_its_connection_and_then_goes_once(office):
    office.broker.publish("roombox/room-1/availability", {"status": "offline", "unexpected": True}, True)
    with office.bridge(to=[ARCHIVE], draft_wait_s=0.3) as queue:
        meeting_id = office.meeting()
        deliver_pending(office.box)
        until(lambda: "heard from the room" in str(inbox.undelivered(queue.db)))
        assert office.mailed() == []
        with office.link():
            office.shows(meeting_id, f"A draft went to {ARCHIVE}")
            office.edit(meeting_id, title="Renamed")
            until(lambda: "Renamed" in str(office.files()) and not inbox.undelivered(queue.db))
            office.shows(meeting_id, "This version is not mailed")
    assert subjects(office) == ["Draft minutes: Launch planning"]
