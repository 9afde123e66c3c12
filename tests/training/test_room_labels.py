"""Labels from the page and from ELAN: reading, merging, and what is said when there are too few."""

import re
from dataclasses import replace

import numpy as np
import pytest
from pympi import Eaf
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from appliance.errors import InputError, RoomboxError
from appliance.exports.elan import to_eaf
from appliance.jobs.editing import editing
from appliance.store import deletions, labels
from appliance.training.room_labels import Labelled, TooFewLabelsError, divide, read_labelled
from tests.room_meetings import mark, roombox_train
from tests.samples import store_meeting
from tools.results import store_scored

NAN = np.nan


def exported(library, meeting_id, path, values):
    """The meeting's export, after someone has filled in its mark tiers: a value for some utterance ids."""
    path.parent.mkdir(exist_ok=True)
    meeting = library.load(meeting_id)
    path.write_text(to_eaf(meeting), encoding="utf-8")
    eaf = Eaf(path)
    for each in meeting.utterances:
        if each.id in values:
            name = meeting.speaker(each)
            eaf.add_ref_annotation(f"mark@{name}", name, round(1000 * each.start_s) + 1, values[each.id])
    path.unlink()
    eaf.to_file(str(path))
    return path


def drawn(path, tiers):
    """A file made from nothing: for each (tier, annotator), spans in seconds with their values."""
    eaf = Eaf()
    for (name, annotator), spans in tiers.items():
        eaf.add_tier(name, ann=annotator)
        for start_s, end_s, value in spans:
            eaf.add_annotation(name, round(1000 * start_s), round(1000 * end_s), value)
    eaf.to_file(str(path))
    return path


def imported(library, *arguments):
    return roombox_train(library, "--labels-only", *arguments)


def verdicts(library):
    (meeting,) = read_labelled(library)
    return meeting.verdicts


def test_three_peoples_files_are_merged_by_majority_and_their_kappa_is_shown(library, tmp_path):
    meeting_id = store_meeting(library)
    chosen = {
        "aiko": {2: "important", 3: " Important ", 5: "X", 1: "not important"},
        "ben": {2: "１", 5: "yes", 4: ""},
        "chie": {1: "重要", 3: "○"},
    }
    result = imported(
        library, *(exported(library, meeting_id, tmp_path / f"{n}.eaf", v) for n, v in chosen.items())
    )
    assert verdicts(library).tolist() == [0, 1, 1, 0, 1]
    votes = {"aiko": [0, 1, 1, 0, 1], "ben": [0, 1, 0, 0, 1], "chie": [1, 0, 1, 0, 0]}
    assert len(result["agreement"]) == 3
    for pair in result["agreement"]:
        assert pair["kappa"] == pytest.approx(cohen_kappa_score(*map(votes.get, pair["labellers"])))
    assert "aiko and ben: kappa 0.62 on 5 utterances\n" in result["said"]
    assert "ben and chie: kappa -0.67 on 5 utterances (low)" in result["said"]

    imported(library, "--forget", "chie")
    np.testing.assert_array_equal(verdicts(library), [0, 1, NAN, 0, 1])
    mark(library, meeting_id, [None, None, True])
    assert verdicts(library).tolist() == [0, 1, 1, 0, 1]
    with pytest.raises(RoomboxError, match="no labels were imported under the name 'chie'"):
        imported(library, "--forget", "chie")


def test_a_second_import_replaces_the_first_and_deletion_removes_both(library, tmp_path):
    meeting_id, path = store_meeting(library), tmp_path / "aiko.eaf"
    imported(library, exported(library, meeting_id, path, {1: "important"}))
    assert "replaces" in imported(library, exported(library, meeting_id, path, {4: "important"}))["said"]
    assert verdicts(library).tolist() == [0, 0, 0, 1, 0]
    deletions.delete(library, meeting_id)
    assert [library.db[table].count for table in ("labels", "labellers")] == [0, 0]


def test_labels_outlast_new_names_and_a_run_that_cuts_elsewhere(library, tmp_path):
    meeting_id = store_meeting(library)
    path = exported(library, meeting_id, tmp_path / "aiko.eaf", {3: "important"})
    with editing(library, meeting_id) as editor:
        editor.rename(1, "Seat 3")
        editor.rename(2, "Seat 2")
    imported(library, path)
    meeting = library.load(meeting_id)
    third = meeting.utterances[2]
    cut = [
        replace(third, end_s=9),
        replace(third, seat=2, start_s=8.5),
        replace(third, start_s=9.4, end_s=11.2),
    ]
    store_scored(library, meeting_id, [meeting.utterances[0], *cut], 3)
    assert verdicts(library).tolist() == [0, 1, 0, 1]


