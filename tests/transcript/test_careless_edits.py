"""Edits through the API on cues that overlap, repeat or have no length."""

import pytest

from appliance.jobs import importing
from appliance.web.app import create_app
from appliance.web.site import Site
from tests.room_meetings import process


class Meeting:
    """Of cues, each a start, an end, a speaker and a text."""

    def __init__(self, library, *cues):
        path = library.root.with_name("talk.vtt")
        blocks = [f"00:{start:06.3f} --> 00:{end:06.3f}\n<v {who}>{text}" for start, end, who, text in cues]
        path.write_text("\n\n".join(["WEBVTT", *blocks]), encoding="utf-8")
        self.url = f"/api/meetings/{process(library, [path])}"
        self.client = create_app(Site(library, None, None, importing.add_files)).test_client()

    def send(self, method, path, **body):
        return self.client.open(self.url + path, method=method, json=body)

    def change(self, number, **body):
        assert self.send("PATCH", f"/utterances/{number}", **body).status_code == 200

    def post(self, path, **body):
        assert self.send("POST", path, **body).status_code == 200

    def lines(self, key="text"):
        return {each["id"]: each[key] for each in self.client.get(self.url).json["utterances"]}


def holding(library, word):
    return [path.name for path in library.root.rglob("*") if path.is_file() and word in path.read_bytes()]


def test_erasing_a_line_takes_the_words_that_were_typed_at_its_end(library):
    meeting = Meeting(library, (1, 5, "Ada", "The code is long. Next point."))
    meeting.post("/utterances/1/split", word=4)
    meeting.change(1, text="The code is long. It is quokka.")
    meeting.post("/erase", utterance=1)
    assert list(meeting.lines().values()) == ["Next point."]
    assert holding(library, b"quokka") == []


def test_erasing_half_of_a_corrected_line_takes_its_words_from_the_original_too(library):
    meeting = Meeting(library, (1, 5, "Ada", "It is quokka."))
    meeting.change(1, text="It is quokka. And now for the next point of the day, which is lunch.")
    meeting.post("/utterances/1/split", word=3)
    meeting.post("/erase", utterance=1)
    assert holding(library, b"quokka") == []


def test_splitting_a_cue_of_no_length_doubles_no_word_and_keeps_their_order(library):
    meeting = Meeting(library, (1, 1, "Ada", "Yes we agree"), (2, 3, "Omar", "Good"))
    meeting.post("/utterances/1/split", word=1)
    assert list(meeting.lines().values()) == ["Yes", "we agree", "Good"]


@pytest.mark.parametrize("change", [{"marked": True}, {"text": "No."}])
def test_an_edit_goes_to_the_chosen_one_of_two_identical_cues(library, change):
    meeting = Meeting(library, (1, 2, "Ada", "Yes."), (1, 2, "Ada", "Yes."))
    ((key, value),) = change.items()
    before = meeting.lines(key)
    meeting.change(2, **change)
    assert meeting.lines(key) == before | {2: value}


def test_after_an_erasure_each_id_means_the_same_line(library):
    cues = [
        (1, 2, "Ada", "Secret."),
        (1.5, 9, "Omar", "a b c d e f g h i j k l"),
        (1.95, 4, "Chie", "Right."),
    ]
    meeting = Meeting(library, *cues)
    meeting.post("/erase", utterance=1)
    assert meeting.lines("seat") == {2: 1, 3: 2}


def test_splitting_off_typed_words_takes_none_from_a_cue_that_overlaps(library):
    meeting = Meeting(library, (1, 3, "Ada", "Yes"), (1, 3, "Ada", "one two three four"))
    meeting.change(1, text="Oh well, yes, all of it")
    meeting.post("/utterances/1/split", word=1)
    assert sorted(meeting.lines().values()) == ["Oh", "one two three four", "well, yes, all of it"]


def test_words_that_were_typed_at_the_start_stay_first_when_they_are_split_off(library):
    meeting = Meeting(library, (1, 5, "Ada", "We launch. Next point."))
    meeting.post("/utterances/1/split", word=2)
    meeting.change(1, text="Oh well. We launch.")
    meeting.post("/utterances/1/split", word=2)
    assert list(meeting.lines().values()) == ["Oh well.", "We launch.", "Next point."]
