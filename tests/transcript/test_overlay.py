"""Edits over a new run's utterances. They were made on lines at 0-3, 4-7 and 8-11 s."""

from dataclasses import replace

import pytest

from appliance.meeting import Participant, Transcript, Utterance, Word
from appliance.transcript.edits import Edits, LineEdit
from appliance.transcript.overlay import edited
from appliance.transcript.voices import remember_voices, renumber
from appliance.transcript.words import estimate_words, with_text


def line(start_s, end_s, text, seat=0):
    words = estimate_words(text, start_s, end_s)
    return Utterance(seat=seat, start_s=start_s, end_s=end_s, text=text, words=words)


def run(*utterances):
    seats = sorted({each.seat for each in utterances})
    return Transcript(
        participants=[Participant(n, f"Speaker {n + 1}") for n in seats], utterances=[*utterances]
    )


def texts(transcript):
    return "|".join(each.text for each in transcript.utterances)


SECOND = line(4, 7, "cat dog")
FIRST, THIRD = line(0, 3, "ONE"), line(8, 11, "SIX")
RUNS = {
    "same": run(FIRST, line(4.1, 6.9, "CAT DOG"), THIRD),
    "split": run(FIRST, line(4, 5, "CAT"), line(5.5, 7, "DOG"), THIRD),
    "joined": run(line(1, 10, "ONE CAT DOG SIX")),
    "missed": run(FIRST, THIRD),
    "on another person": run(FIRST, line(4, 7.1, "CAT DOG", seat=1), THIRD),
    "on two people": run(FIRST, line(4, 5, "CAT"), line(5.5, 7, "DOG", seat=1), THIRD),
    "heard otherwise": run(FIRST, line(4, 7.1, "CAP THE LOG"), THIRD),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_correction_stands_once_in_place_of_that_speech(name):
    edits = Edits(lines=[LineEdit(anchor=SECOND, correction=with_text(SECOND, "fixed"))])
    assert texts(edited(RUNS[name], edits)) == "ONE|fixed|SIX"


@pytest.mark.parametrize("name", RUNS)
def test_a_marked_line_keeps_its_times_and_takes_the_new_words(name):
    utterances = edited(RUNS[name], Edits(lines=[LineEdit(anchor=SECOND, marked=True)])).utterances
    text = {"missed": "cat dog", "heard otherwise": "CAP THE LOG"}.get(name, "CAT DOG")
    assert [(each.start_s, each.end_s, each.text) for each in utterances if each.marked] == [(4, 7, text)]
    assert [each.text for each in utterances if not each.marked] == ["ONE", "SIX"]


def test_an_edit_takes_nothing_from_someone_who_spoke_at_the_same_time():
    edits = Edits(lines=[LineEdit(anchor=SECOND, correction=with_text(SECOND, "fixed"))])
    assert (
        texts(edited(run(line(3, 8, "quite another matter", seat=1)), edits)) == "quite another matter|fixed"
    )


def test_a_correction_keeps_the_times_of_the_words_that_stay():
    words = (Word("We", 1, 1.2, "en", 0.9), Word(" style", 1.5, 2, "en", 0.2), Word(" it", 2, 2.1, "en", 0.8))
    heard = Utterance(seat=0, start_s=1, end_s=2.5, text="We style it", words=words)
    assert with_text(heard, "We sell it. Now").words == (
        words[0],
        Word(" sell", 1.5, 2),
        replace(words[2], text=" it."),
        Word(" Now", 2.1, 2.5),
    )


def test_a_name_stays_with_its_voice_or_with_nobody():
    first = run(line(0, 3, "a"), line(4, 7, "b", seat=1), line(8, 11, "c", seat=2))
    edits = remember_voices(Edits(names={0: "Ann", 1: "Ben", 3: "Guest"}), first)
    later = renumber(run(line(4, 7, "b"), line(8, 11, "c", seat=1), line(12, 15, "d", seat=2)), edits, ())
    transcript = edited(later, edits)
    names = {person.seat: person.name for person in transcript.participants}
    assert [(each.text, each.seat) for each in transcript.utterances] == [("b", 1), ("c", 2), ("d", 4)]
    assert (names[0], names[1], names[3], len(names)) == ("Ann", "Ben", "Guest", 5)
