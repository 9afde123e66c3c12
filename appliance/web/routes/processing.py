"""Stopping a meeting's processing."""

from flask import Blueprint
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Conflict

from appliance.recording.folder import MANIFEST
from appliance.recording.journal import has_journal
from appliance.store import meetings, processing
from appliance.web.site import site
from appliance.web.visitors import audit

routes = Blueprint("processing", __name__)


@routes.post("/api/meetings/<meeting_id>/stop")
def stop(meeting_id: str) -> ResponseReturnValue:
    library = site.library
    meeting, folder = meetings.info(library.db, meeting_id), library.folder(meeting_id)
    if meeting.status not in ("queued", "processing"):
        raise Conflict("this meeting is neither being processed nor waiting for it")
    if not meeting.scored and not ((folder / MANIFEST).exists() or has_journal(folder)):
        raise Conflict("this meeting's files are still being read; delete it to cancel that")
    processing.stop(library, meeting_id)
    audit("stop processing", meeting_id)
    return vars(meetings.info(library.db, meeting_id))
