"""The folder, the webhook and e-mail."""

import shutil
import ssl

import pytest
from aiosmtpd.smtp import AuthResult
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from appliance.config.integrations import EmailSettings, FolderSettings, WebhookSettings
from appliance.errors import RoomboxError
from appliance.integrations.bridge.folder import Folder
from appliance.integrations.bridge.mail import Mail
from appliance.integrations.bridge.webhook import Webhook
from tests.integrations.certificates import Authority
from tests.integrations.messages import booking, deletion, pending, summary
from tools.servers.receivers import Hook, Mailbox, serving

INVITED = booking(
    emails=["guest@example.com", "Archive@example.com", "visitor@example.org", "a@b\r\nRCPT TO:<x@y>"]
)


def test_the_folder_holds_one_file_a_meeting_whatever_its_title(tmp_path):
    folder, room = Folder(FolderSettings(path=tmp_path)), tmp_path / "room-1"
    folder.deliver(summary(meeting_id="m10", title="m1 follow-up"), pending())
    (room / "notes on m1 by hand.md").touch()
    folder.deliver(summary(), pending())
    (room / "m1 Launch (copy).md").write_bytes((room / "m1 Launch.md").read_bytes())
    others = set(room.iterdir()) - {room / "m1 Launch.md"}
    (room / ".0a1b2c3d.m1 Left by a crash.md").touch()
    for title, name in [
        ("Launch", "Launch"),
        ("../../a/b:\nc*", "a b c"),
        ("会" * 200, "会" * 40),
        ("?", "Minutes"),
    ]:
        folder.deliver(summary(title=title), pending())
        assert {*room.iterdir()} - others == {room / f"m1 {name}.md"}
    assert "We launch in March." in (room / "m1 Minutes.md").read_text()
    folder.deliver(deletion(), pending())
    assert set(tmp_path.rglob("*")) == others | {room}


@pytest.mark.parametrize(
    ("change", "state", "left"),
    [
        (lambda file: None, "removed", 0),
        (lambda file: file.write_text("Saved by an editor that drops comments"), "removed", 0),
        (lambda file: file.rename(file.with_name("m1 LAUNCH.md")), "removed", 0),
        (lambda file: file.rename(file.with_name("Ours.md")), "remains", 1),
        (lambda file: shutil.copy(file, file.with_name("m1 Launch (copy).md")), "remains", 1),
        (lambda file: file.rename(file.parents[2] / file.name), "remains", 1),
    ],
    ids=["untouched", "edited", "other case", "renamed", "copied", "moved away"],
)
def test_a_withdrawal_removes_the_file_or_says_that_it_remains(tmp_path, change, state, left):
    folder = Folder(FolderSettings(path=tmp_path / "minutes"))
    written = folder.deliver(summary(), pending())
    change(tmp_path / "minutes/room-1/m1 Launch.md")
    outcome = folder.deliver(deletion(), pending(had_minutes=True, location=written.location))
    assert (outcome.state, len(list(tmp_path.rglob("*.md")))) == (state, left)
    assert "Launch" not in f"{written} {outcome}"


@pytest.mark.parametrize(
    "edit", [lambda text: text + "Our note", lambda text: "Our note\n" + text, lambda _: "Our note"]
)
def test_a_new_revision_keeps_what_someone_wrote_in_the_file(tmp_path, edit):
    folder, file = Folder(FolderSettings(path=tmp_path)), tmp_path / "room-1/m1 Launch.md"
    written = folder.deliver(summary(), pending())
    file.write_text(edit(file.read_text()))
    folder.deliver(summary(), pending(location=written.location))
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))  # Which is no edit.
    folder.deliver(summary(), pending(location=written.location))
    assert sorted("Our note" in each.read_text() for each in file.parent.iterdir()) == [False, True]


def test_a_withdrawal_waits_for_an_absent_share_and_finds_an_earlier_folder(tmp_path):
    share = tmp_path / "share"
    written = Folder(FolderSettings(path=share)).deliver(summary(), pending())
    stored = pending(had_minutes=True, location=written.location)
    share.rename(tmp_path / "unmounted")
    with pytest.raises(RoomboxError, match="missing"):
        Folder(FolderSettings(path=share)).deliver(deletion(), stored)
    (tmp_path / "unmounted").rename(share)
    assert Folder(FolderSettings(path=tmp_path / "new")).deliver(deletion(), stored).state == "removed"
    assert not list(tmp_path.rglob("*.md"))


