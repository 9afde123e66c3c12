"""Invented meetings: calm turn-taking, with a lively span where one is asked for."""

import random

from appliance.meeting import Utterance
from appliance.recording.folder import Recording
from appliance.store import claims, interest, revisions
from tests.scripts import ROWS
from tools.results import store_scored

SENTENCES = [row["text"] for row in ROWS if len(row["text"].split()) > 7]
BANTER = ["No way!", "Oh, that's great.", "You did not!", "I love it.", "Oh my god.", "That's so funny."]


def calm(duration_s=600, seats=4, sentences=SENTENCES):
    chance, utterances, now_s, seat = random.Random(0), [], 1.0, 0
    while now_s < duration_s - 10:
        text = chance.choice(sentences)
        end_s = now_s + min(max(0.33 * len(text.split()), 4), 9)
        utterances.append(Utterance(seat=seat, start_s=now_s, end_s=end_s, text=text))
        now_s, seat = end_s + 0.6, (seat + (chance.random() < 0.4)) % seats
    return utterances


def with_laughter(utterances, at_s, seats=(0, 1, 2, 3)):
    """Three rounds of a remark and these seats laughing, in 15 s. Gives the utterances and the sounds."""
    kept = [each for each in utterances if each.end_s < at_s or each.start_s > at_s + 15]
    remarks = [
        Utterance(seat=seats[n % len(seats)], start_s=at_s + 5 * n, end_s=at_s + 5 * n + 2, text=BANTER[n])
        for n in range(3)
    ]
    sounds = [
        Utterance(seat=seat, start_s=each.end_s + 0.3, end_s=each.end_s + 2.5, text="")
        for each in remarks
        for seat in seats
    ]
    return sorted(kept + remarks, key=lambda each: each.start_s), sounds


def store(library, utterances, found, wordless=()):
    """Store a processed meeting with what `find_interest` made of it. Gives its id."""
    duration_s = found.interest[-1].end_s
    numbered = [
        Utterance(**vars(each) | {"id": n, "importance": 0.5}) for n, each in enumerate(utterances, 1)
    ]
    with claims.claim_new(library, "Lively", "queued") as meeting_id, revisions.revising(library, meeting_id):
        Recording(duration_s=duration_s).save(library.folder(meeting_id))
        store_scored(library, meeting_id, numbered, 4, duration_s, wordless)
        interest.replace(library.db, meeting_id, found.interest, found.hot_spots, found.inputs)
    return meeting_id
