"""Settings of MQTT, the calendar and the bridge."""

import base64
from pathlib import Path
from typing import Annotated, ClassVar, Literal
from urllib.parse import SplitResult, unquote, urlsplit
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, field_validator, model_validator

from appliance.config.table import MAILBOX, Name, Table

Mailbox = Annotated[str, Field(pattern=MAILBOX)]


class Server(Table):
    """How to reach a server. Any part of `url` but its host may be a secret."""

    schemes: ClassVar[tuple[str, ...]] = ("https", "http")

    url: str = Field(repr=False)
    username: str | None = None
    password: SecretStr | None = None
    ca_file: Path | None = None

    @field_validator("url")
    @classmethod
    def _usable(cls, url: str) -> str:
        try:
            parts = urlsplit(url.strip())
            named = parts.scheme in ("", "file") or (parts.hostname and parts.port != 0)
        except ValueError:  # Its message may quote a password.
            named = False
        if not named or parts.scheme not in cls.schemes:
            forms = (f"{scheme}://host" if scheme else "a file's path" for scheme in cls.schemes)
            raise ValueError(f"expected {' or '.join(forms)}")
        return url.strip()

    @property
    def parts(self) -> SplitResult:
        """The address without its user name and password."""
        parts = urlsplit(self.url)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2])

    @property
    def host(self) -> str:
        """What a log or a page may show of the address."""
        return self.parts.netloc

    @property
    def login(self) -> tuple[str, str] | None:
        given = urlsplit(self.url)
        username = self.username or unquote(given.username or "")
        password = self.password.get_secret_value() if self.password else unquote(given.password or "")
        return (username, password) if username else None


class MqttSettings(Server):
    schemes = ("mqtts", "mqtt")

    cert_file: Path | None = None
    key_file: Path | None = None
    commands: bool = False
    home_assistant: bool = True

    @model_validator(mode="after")
    def _tls_is_meant(self) -> "MqttSettings":
        if self.parts.scheme == "mqtt" and (self.ca_file or self.cert_file):
            raise ValueError("ca_file and cert_file need a url that starts with mqtts://")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self


class CalendarSettings(Server):
    schemes = ("https", "http", "webcal", "file", "")

    protocol: Literal["ics", "caldav"] = "ics"
    timezone: ZoneInfo | None = None
    refresh_s: float = Field(default=120, ge=1, le=3600)
    record_bookings: bool = False


class FolderSettings(Table):
    path: Path


class WebhookSettings(Server):
    secret: SecretStr = Field(min_length=16)

    @property
    def key(self) -> bytes:
        """The signing key. Standard Webhooks writes one as `whsec_` and base64."""
        secret = self.secret.get_secret_value()
        return base64.b64decode(secret[6:]) if secret.startswith("whsec_") else secret.encode()

    @model_validator(mode="after")
    def _key_decodes(self) -> "WebhookSettings":
        if not self.key:
            raise ValueError("secret holds no key")
        return self


class EmailSettings(Server):
    schemes = ("smtps", "smtp")

    sender: Mailbox
    to: tuple[Mailbox, ...] = ()
    attendees: bool = True
    domains: tuple[str, ...] = ()
    starttls: bool = True
    # The two minutes in which the display can withdraw a meeting, and the time that this may take to arrive.
    draft_wait_s: float = Field(default=130, ge=0, le=600)


class CaldavSettings(Server):
    calendars: dict[Name, str] = Field(default_factory=dict)
    notify_attendees: bool = False


class BridgeSettings(Table):
    id: Name = "bridge"
    rooms: tuple[Name, ...] = ()
    caldav: CaldavSettings | None = None
    folder: FolderSettings | None = None
    webhook: WebhookSettings | None = None
    email: EmailSettings | None = None
