"""Storing a made-up result as a run would, for the tests and benchmarks of what comes after the models."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.jobs.result import store_result
from appliance.meeting import Participant, Transcript, Utterance
from appliance.store import edits, found, meetings, status
from appliance.store.library import Library


def store_scored(
    library: Library,
    meeting_id: str,
    utterances: Sequence[Utterance] = (),
    people: int = 1,
    duration_s: float | None = None,
    wordless: Sequence[Utterance] = (),
) -> None:
    """Call it within `revisions.revising`. The utterances bring their scores, and edits are laid over them."""
    db = library.db
    transcript = Transcript(
        participants=[Participant(seat, f"Seat {seat + 1}") for seat in range(people)],
        utterances=[replace(each, id=0, importance=0, kind=None, marked=None) for each in utterances],
        wordless=list(wordless),
    )
    found.save(db, meeting_id, transcript)
    store_result(db, meeting_id, transcript, edits.load(db, meeting_id), utterances)
    status.run_succeeded(db, meeting_id, "cpu", duration_s or meetings.info(db, meeting_id).duration_s)
