"""A box, a bridge, a mail server and Mosquitto with the shipped rights, which a test can start and stop."""

import subprocess
from contextlib import ExitStack, contextmanager
from datetime import datetime, timezone

import niquests

from appliance.config import Config
from appliance.integrations.bridge.service import Bridge
from appliance.integrations.link import MqttLink
from appliance.jobs.importing import add_files
from appliance.room import Attendee, Booking
from appliance.store import bookings, meetings, revisions
from appliance.store.library import Library
from appliance.web.server import WebServer
from tests.brokers import Broker, until
from tests.conftest import ROOT
from tests.samples import store_meeting
from tools.servers.receivers import Mailbox

RIGHTS = (ROOT / "firmware_config/mosquitto/roombox.acl").read_text()
RIGHTS_OF_0_2_0 = """pattern readwrite roombox/%u/#
user bridge
topic read roombox/+/summary
topic read roombox/+/event
topic read roombox/+/availability
topic write roombox/+/resend
"""


class Office:
    def __init__(self, folder, broker, mailbox, caplog):
        self.folder, self.broker, self.mailbox, self._log = folder, broker, mailbox, caplog
        tables = {"mqtt": self._login("room-1") | {"home_assistant": False}, "web": {"listen": "127.0.0.1:0"}}
        self.box = Library(folder / "box", Config.model_validate(tables))
        self.url = None

    def _login(self, name):
        return {"url": f"mqtt://{name}:secret@127.0.0.1:{self.broker.guarded_port}"}

    def link(self):
        return MqttLink(self.box, None)

    @contextmanager
    def bridge(self, name="bridge", **email):
        server = {
            "url": f"smtp://127.0.0.1:{self.mailbox.port}",
            "starttls": False,
            "sender": "r@example.com",
        }
        tables = {"id": name, "folder": {"path": self.folder / f"{name}-minutes"}, "email": server | email}
        config = Config.model_validate({"mqtt": self._login("bridge"), "bridge": tables})
        library, started = Library(self.folder / name, config), self._log.text.count("listening at")
        with Bridge(library):
            until(lambda: self._log.text.count("listening at") > started, "the bridge")
            yield library

    def meeting(self, *addresses, title="Launch planning"):
        meeting_id = store_meeting(self.box, title=title)
        if addresses:
            self.invite(meeting_id, *addresses)
        return meeting_id

    def invite(self, meeting_id, *addresses):
        now = datetime.now(timezone.utc)
        people = [Attendee(address.partition("@")[0].title(), address) for address in addresses]
        booking = Booking(key="k", uid="u", title="Launch", start=now, end=now, attendees=people)
        with revisions.revising(self.box, meeting_id):
            bookings.attach(self.box.db, meeting_id, booking, picked=True, retitle=False)

    def edit(self, meeting_id, **columns):
        with revisions.revising(self.box, meeting_id):
            meetings.update(self.box.db, meeting_id, **columns)

    def confirm(self, meeting_id):
        niquests.post(f"{self.url}/api/meetings/{meeting_id}/confirm", json={}).raise_for_status()

    def delivery(self, meeting_id):
        return niquests.get(f"{self.url}/api/meetings/{meeting_id}/delivery").json()["delivery"]

    def shows(self, meeting_id, *phrases):
        """Wait until the API says all of this about the destinations."""

        def said():
            text = " ".join(each["text"] for each in self.delivery(meeting_id)["destinations"])
            return all(phrase in text for phrase in phrases)

        until(said, f"the API to say {phrases}")

    def files(self):
        return sorted(self.folder.glob("*-minutes/room-1/[!.]*"))

    def mailed(self):
        return [to for to, _ in self.mailbox.mails]


@contextmanager
def running_office(folder, caplog, rights=RIGHTS):
    caplog.set_level("INFO", "appliance")
    passwords, acl = folder / "passwords", folder / "acl"
    passwords.write_text("room-1:secret\nbridge:secret\n")
    subprocess.run(["mosquitto_passwd", "-U", passwords], check=True)
    acl.write_text(rights)
    with ExitStack() as stack:
        broker = stack.enter_context(Broker(folder, guarded=f"password_file {passwords}\nacl_file {acl}"))
        office = Office(folder, broker, stack.enter_context(Mailbox()), caplog)
        office.url = stack.enter_context(WebServer(office.box, None, None, add_files)).url.rstrip("/")
        yield office
