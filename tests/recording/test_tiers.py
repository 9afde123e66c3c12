"""ELAN and TextGrid transcripts."""

import pytest
from pympi import Eaf, TextGrid

from appliance.errors import InputError
from appliance.exports.elan import to_eaf
from appliance.meeting import Meeting, Participant, Utterance
from appliance.recording.transcripts import read_transcript

ANN = [(0.5, 1.5, 'Say "はい".'), (4.0, 5.0, "Note: thanks.")]
BEN = [(2.0, 3.0, "Yes, fine.")]
BOTH = [("Ann", *ANN[0]), ("Ben", *BEN[0]), ("Ann", *ANN[1])]
WORDS = [(2.0, 2.4, "yes"), (2.4, 2.5, "sp"), (2.5, 3.0, "fine"), (3.3, 3.6, "then")]
ASIDE = [(0.0, 6.0, "a remark that is longer than all that anybody said in the meeting")]


def textgrid(path, tiers, mode="normal", codec="utf-8"):
    grid = TextGrid(xmax=6)
    for name, intervals in tiers.items():
        tier = grid.add_tier(name)
        for interval in intervals:
            tier.add_interval(*interval)
    grid.add_tier("bell", "TextTier").add_point(1, "ding")
    grid.to_file(path, codec, mode)
    return path


def elan(path, tiers, **attributes):
    """`attributes` gives some tiers a participant, a type or a parent."""
    eaf = Eaf()
    eaf.add_linguistic_type("own")
    for name, annotations in tiers.items():
        eaf.add_tier(name, **attributes.get(name, {}))
        for start_s, end_s, value in annotations:
            eaf.add_annotation(name, round(start_s * 1000), round(end_s * 1000), value)
    eaf.to_file(path)
    return path


def read(*paths):
    transcript = read_transcript(paths)
    names = [person.name for person in transcript.participants] or [None]
    return [(names[each.seat], each.start_s, each.end_s, each.text) for each in transcript.utterances]


@pytest.fixture(params=["talk.TextGrid", "talk.EAF"])
def write(request, tmp_path):
    return lambda tiers: (textgrid if "Grid" in request.param else elan)(tmp_path / request.param, tiers)


@pytest.mark.parametrize(
    "tiers",
    [
        {"Ben": BEN, "Ann": ANN, "Cy": []},
        {"Ann": ANN, "Ben": BEN, "Comments": ASIDE, "Ann_gesture": ASIDE, "gaze-Ben": ASIDE},
        {"Ann - utterances": ANN, "Ben - words": WORDS, "Ben - phones": ASIDE, "Ben - utterances": BEN},
        {"tx@Ann": ANN, "ft@Ann": ASIDE, "Ben (Transcription)": BEN},
        {"Ann": ANN, "Ben": BEN, "words": WORDS[:3]},
    ],
)
def test_each_speakers_utterances_are_read_and_nothing_else(write, tiers):
    assert read(write(tiers)) == BOTH


@pytest.mark.parametrize("name", ["Mark", "MB", "Anthony Head", "Event manager", "Speaker 2", "議長"])
def test_a_speaker_is_not_taken_for_an_annotation(write, name):
    assert [each[0] for each in read(write({"Ann": ANN, name: BEN}))] == ["Ann", name, "Ann"]


def test_words_alone_are_joined_up_to_each_pause(write):
    assert read(write({"phones": ASIDE, "words": WORDS})) == [
        (None, 2, 3, "yes fine"),
        (None, 3.3, 3.6, "then"),
    ]


def test_a_tier_that_names_nobody_is_not_lost(write):
    assert [each[0] for each in read(write({"Ann": ANN, "speech": BEN}))] == ["Ann", "Unknown speaker", "Ann"]


def test_transcribers_tags_are_not_words(write):
    assert read(write({"Ann": [(0, 1, "<UNIN/> Is <UNSURE>a < b</UNSURE>?")]}))[0][3] == "[unin] Is a < b?"


def test_a_file_without_speech_lists_its_tiers(write):
    with pytest.raises(InputError, match=r"no tier holds speech \(it has: .*phones, Ann"):
        read(write({"phones": ASIDE, "Ann": []}))