def test_spans_drawn_on_tiers_of_ones_own(library, tmp_path):
    meeting_id = store_meeting(library)
    tiers = {
        ("Important", "Aiko"): [(3.6, 12.5, "")],
        ("picks@Seat 1", "Ben"): [(0, 3, ""), (5, 5.5, "yes"), (8, 19, "yes")],
        ("notes", None): [(0, 1, "coffee arrives")],
    }
    path = drawn(tmp_path / "a.eaf", tiers)
    imported(library, path, "--meeting", meeting_id)
    imported(library, path, "--meeting", meeting_id, "--tier", "picks")
    (meeting,) = read_labelled(library)
    assert {name: each.tolist() for name, each in meeting.votes.items()} == {
        "Aiko": [0, 1, 1, 0, 0],
        "Ben": [0, 1, 0, 0, 1],
    }


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda text: text[: len(text) // 2], "not a complete ELAN"),
        (lambda text: "", "not a complete ELAN"),
        (lambda text: "<html></html>", "not a complete ELAN"),
        (lambda text: text.replace(">important<", ">maybe<"), "'mark@Seat 1' at 0:04 says 'maybe'"),
        (lambda text: text.replace(">important<", ">no<"), "nothing in it is labelled important"),
        (lambda text: text.replace("mark@", "other@"), "--tier .it has: Seat 1, importance@Seat 1"),
        (lambda text: text.replace("roombox.meeting", "other"), "give the id with --meeting"),
        (lambda text: re.sub(r'(roombox.meeting">)\d', r"\1x", text), "there is no meeting"),
        (lambda text: text.replace('TIME_VALUE="7000"', 'TIME_VALUE="700000"'), "after the end"),
        (lambda text: text.replace('TIME_VALUE="7000"', ""), "not aligned to a time"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_nothing_is_imported(library, tmp_path, harm, cause):
    meeting_id = store_meeting(library)
    good, bad = (
        exported(library, meeting_id, tmp_path / name, {2: "important"}) for name in ("a.eaf", "b.eaf")
    )
    bad.write_text(harm(bad.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(InputError, match=f"b.eaf: .*{cause}"):
        imported(library, good, bad)
    assert labels.of_meeting(library.db, meeting_id) == {}


def test_two_peoples_files_of_one_name_are_not_taken_for_one_persons(library, tmp_path):
    meeting_id = store_meeting(library)
    paths = [exported(library, meeting_id, tmp_path / name / "m.eaf", {2: "x"}) for name in ("aiko", "ben")]
    with pytest.raises(InputError, match="--labeller"):
        imported(library, *paths)


def test_a_file_that_elan_itself_saved(library, shared_data):
    path = shared_data / "captions/elan_dialogue_ja_en.eaf"
    with pytest.raises(InputError, match=r"--tier \(it has: \w"):
        imported(library, path, "--meeting", store_meeting(library))


def test_corrections_alone_dont_make_the_opposite_model_look_best(library):
    lines = [(n % 2, f"word{n} more{n} last{n}", 1 - n / 400) for n in range(400)]
    meeting_id = store_meeting(library, lines)
    mark(library, meeting_id, [False] * 5 + [None] * 300 + [True] * 10)
    (meeting,) = read_labelled(library)
    known = np.isfinite(meeting.verdicts)
    assert meeting.counts.tolist() == [10 + 15, 5 + 15]
    assert roc_auc_score(meeting.verdicts[known], np.array([line[2] for line in lines])[known]) > 0.5


def test_with_too_few_labels_the_command_says_how_many_it_needs(library, roombox):
    mark(library, store_meeting(library), [False, True, True, False, True])
    done = roombox("train")
    assert done.returncode == 1
    assert "Labels: 3 important and 2 not, in 1 meeting" in done.stdout
    assert (
        "needs 57 more labelled important, and 58 more labelled not important, and labels in 2 more meetings"
        in done.stderr
    )
    assert "Traceback" not in done.stderr


def test_the_newest_meetings_that_the_current_model_never_saw_are_held_out():
    def names(sizes, seen=""):
        found = [
            Labelled(name, [], {}, np.tile([0.0, 1.0], size))
            for name, size in zip("abcd", sizes, strict=False)
        ]
        return ["".join(meeting.id for meeting in part) for part in divide(found, list(seen))]

    assert names([30, 30, 30, 30]) == ["bcd", "a"]
    assert names([30, 30, 30, 30], seen="ab") == ["abd", "c"]
    assert names([5, 30, 30, 30]) == ["cd", "ab"]
    assert names([200, 10, 10]) == ["a", "bc"]
    with pytest.raises(TooFewLabelsError, match=r"10 more labelled important.* in a further meeting"):
        names([5, 30, 30, 30], seen="bcd")
