"""What the bridge reports, through Mosquitto with the shipped rights, as the API shows it."""

import json

from appliance.integrations.bridge import reporting
from appliance.integrations.delivery import deliver_pending
from appliance.store import deletions, inbox
from tests.brokers import until
from tests.integrations.contract import conforming
from tests.offices import RIGHTS_OF_0_2_0, running_office

ADA, OMAR, NOBODY = "ada@example.com", "omar@example.com", "nobody@example.com"


def test_a_temporary_refusal_is_retried_for_that_recipient_alone(office):
    office.mailbox.answers[OMAR] = "451 Try later"
    with office.bridge(), office.link():
        meeting_id = office.meeting(ADA, OMAR, NOBODY)
        office.confirm(meeting_id)
        until(lambda: office.mailbox.asked.count(OMAR) > 1, "a second try")
        office.shows(meeting_id, f"Sent to {ADA}.", f"Waiting to be sent to {OMAR}", "451 Try later")
        office.mailbox.answers.clear()
        office.shows(meeting_id, f"Sent to {ADA}, {OMAR}.", f"Not sent to {NOBODY}", "550 No such user")
    assert office.mailed() == [[ADA], [OMAR]]
    assert office.mailbox.asked.count(NOBODY) == 1


def test_unchanged_minutes_are_mailed_once_and_changed_ones_say_what_they_replace(office):
    with office.bridge() as queue, office.link():
        meeting_id = office.meeting(ADA)
        office.confirm(meeting_id)
        until(office.mailed)
        office.invite(meeting_id, ADA, OMAR)  # A new revision of the same minutes.
        office.confirm(meeting_id)
        until(lambda: len(office.mailed()) == 2 and not inbox.undelivered(queue.db))
        assert office.mailed() == [[ADA], [OMAR]]
        office.edit(meeting_id, title="Renamed")
        office.shows(meeting_id, f"An earlier version went to {ADA}, {OMAR}.")
        office.confirm(meeting_id)
        office.shows(meeting_id, f"Sent to {ADA}, {OMAR}.")
    for part in ("plain", "html"):
        bodies = [mail.get_body([part]).get_content() for _, mail in office.mailbox.mails]
        assert ["replace the version" in body for body in bodies] == [False, False, True]


def test_reports_of_two_bridges_outlast_their_restart_and_an_absent_box(office):
    with office.broker.listen("roombox/+/report", "roombox/+/receipt") as heard:
        with office.bridge("east") as east, office.bridge("west", attendees=False) as west:
            meeting_id = office.meeting(ADA, title="Merger")
            office.confirm(meeting_id)
            deliver_pending(office.box)
            until(lambda: len(office.files()) == 2 and office.mailed())
            until(lambda: not inbox.undelivered(east.db) and not inbox.undelivered(west.db))
        assert office.delivery(meeting_id)["destinations"] == []
        with office.bridge("east"), office.bridge("west", attendees=False), office.link():
            office.shows(meeting_id, f"E-mail (east): Sent to {ADA}.", "E-mail (west): Nobody to mail.")
            until(lambda: not inbox.without_receipt(east.db, 9) and not inbox.without_receipt(west.db, 9))
            until(lambda: heard.payloads("roombox/+/receipt"))
    for name in ("report", "receipt"):
        assert [conforming(name, payload) for payload in heard.payloads(f"roombox/+/{name}")]
    published = json.dumps(heard.payloads("#"))
    assert not [word for word in ("Merger", "March", "secret") if word in published]


def test_a_file_that_cannot_be_removed_is_not_called_withdrawn(office):
    with office.bridge() as queue, office.link():
        meeting_id = office.meeting(ADA)
        office.confirm(meeting_id)
        office.shows(meeting_id, "The file is written", "Sent to")
        share = (office.folder / "bridge-minutes").rename(office.folder / "unmounted")
        office.edit(meeting_id, private=True)
        office.shows(meeting_id, "Not removed yet (the room's folder is missing)", f"It went to {ADA}")
        share.rename(office.folder / "bridge-minutes")
        office.shows(meeting_id, "The file is removed", "Mail can’t be withdrawn")
        assert office.files() == []
        deletions.delete(office.box, meeting_id)
        until(lambda: ADA not in "".join(queue.db.conn.iterdump()) and not inbox.undelivered(queue.db))
    assert ADA not in "".join(office.box.db.conn.iterdump())


def test_a_room_that_sends_no_receipts_gets_only_its_newest_reports_again(office, monkeypatch):
    monkeypatch.setattr(reporting, "MAX_WITHOUT_RECEIPT", 2)
    with office.bridge() as queue:
        meeting_ids = [office.meeting() for _ in range(4)]
        deliver_pending(office.box)
        until(lambda: len(office.files()) == 4 and not inbox.undelivered(queue.db))
    with office.broker.listen("roombox/+/report") as heard, office.bridge():
        assert [heard.next("roombox/+/report")["meeting_id"] for _ in "12"] == meeting_ids[2:]
        with office.link():
            office.shows(meeting_ids[0], "The file is written")


def test_with_the_rights_of_0_2_0_delivery_works_and_only_the_broker_is_quoted(tmp_path, caplog):
    with running_office(tmp_path, caplog, RIGHTS_OF_0_2_0) as office, office.bridge(), office.link():
        meeting_ids = [office.meeting(ADA) for _ in range(3)]
        for meeting_id in meeting_ids:
            office.confirm(meeting_id)
        until(lambda: len(office.mailed()) == len(office.files()) == 3 and "report" in caplog.text)
        until(lambda: office.delivery(meeting_id)["state"] == "sent")
        assert office.delivery(meeting_id)["destinations"] == []
    (warning,) = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert "update the broker's rights" in warning
