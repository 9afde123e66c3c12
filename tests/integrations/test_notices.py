"""A meeting's notices reach every destination."""

import json

from appliance.integrations.delivery import deliver_pending
from appliance.integrations.messages import Summary
from appliance.jobs import importing, stages
from appliance.store import bookings, outbox
from tests.conftest import ROOT
from tests.integrations.messages import summary
from tools.benchmarks.delivery_rig import booking_of, open_box, running_rig
from tools.servers import until

SAID = "The sound is all zeros (silent) for the whole meeting"


def test_mqtt_the_calendar_the_folder_the_webhook_and_mail_all_say_that_the_sound_was_zeros(tmp_path):
    with running_rig(tmp_path) as rig:
        rig.book("room-1", 1)
        library = open_box(tmp_path, "room-1", rig.broker.url)
        meeting_id = importing.add_files(library, [ROOT / "tests/recording/zeros.flac"])
        bookings.attach(library.db, meeting_id, booking_of(0), picked=True, retitle=False)
        stages.process(library, meeting_id)
        until(lambda: deliver_pending(library) or not outbox.pending(library.db), "the broker")
        until(lambda: rig.hook.calls and not rig.waiting(), "the destinations")

        (payload,), ((_, mail),) = rig.hook.payloads(), rig.mailbox.mails
        (file,) = (tmp_path / "minutes" / "room-1").iterdir()
        texts = {
            "mqtt": " ".join(payload["minutes"].get("notices", [])),
            "webhook": payload["markdown"],
            "folder": file.read_text(),
            "plain mail": mail.get_body(["plain"]).get_content(),
            "html mail": mail.get_body(["html"]).get_content(),
            "calendar": rig.radicale.get("room-1").events[-1]["DESCRIPTION"],
        }
    assert [name for name, text in texts.items() if SAID not in text] == []


def test_a_summary_from_a_box_that_knows_no_notices_is_read():
    older = summary().model_dump(mode="json")
    del older["minutes"]["notices"]
    assert Summary.model_validate_json(json.dumps(older)).minutes.notices == []
