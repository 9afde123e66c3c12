"""Signing in and out, links for attendees and displays, and the log."""

import re
from datetime import timedelta
from typing import Literal

from flask import Blueprint, Response, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field
from werkzeug.exceptions import BadRequest, Gone, TooManyRequests, Unauthorized

from appliance.store import access, access_log, meetings
from appliance.web.bodies import Body, body, number
from appliance.web.site import site
from appliance.web.visitors import also_for, audit, forget_others, remember, visitor

ADMIN_SESSION = timedelta(hours=12)
LOG_PAGE = 100
_OWN_PATH = re.compile(r"/(?!/)[\w/?=&%+.~*-]*", re.ASCII)

routes = Blueprint("access", __name__)
routes.after_app_request(forget_others)


class SignIn(Body):
    password: str
    role: Literal["admin", "display"] = "admin"


class NewLink(Body):
    days: float = Field(default=7, gt=0, le=365)


@routes.route("/login", methods=["GET", "POST"])
@also_for("anyone")
def sign_in_page() -> ResponseReturnValue:
    wanted = request.args.get("next", "")
    destination = wanted if _OWN_PATH.fullmatch(wanted) else "/"
    if request.method != "POST":
        return redirect(destination) if visitor().admin else render_template("login.html")
    asked = SignIn(
        password=request.form.get("password", ""), role="display" if "display" in request.form else "admin"
    )
    if visitor().display and asked.role == "admin":
        return redirect(url_for(".sign_in_page"), 303)  # That page explains the refusal.
    try:
        token, grant = _sign_in(asked)
    except (Unauthorized, TooManyRequests) as error:
        return render_template("login.html", problem=error.description, role=asked.role), error.code or 401
    return _redirect_with_token(token, grant, destination if grant.role == "admin" else "/")


@routes.post("/logout")
@also_for("anyone")
def sign_out_page() -> Response:
    _end_sessions()
    return remember(make_response(redirect("/", 303)), [])


@routes.get("/link/<token>")
@also_for("anyone")
def follow_link(token: str) -> Response:
    """Move the token from the address, which people copy and show, into a cookie."""
    grant = access.grant_of(site.library.db, token)
    if grant is None or grant.role == "admin":
        raise Gone("this link has expired or was withdrawn; ask for a new one")
    if grant.meeting_id is None:
        return _redirect_with_token(token, grant, "/")
    meeting = url_for("meeting_page.show", meeting_id=grant.meeting_id)
    if visitor().display:  # That page refuses a display, and its address has no token.
        return make_response(redirect(meeting, 303))
    return _redirect_with_token(token, grant, meeting)


@routes.get("/access")
def overview() -> str:
    db, offset = site.library.db, number("offset", 0)
    links = [(link, meetings.info(db, link.meeting_id or "")) for link in access.grants(db, "guest")]
    return render_template(
        "access.html",
        links=links,
        displays=access.grants(db, "display"),
        log=access_log.newest_first(db, LOG_PAGE + 1, offset),
        offset=offset,
        size=LOG_PAGE,
    )


@routes.post("/api/session")
@also_for("anyone")
def sign_in() -> ResponseReturnValue:
    token, grant = _sign_in(body(SignIn))
    return {"token": token, **vars(grant)}, 201


@routes.delete("/api/session")
@also_for("anyone")
def sign_out() -> ResponseReturnValue:
    _end_sessions()
    return "", 204


@routes.post("/api/meetings/<meeting_id>/links")
def share(meeting_id: str) -> ResponseReturnValue:
    meetings.info(site.library.db, meeting_id)
    return _new_link("guest", timedelta(days=body(NewLink).days), meeting_id)


@routes.post("/api/displays")
def add_display() -> ResponseReturnValue:
    return _new_link("display", None, None)


@routes.get("/api/grants")
def list_grants() -> ResponseReturnValue:
    return {"grants": access.grants(site.library.db, "guest") + access.grants(site.library.db, "display")}


@routes.delete("/api/grants/<int(max=1000000000):grant_id>")
def revoke(grant_id: int) -> ResponseReturnValue:
    access.revoke(site.library.db, grant_id)
    audit(f"withdraw access {grant_id}")
    return "", 204


@routes.get("/api/log")
def read_log() -> ResponseReturnValue:
    limit, offset = number("limit", LOG_PAGE, most=10_000), number("offset", 0)
    return {"entries": access_log.newest_first(site.library.db, limit, offset)}


def _sign_in(asked: SignIn) -> tuple[str, access.Grant]:
    db = site.library.db
    if not site.throttle.attempt(request.remote_addr or "", lambda: access.is_password(db, asked.password)):
        audit("wrong password")
        raise Unauthorized("that is not the password")
    audit(f"sign in as {asked.role}")
    return access.issue(db, asked.role, ADMIN_SESSION if asked.role == "admin" else None)


def _end_sessions() -> None:
    """Revoke this browser's administrator tokens. Links stay valid, because others use them too."""
    for grant in visitor().grants.values():
        if grant.role == "admin":
            access.revoke(site.library.db, grant.id)


def _redirect_with_token(token: str, grant: access.Grant, destination: str) -> Response:
    """A browser that becomes a display, which anyone in the room can use, keeps no other access."""
    if grant.role == "display":
        _end_sessions()
    kept = [] if grant.role == "display" else [other for other in visitor().grants if other != token]
    return remember(make_response(redirect(destination, 303)), [*kept, token])


def _new_link(role: access.Role, lifetime: timedelta | None, meeting_id: str | None) -> ResponseReturnValue:
    if visitor().local:
        raise BadRequest("links need a password; set one with `roombox password`")
    token, grant = access.issue(site.library.db, role, lifetime, meeting_id)
    audit(f"create {'link' if meeting_id else 'display'} {grant.id}", meeting_id)
    root = site.settings.public_url or request.host_url.rstrip("/")
    return {"url": root + url_for(".follow_link", token=token), "token": token, **vars(grant)}, 201
