"""Settings of the meeting browser."""

import ipaddress
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from appliance.config.table import Table


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class WebSettings(Table):
    listen: str = "127.0.0.1:8080"
    public_url: str | None = None
    certificate: Path | None = None
    key: Path | None = None
    max_upload_gb: float = Field(default=20, gt=0)
    person_scores: bool = False

    @field_validator("listen")
    @classmethod
    def _host_and_port(cls, listen: str) -> str:
        with suppress(ValueError):
            address = urlsplit(f"//{listen}")
            if address.netloc == listen and address.hostname and address.port is not None:
                return listen
        raise ValueError('must be a host and a port, such as "127.0.0.1:8080" or "[::]:8443"')

    @field_validator("public_url")
    @classmethod
    def _site_root(cls, url: str) -> str:
        parts = urlsplit(url)
        root = f"{parts.scheme}://{parts.netloc}"
        if parts.scheme not in ("http", "https") or not parts.hostname or url.rstrip("/") != root:
            raise ValueError('must be an address with no path, such as "https://room-1.example.com:8443"')
        return root

    @model_validator(mode="after")
    def _certificate_with_key(self) -> "WebSettings":
        if (self.certificate is None) != (self.key is None):
            raise ValueError("certificate and key go together")
        return self

    @property
    def host(self) -> str:
        return urlsplit(f"//{self.listen}").hostname or ""

    @property
    def port(self) -> int:
        return urlsplit(f"//{self.listen}").port or 0

    @property
    def local_only(self) -> bool:
        return is_loopback(self.host)

    @property
    def https(self) -> bool:
        return self.certificate is not None or not self.local_only

    def meeting_url(self, meeting_id: str) -> str:
        """The page that minutes and exports link to."""
        return f"{self.base_url}/meetings/{meeting_id}"

    @property
    def base_url(self) -> str:
        """Where people reach the page, with no final slash."""
        return self.public_url or self.url_at(self.port)

    def url_at(self, port: int) -> str:
        """The listen address as a URL. For "every address", the machine's name stands in."""
        host = socket.gethostname() if self.host in ("0.0.0.0", "::") else self.listen.rpartition(":")[0]
        return f"{'https' if self.https else 'http'}://{host}:{port}"