def test_the_webhook_passes_the_reference_verifier_and_follows_no_redirect():
    hook = Hook()
    with serving(hook) as url:
        webhook = Webhook(WebhookSettings(url=f"{url}/s3cret", secret=Hook.SECRET))
        webhook.deliver(summary("発売は三月"), pending())
        webhook.deliver(deletion(), pending())
        hook.status = 307
        with pytest.raises(RoomboxError, match=r"^127.0.0.1:\d+ answered 307 Temporary Redirect$"):
            webhook.deliver(summary(), pending())
    minutes, deleted = (Verifier(Hook.SECRET).verify(body, headers) for headers, body in hook.calls)
    assert (minutes["type"], deleted["type"]) == ("minutes", "deleted")
    assert "発売は三月" in minutes["markdown"]
    with pytest.raises(WebhookVerificationError):
        Verifier(Hook.SECRET).verify(hook.calls[1][1], hook.calls[0][0])


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running


def mail(mailbox, **settings):
    plain = {"url": f"smtp://127.0.0.1:{mailbox.port}", "sender": "rooms@example.com", "starttls": False}
    return Mail(EmailSettings(**plain | settings))


def test_attendees_get_mail_only_once_it_is_confirmed(mailbox):
    post = mail(mailbox, to=["archive@example.com"])
    post.deliver(summary(booking=INVITED), pending())
    post.deliver(summary(booking=INVITED, revision=2), pending(had_minutes=True))
    confirmed = summary(booking=INVITED, revision=2, confirmed=True)
    post.deliver(confirmed, pending(had_minutes=True))
    post.deliver(deletion(), pending(had_minutes=True))
    mail(mailbox).deliver(summary(booking=INVITED), pending())
    mail(mailbox, attendees=False).deliver(confirmed, pending())
    mail(mailbox, domains=["Example.org"]).deliver(confirmed, pending())
    assert [(to, sent["Subject"]) for to, sent in mailbox.mails] == [
        (["archive@example.com"], "Draft minutes: Launch (2026-03-30)"),
        (["archive@example.com", "guest@example.com", "visitor@example.org"], "Minutes: Launch (2026-03-30)"),
        (["visitor@example.org"], "Minutes: Launch (2026-03-30)"),
    ]


def test_what_people_said_stays_text_in_mail(mailbox):
    title = "予算\r\nBcc: x@example.org =?utf-8?q?=0ABcc:_y@example.org?="
    mail(mailbox, to=["archive@example.com"]).deliver(summary("<img src=x> [a](b)", title=title), pending())
    ((to, sent),) = mailbox.mails
    assert (to, sent["Bcc"]) == (["archive@example.com"], None)
    assert sent["Subject"].startswith("Draft minutes: 予算 Bcc: x@example.org")
    assert "Seat 1: <img src=x> [a](b)" in sent.get_body(["plain"]).get_content()
    assert "&lt;img src=x&gt; [a](b)" in sent.get_body(["html"]).get_content()


@pytest.mark.parametrize(
    ("answer", "state"), [("452 Full", "waiting"), ("421 Closing", "waiting"), ("550 Unknown", "failed")]
)
def test_only_a_permanent_refusal_is_given_up(mailbox, answer, state):
    mailbox.answers["a@example.com"] = answer
    outcome = mail(mailbox, to=["a@example.com", "b@example.com"]).deliver(summary(), pending())
    assert outcome.state == state and answer in outcome.problem
    mailed = [address for to, _ in mailbox.mails for address in to]
    assert [each.address for each in outcome.recipients if each.got] == mailed


def test_a_mail_that_an_edit_overtook_is_shown_as_not_sent(mailbox):
    mailbox.answers["guest@example.com"] = "451 Later"
    invited = booking(emails=["guest@example.com"])
    first = mail(mailbox).deliver(summary(booking=invited, confirmed=True), pending())
    edited = summary("We launch in May.", booking=invited, revision=2)
    (guest,) = mail(mailbox).deliver(edited, pending(recipients=first.recipients)).recipients
    assert (guest.state, guest.got) == ("failed", None) and "changed" in guest.problem


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_mail_needs_verified_tls_unless_that_is_turned_off(tmp_path, mailbox, scheme):
    to = {"to": ["archive@example.com"], "starttls": True}
    assert "STARTTLS" in mail(mailbox, **to).deliver(summary(), pending()).problem
    authority, context = Authority(tmp_path, "ours"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(authority.issue("localhost"))
    logins = []
    options = {
        "tls_context" if scheme == "smtp" else "ssl_context": context,
        "auth_require_tls": scheme == "smtp",
        "authenticator": lambda *details: logins.append(tuple(details[-1])) or AuthResult(success=True),
    }
    with Mailbox(**options) as guarded:
        settings = to | {"url": f"{scheme}://localhost:{guarded.port}", "username": "me", "password": "pw"}
        untrusted = mail(guarded, **settings).deliver(summary(), pending())
        assert untrusted.state == "waiting" and "certificate" in untrusted.problem
        mail(guarded, **settings, ca_file=authority.file).deliver(summary(), pending())
    assert (logins, len(guarded.mails), mailbox.mails) == ([(b"me", b"pw")], 1, [])
