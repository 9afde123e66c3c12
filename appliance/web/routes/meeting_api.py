"""Reading, exporting, editing and deleting one meeting."""

import io
import re

from flask import Blueprint, Response, send_file
from flask.typing import ResponseReturnValue
from pydantic import Field
from werkzeug.exceptions import BadRequest, Conflict, NotFound

from appliance.analysis.participation import participation
from appliance.exports import FORMATS
from appliance.signals.marks import load_marks, marks_due
from appliance.store import edits, interest, meetings
from appliance.web.bodies import MAX_ROWS, Body, Name, Sentence, body
from appliance.web.routes.room import attach_booking
from appliance.web.site import site
from appliance.web.visitors import also_for, audit

routes = Blueprint("meeting_api", __name__, url_prefix="/api/meetings/<meeting_id>")


class MeetingChange(Body):
    title: Name | None = None
    private: bool | None = None
    names: dict[int, Name] = Field(default={})


class UtteranceChange(Body):
    text: Sentence | None = None
    marked: bool | None = None
    start_s: float | None = None
    """Where the sender believes it starts. `reprocess` numbers the utterances anew."""


class Rating(Body):
    start_s: int = Field(ge=0, le=MAX_ROWS)
    rating: int | None = Field(ge=1, le=5)


@routes.get("")
@also_for("attendees")
def read(meeting_id: str) -> Response:
    meeting = site.library.load(meeting_id)
    audit("view", meeting_id)
    return Response(FORMATS["json"].render(meeting), mimetype="application/json")


@routes.get("/export.<extension>")
@also_for("attendees")
def export(meeting_id: str, extension: str) -> Response:
    if extension not in FORMATS:
        raise NotFound(f"the formats are {', '.join(FORMATS)}")
    meeting, format = site.library.load(meeting_id), FORMATS[extension]
    content = io.BytesIO(format.render(meeting, site.settings.meeting_url(meeting_id)).encode())
    title = " ".join(re.findall(r"[\w-]+", meeting.title))[:60]
    name = f"{meeting.started_at[:10]} {title}".strip()
    audit(f"export {extension}", meeting_id)
    return send_file(content, format.media_type, as_attachment=True, download_name=f"{name}.{extension}")


@routes.get("/participation")
@also_for("attendees")
def who_took_part(meeting_id: str) -> ResponseReturnValue:
    return {"participants": participation(site.library.load(meeting_id), scores=site.settings.person_scores)}


@routes.get("/heads")
@also_for("attendees")
def heads(meeting_id: str) -> ResponseReturnValue:
    meetings.info(site.library.db, meeting_id)
    folder = site.library.folder(meeting_id)
    return {"due": marks_due(folder), "seats": list(map(vars, load_marks(folder)))}


@routes.put("/rating")
def rate(meeting_id: str) -> ResponseReturnValue:
    db, asked = site.library.db, body(Rating)
    meetings.info(db, meeting_id)
    interest.rate(db, meeting_id, asked.start_s, asked.rating)
    audit("rate", meeting_id)
    return {"ratings": interest.ratings(db, meeting_id)}


@routes.patch("")
def change(meeting_id: str) -> ResponseReturnValue:
    db, asked = site.library.db, body(MeetingChange)
    before = meetings.info(db, meeting_id)
    old_names = {person.seat: person.name for person in meetings.participants(db, meeting_id)}
    if unknown := asked.names.keys() - old_names.keys():
        raise BadRequest(f"this meeting has no seat {min(unknown)}")
    given = asked.model_dump(include={"title", "private"}, exclude_none=True)
    columns = {name: value for name, value in given.items() if value != getattr(before, name)}
    names = {seat: name for seat, name in asked.names.items() if name != old_names[seat]}
    if columns or names:  # Saving what is already there must not publish a revision, or undo a confirmation.
        with site.library.revising(meeting_id):
            if columns:
                meetings.update(db, meeting_id, **columns)
            for seat, name in names.items():
                edits.rename_person(db, meeting_id, seat, name)
        audit("change " + ", ".join([*columns, *(["names"] if names else [])]), meeting_id)
    return vars(meetings.info(db, meeting_id))


@routes.patch("/utterances/<int:utterance_id>")
def change_utterance(meeting_id: str, utterance_id: int) -> ResponseReturnValue:
    library, asked = site.library, body(UtteranceChange)
    if asked.text is None and "marked" not in asked.model_fields_set:
        raise BadRequest("give text, marked or both")
    with library.revising(meeting_id):
        found = next((each for each in library.load(meeting_id).utterances if each.id == utterance_id), None)
        if found is None:
            raise NotFound("this meeting has no such utterance")
        if asked.start_s is not None and abs(asked.start_s - found.start_s) > 0.001:
            raise Conflict("the meeting has been processed again since this page was loaded; reload it")
        if asked.text is not None:
            edits.correct(library.db, meeting_id, utterance_id, asked.text)
        if "marked" in asked.model_fields_set:
            edits.mark(library.db, meeting_id, utterance_id, asked.marked)
    audit("mark" if asked.text is None else "correct", meeting_id)
    meeting = library.load(meeting_id)
    changed = next((each for each in meeting.utterances if each.id == utterance_id), None)
    return {"utterance": changed, "summary": meeting.summary, "revision": meeting.revision}


@routes.put("/booking")
def choose_booking(meeting_id: str) -> ResponseReturnValue:
    meetings.info(site.library.db, meeting_id)
    attach_booking(meeting_id)
    return vars(meetings.info(site.library.db, meeting_id))


@routes.post("/reprocess")
def reprocess(meeting_id: str) -> ResponseReturnValue:
    db = site.library.db
    meetings.info(db, meeting_id)
    with site.library.claim_stored(meeting_id):
        meetings.update(db, meeting_id, status="queued", error=None)
    audit("reprocess", meeting_id)
    return vars(meetings.info(db, meeting_id)), 202


@routes.delete("")
def delete(meeting_id: str) -> ResponseReturnValue:
    site.library.delete(meeting_id)
    audit("delete", meeting_id)
    return "", 204
