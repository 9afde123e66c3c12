"""Stored meetings for tests of what lies downstream of the models."""

from appliance.meeting import Utterance
from appliance.recording.folder import Recording
from appliance.store import claims, revisions
from tools.results import store_scored

LINES = [
    (0, "Good morning, everyone.", 0.05),
    (0, "We have to fix the launch date today.", 0.8),
    (1, "The cases arrive in February, so March is the earliest.", 0.7),
    (2, "Okay.", 0.02),
    (0, "Then we launch on the tenth of March.", 0.9),
]


def store_meeting(library, lines=LINES, title="Launch planning", private=False):
    """Store (seat, text, importance) lines, one every 4 s, as a processed meeting. Returns its id."""
    people = max(line[0] for line in lines) + 1
    utterances = [
        Utterance(id=n + 1, seat=seat, start_s=4.0 * n, end_s=4.0 * n + 3, text=text, importance=score)
        for n, (seat, text, score) in enumerate(lines)
    ]
    duration_s = 4.0 * len(lines)
    with (
        claims.claim_new(library, title, "queued", private=private) as meeting_id,
        revisions.revising(library, meeting_id),
    ):
        Recording(duration_s=duration_s).save(library.folder(meeting_id))
        store_scored(library, meeting_id, utterances, people, duration_s)
    return meeting_id