def test_a_file_cut_anywhere_is_refused(write):
    path = write({"Ann": ANN, "Ben": BEN})
    whole = path.read_bytes()
    for size in range(1, len(whole) - 10, 37):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match=r"not a complete|not UTF-8"):
            read(path)


@pytest.mark.parametrize("mode", ["normal", "short"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "utf-16-le"])
def test_a_textgrid_in_each_of_praats_forms(tmp_path, mode, encoding):
    path = textgrid(tmp_path / "talk.textgrid", {"Ann": ANN, "Ben": BEN, "": []}, mode)
    path.write_text("\ufeff" + path.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert read(path) == BOTH


def test_a_binary_textgrid(tmp_path):
    assert read(textgrid(tmp_path / "talk.TextGrid", {"Ben": BEN}, "binary")) == [("Ben", *BEN[0])]


@pytest.mark.parametrize("mode", ["normal", "short"])
@pytest.mark.parametrize("start", ["2e-05", "-0.2"])
def test_a_time_about_zero_is_zero(tmp_path, mode, start):
    path = textgrid(tmp_path / "talk.TextGrid", {"Ben": BEN}, mode)
    path.write_text(path.read_text().replace("2.000000", start))
    assert read(path) == [("Ben", 0, 3, "Yes, fine.")]


def test_elans_participants_name_the_seats(tmp_path):
    path = elan(
        tmp_path / "talk.eaf",
        {"A": ANN, "chunks": ASIDE, "Ben": BEN, "phases": ASIDE},
        A={"part": "Ann"},
        chunks={"part": "Ann", "parent": "A", "ling": "own"},
        phases={"ling": "own"},
    )
    assert read(path) == BOTH


def test_text_that_hangs_on_numbered_segments(tmp_path):
    eaf = Eaf(elan(tmp_path / "talk.eaf", {"ref@Ben": [(2, 3, "talk.001")]}))
    eaf.add_linguistic_type("text", "Symbolic_Association", timealignable=False)
    for name, value in (("tx@Ben", "Yes, fine."), ("ft@Ben", "Ja, in Ordnung.")):
        eaf.add_tier(name, "text", parent="ref@Ben")
        eaf.add_ref_annotation(name, "ref@Ben", 2500, value)
    eaf.to_file(tmp_path / "talk.eaf")
    assert read(tmp_path / "talk.eaf") == [("Ben", *BEN[0])]


def test_speech_without_a_time_is_refused(tmp_path):
    path = elan(tmp_path / "talk.eaf", {"Ben": BEN})
    path.write_text(path.read_text().replace('TIME_VALUE="3000"', ""))
    with pytest.raises(InputError, match="on tier 'Ben' is not aligned"):
        read(path)


def test_an_exported_meeting_is_read_back(tmp_path):
    names = ["Note", "ann@example.org", "Speaker"]
    said = [(0, 0, 2, "One"), (0, 1, 3, "over <b>"), (1, 4, 6, "Two"), (1, 5, 7, "sp"), (2, 8, 9, "三")]
    meeting = Meeting(
        id="m",
        title="M",
        status="ready",
        started_at="2027-01-04T09:30:00+01:00",
        participants=[Participant(*each) for each in enumerate(names)],
        utterances=[
            Utterance(id=number, seat=seat, start_s=start_s, end_s=end_s, text=text, marked=True)
            for number, (seat, start_s, end_s, text) in enumerate(said, 1)
        ],
    )
    (tmp_path / "m.eaf").write_text(to_eaf(meeting), encoding="utf-8")
    assert read(tmp_path / "m.eaf") == [(names[seat], *rest) for seat, *rest in said]


def test_a_file_for_each_speaker_makes_one_transcript(tmp_path):
    assert (
        read(textgrid(tmp_path / "b.TextGrid", {"Ben": BEN}), elan(tmp_path / "a.eaf", {"Ann": ANN})) == BOTH
    )


@pytest.mark.parametrize("second", ["Ann", "text"])
def test_two_files_that_may_hold_the_same_speech_are_refused(tmp_path, second):
    with pytest.raises(InputError, match=r"b\.eaf: a meeting has one transcript \(a\.eaf\)"):
        read(elan(tmp_path / "a.eaf", {"Ann": ANN}), elan(tmp_path / "b.eaf", {second: ANN}))
