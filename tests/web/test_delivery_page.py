"""What the page says of delivery, with a real broker, bridge and mail server."""

import re

import pytest
from playwright.sync_api import expect

from tests.brokers import until
from tests.offices import RIGHTS_OF_0_2_0, running_office

ADA, OMAR, NOBODY = "ada@example.com", "omar@example.com", "nobody@example.com"


@pytest.fixture
def office(tmp_path, caplog):
    with running_office(tmp_path, caplog) as running:
        yield running


def open_dialog(page):
    page.get_by_role("button", name="Confirm minutes").click()
    return page.get_by_role("dialog")


def test_without_a_report_the_page_claims_only_what_the_broker_took(page, tmp_path, caplog):
    with running_office(tmp_path, caplog, RIGHTS_OF_0_2_0) as office, office.link():
        meeting_id = office.meeting(ADA)
        office.confirm(meeting_id)

        def shown():
            until(lambda: office.delivery(meeting_id)["state"] == "sent")
            page.goto(f"{office.url}/meetings/{meeting_id}")
            return page.locator("#delivery .chip").all_inner_texts()

        assert shown() == ["Handed to the broker", "Confirmed, no mail reported"]
        office.edit(meeting_id, title="Renamed")
        shown()
        expect(open_dialog(page)).to_contain_text(re.compile("can’t tell who.*will be mailed again", re.S))
        office.edit(meeting_id, hold="The booking may be private.")
        assert shown() == ["Held", "Withdrawal handed to the broker"]
        expect(page.get_by_role("button", name="Confirm minutes")).to_have_count(0)


def test_the_page_shows_each_destination_and_warns_of_a_second_mail(page, office):
    with office.bridge(domains=["example.com"]), office.link():
        meeting_id = office.meeting(ADA, NOBODY, "visitor@example.org")
        page.goto(f"{office.url}/meetings/{meeting_id}")
        dialog, delivery = open_dialog(page), page.locator("#delivery")
        expect(dialog).to_contain_text(re.compile(f"mailed to:.*{ADA}.*not be mailed:.*visitor@", re.S))
        dialog.get_by_role("button", name="Confirm").click()
        expect(delivery).to_contain_text("Confirmed, but mail was refused")
        expect(delivery).to_contain_text(re.compile(f"Sent to {ADA}. Not sent to {NOBODY} .*No such user"))

        office.edit(meeting_id, title="Renamed")
        office.shows(meeting_id, "An earlier version went to")
        page.reload()
        office.invite(meeting_id, ADA, OMAR)  # After the page was loaded.
        open_dialog(page)
        expect(dialog.locator("section", has_text=ADA)).to_contain_text(
            "earlier version and will be mailed again"
        )
        expect(dialog.locator("section", has_text=OMAR)).to_contain_text("will be mailed to")
        expect(dialog).not_to_contain_text(NOBODY)

        (file,) = office.files()
        file.rename(file.with_name("Kept.md"))
        office.edit(meeting_id, private=True)
        office.shows(meeting_id, "renamed file is still in the folder", f"It went to {ADA}")
        page.reload()
        expect(delivery).to_contain_text("Not removed everywhere")
        expect(delivery).to_contain_text("Mail can’t be withdrawn")
    assert office.mailed() == [[ADA]]
