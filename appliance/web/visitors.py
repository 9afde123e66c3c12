"""Who sent a request, and whether they may use its route."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from flask import Response, current_app, g, request
from werkzeug.exceptions import Forbidden, Unauthorized

from appliance.config.web import is_loopback
from appliance.store import access, access_log
from appliance.store.access import Grant
from appliance.web.site import site

COOKIE = "roombox"
COOKIE_DAYS = 400  # The longest that browsers allow. Each token's own expiry is checked here.
MAX_TOKENS = 30
NOT_ON_A_DISPLAY = (
    "this is the room's display, which anyone here can read, so it shows only the room. "
    "Use your own phone or computer."
)
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")

Audience = Literal["anyone", "display", "attendees"]
View = TypeVar("View", bound=Callable[..., Any])

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Visitor:
    local: bool = False
    """The person at a machine that has no password."""
    grants: dict[str, Grant] = field(default_factory=dict)
    """By token. One browser may hold links to several meetings."""

    @property
    def admin(self) -> bool:
        return self.local or any(grant.role == "admin" for grant in self.grants.values())

    @property
    def display(self) -> bool:
        return any(grant.role == "display" for grant in self.grants.values())

    @property
    def controls_room(self) -> bool:
        return self.admin or self.display

    @property
    def linked_meetings(self) -> dict[str, Grant]:
        return {grant.meeting_id: grant for grant in self.grants.values() if grant.meeting_id}

    def name(self, meeting_id: str | None) -> str:
        """Their name in the access log."""
        if self.admin:
            return "this machine" if self.local else "administrator"
        if meeting_id in self.linked_meetings:
            return f"link {self.linked_meetings[meeting_id].id}"
        return next((f"display {g.id}" for g in self.grants.values() if g.role == "display"), "stranger")


def also_for(audience: Audience) -> Callable[[View], View]:
    """Open a route to more than the administrator. Attendees are those with a link to the route's meeting."""

    def tag(view: View) -> View:
        view.audience = audience  # type: ignore[attr-defined]
        return view

    return tag


def visitor() -> Visitor:
    if "visitor" not in g:
        g.visitor = _identify()
    return g.visitor


def admit() -> None:
    """Refuse a visitor who may not use the route. It runs before every route."""
    if request.endpoint in (None, "static"):
        return
    audience = getattr(current_app.view_functions[request.endpoint], "audience", None)
    who = visitor()
    if (
        who.admin
        or audience == "anyone"
        or (audience == "display" and who.controls_room)
        or (audience == "attendees" and (request.view_args or {})["meeting_id"] in who.linked_meetings)
    ):
        return
    if who.display:
        raise Forbidden(NOT_ON_A_DISPLAY)
    raise (
        Forbidden("this needs the administrator's password") if who.grants else Unauthorized("sign in first")
    )


def remember(response: Response, tokens: Sequence[str]) -> Response:
    """Make these the tokens that the browser holds."""
    response.set_cookie(
        COOKIE,
        ".".join(tokens[-MAX_TOKENS:]),
        max_age=COOKIE_DAYS * 86_400 if tokens else 0,
        secure=request.is_secure or site.settings.base_url.startswith(f"https://{request.host}"),
        httponly=True,
        samesite="Lax",
    )
    return response


def forget_others(response: Response) -> Response:
    """Remove all other tokens from a display's cookie. They would work again if the display were revoked."""
    who = g.get("visitor")
    from_cookie = who and who.display and not request.authorization
    if from_cookie and "Set-Cookie" not in response.headers and _cookie_tokens() != list(who.grants):
        remember(response, list(who.grants))
    return response


def audit(action: str, meeting_id: str | None = None) -> None:
    entry = action, meeting_id, visitor().name(meeting_id), request.remote_addr
    try:
        access_log.record(site.library.db, *entry)
    except sqlite3.OperationalError as error:  # On a full disk, people must still get in to make room.
        log.warning("not in the access log (%s): %s", error, entry)


def _identify() -> Visitor:
    db = site.library.db
    if not access.has_password(db):
        proxied = any(header in request.headers for header in _PROXY_HEADERS)
        if not (site.settings.local_only and is_loopback(request.remote_addr or "")) or proxied:
            raise Forbidden("until `roombox password` has set a password, the page is for this machine only")
        return Visitor(local=True)
    bearer = request.authorization.token if request.authorization else None
    tokens = [bearer] if bearer else _cookie_tokens()
    grants = {token: grant for token in tokens if (grant := access.grant_of(db, token))}
    # Anyone in the room can use a display, so nothing else that it holds counts.
    displays = {token: grant for token, grant in grants.items() if grant.role == "display"}
    return Visitor(grants=displays or grants)


def _cookie_tokens() -> list[str]:
    return request.cookies.get(COOKIE, "").split(".")[-MAX_TOKENS:]
