"""Keeping other sites out: DNS rebinding, cross-site requests, and what a browser may load and keep."""

import ipaddress
import socket
from urllib.parse import urlsplit

from flask import Response, request
from werkzeug.exceptions import Forbidden, MisdirectedRequest

from appliance.config.web import WebSettings, is_loopback
from appliance.store import access
from appliance.web.site import site

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def own_names(settings: WebSettings) -> list[str]:
    """The host names under which the box may be asked for."""
    machine = socket.gethostname().lower()
    names = ["localhost", machine, f"{machine.partition('.')[0]}.local", urlsplit(settings.base_url).hostname]
    return sorted({name for name in [*names, settings.host] if name and name not in ("0.0.0.0", "::")})


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def check_host() -> None:
    """Refuse unknown host names, which stops DNS rebinding: another site pointing its name at this box."""
    name = request.host if request.host.endswith("]") else request.host.rpartition(":")[0] or request.host
    host = name.strip("[]").lower()
    if is_loopback(host):
        return
    if not access.has_password(site.library.db):
        raise MisdirectedRequest("until `roombox password` has set a password, the page is at localhost only")
    if not (is_address(host) or host in own_names(site.settings)):
        raise MisdirectedRequest("the box doesn't go by this name; set web.public_url in its room file")


def check_origin() -> None:
    """Refuse requests from other sites, except followed links. Programs send neither header, and pass."""
    fetch_site, origin = request.headers.get("Sec-Fetch-Site"), request.origin
    if fetch_site is not None:
        foreign = fetch_site not in ("same-origin", "none")
    else:
        foreign = origin not in (None, f"{request.scheme}://{request.host}", site.settings.public_url)
    follows_link = request.method in ("GET", "HEAD") and request.headers.get("Sec-Fetch-Dest") == "document"
    if foreign and not follows_link:
        raise Forbidden("requests from other sites are refused")


def add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.endpoint != "static":  # What was deleted here must not live on in a browser's cache.
        response.headers["Cache-Control"] = "no-store"
    return response
