"""Erasing part of a meeting, and showing first exactly what would go."""

from itertools import groupby

from flask import Blueprint
from flask.typing import ResponseReturnValue
from pydantic import Field, model_validator
from werkzeug.exceptions import BadRequest

from appliance.errors import MeetingBusyError, NoSuchUtteranceError, StaleError
from appliance.jobs.editing import erase_words
from appliance.meeting import Meeting, Span, Utterance
from appliance.store import claims
from appliance.store.database import scrub
from appliance.transcript.erasure import covering, silenced, touched, without
from appliance.web.bodies import Body, body
from appliance.web.site import site
from appliance.web.visitors import audit

routes = Blueprint("erasure", __name__, url_prefix="/api/meetings/<meeting_id>/erase")


class Erasure(Body):
    start_s: float | None = Field(default=None, ge=0)
    end_s: float | None = None
    utterance: int | None = None
    revision: int | None = None
    """The one that the sender previewed."""

    @model_validator(mode="after")
    def _one_part(self) -> "Erasure":
        if (self.start_s, self.end_s).count(None) != (0 if self.utterance is None else 2):
            raise ValueError("give either start_s and end_s, or utterance")
        if self.start_s is not None and self.end_s is not None and self.end_s <= self.start_s:
            raise ValueError("the stretch must end after it starts")
        return self


@routes.post("/preview")
def preview(meeting_id: str) -> ResponseReturnValue:
    meeting = site.library.load(meeting_id, words=True)
    silence = _silence(meeting, body(Erasure))
    losing = [each for each in meeting.utterances if without(each, silence) is not each]
    lines = [
        {"id": each.id, "seat": each.seat, "speaker": meeting.speaker(each), "start_s": each.start_s}
        | {"parts": _parts(each, silence)}
        for each in losing
    ]
    audit("view", meeting_id)
    return {**vars(silence), "revision": meeting.revision, "utterances": lines}


@routes.post("")
def erase(meeting_id: str) -> ResponseReturnValue:
    from appliance.recording.erase import erase_span

    library, asked = site.library, body(Erasure)
    with claims.claim_from_worker(library, meeting_id):
        meeting = library.load(meeting_id)
        if meeting.status != "ready":
            raise MeetingBusyError(meeting_id)
        silence = _silence(meeting, asked)
        # The files go first: after a crash the page still shows the text, and so that the job isn't done.
        erase_span(library.folder(meeting_id), silence.start_s, silence.end_s)
        removed = erase_words(library, meeting_id, silence)
        audit(f"erase {silence.start_s:.1f} to {silence.end_s:.1f} s", meeting_id)
        scrub(library.db)
    return {"utterances_removed": removed}


def _silence(meeting: Meeting, asked: Erasure) -> Span:
    """The time that is erased: what was asked for, and all of each utterance that it touches."""
    if asked.revision not in (None, meeting.revision):
        raise StaleError("the meeting has changed meanwhile; look again at what would be erased")
    if asked.start_s is None or asked.end_s is None:
        if chosen := [each for each in meeting.utterances if each.id == asked.utterance]:
            return covering(chosen)
        raise NoSuchUtteranceError
    if asked.start_s >= meeting.duration_s:
        raise BadRequest("the stretch starts after the meeting's end")
    span = Span(asked.start_s, min(asked.end_s, meeting.duration_s + 0.001))  # The stored length is rounded.
    return covering([span, *touched(meeting.utterances, span)])


def _parts(utterance: Utterance, silence: Span) -> list[tuple[str, bool]]:
    """The text in parts, each with whether it goes."""
    runs = groupby(silenced(utterance, silence), key=lambda pair: pair[1])
    return [("".join(word.text for word, _ in words), goes) for goes, words in runs]
