"""Handing a mail to the server, and what it answers for each recipient."""

import smtplib
import socket
from contextlib import closing, suppress
from email.message import EmailMessage
from typing import NamedTuple

from appliance.config.integrations import EmailSettings
from appliance.integrations.tls import tls_context
from appliance.system.text import one_line

TIMEOUT_S = 30
MAX_ANSWER_LENGTH = 200
LOGIN_REQUIRED = 530


class Refusal(NamedTuple):
    problem: str
    permanent: bool = False


class MailServer:
    def __init__(self, settings: EmailSettings) -> None:
        self._settings = settings
        self._tls = tls_context(settings.ca_file)

    def send(self, mail: EmailMessage, recipients: list[str]) -> dict[str, Refusal]:
        """Send a mail, and give the refusals by address. One that the settings cause is never permanent."""
        host = self._settings.host
        try:
            return self._refusals(self._submit(mail, recipients))
        except smtplib.SMTPRecipientsRefused as error:
            # If the server shuts down while it checks the recipients, nobody gets the mail.
            return dict.fromkeys(recipients, Refusal(f"{host} closed the connection")) | self._refusals(
                error.recipients
            )
        except smtplib.SMTPAuthenticationError as error:
            refusal = Refusal(f"{host} refused the user name and password with {error.smtp_code}")
        except smtplib.SMTPDataError as error:  # Its text may quote the mail.
            refusal = Refusal(f"{host} refused the mail with {error.smtp_code}", _is_final(error.smtp_code))
        except smtplib.SMTPSenderRefused as error:
            refusal = self._refusal(error.smtp_code, error.smtp_error)
        except OSError as error:
            refusal = Refusal(f"{host}: {error}")
        return dict.fromkeys(recipients, refusal)

    def _refusals(self, answers: dict[str, tuple[int, bytes]]) -> dict[str, Refusal]:
        return {address: self._refusal(*answer) for address, answer in answers.items()}

    def _refusal(self, code: int, text: bytes) -> Refusal:
        said = one_line(text.decode(errors="replace"))[:MAX_ANSWER_LENGTH]
        return Refusal(f"{self._settings.host} answered {code} {said}", _is_final(code))

    def _submit(self, mail: EmailMessage, recipients: list[str]) -> dict[str, tuple[int, bytes]]:
        settings, parts = self._settings, self._settings.parts
        host, own_name = parts.hostname or "", socket.gethostname()
        server: smtplib.SMTP
        if parts.scheme == "smtps":
            server = smtplib.SMTP_SSL(host, parts.port or 465, own_name, timeout=TIMEOUT_S, context=self._tls)
        else:
            server = smtplib.SMTP(host, parts.port or 587, own_name, timeout=TIMEOUT_S)
        with closing(server):
            if parts.scheme == "smtp" and settings.starttls:
                server.starttls(context=self._tls)
            if settings.login:
                server.login(*settings.login)
            refused = server.send_message(mail, settings.sender, recipients)
            with suppress(OSError):  # The mail is accepted, even if QUIT fails.
                server.quit()
        return refused


def _is_final(code: int) -> bool:
    return code >= 500 and code != LOGIN_REQUIRED
