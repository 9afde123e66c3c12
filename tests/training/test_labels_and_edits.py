"""Imported labels stay with their speech when people are merged or a line is given to someone else."""

import pytest
from pympi import Eaf

from appliance.exports.elan import to_eaf
from appliance.jobs.editing import editing
from appliance.recording.transcripts import read_transcript
from appliance.training.elan import import_labels
from appliance.training.room_labels import read_labelled
from tests.samples import LINES, store_meeting


def merge(editor):
    editor.merge(1, 2)


def give(editor):
    editor.give(editor.line(3), 0)


def give_again(editor):
    editor.give(editor.line(3), 2)


def change(library, meeting_id, edit):
    if edit:
        with editing(library, meeting_id) as editor:
            edit(editor)


def export(library, meeting_id, path):
    path.write_text(to_eaf(library.load(meeting_id)), encoding="utf-8")
    return path


@pytest.mark.parametrize("drawn", [False, True])
@pytest.mark.parametrize(
    ("before", "after"), [(None, merge), (None, give), (merge, None), (merge, give), (give, give_again)]
)
def test_a_label_outlasts_edits_made_before_and_after_its_import(library, tmp_path, before, after, drawn):
    meeting_id = store_meeting(library)
    change(library, meeting_id, before)
    meeting = library.load(meeting_id)
    name, eaf = meeting.speaker(meeting.utterances[2]), Eaf(export(library, meeting_id, tmp_path / "a.eaf"))
    if drawn:
        eaf.add_tier(f"important@{name}")
        eaf.add_annotation(f"important@{name}", 7500, 11500, "yes")
    else:
        eaf.add_ref_annotation(f"mark@{name}", name, 8001, "yes")
    eaf.to_file(str(tmp_path / "labels.eaf"))
    import_labels(library, [tmp_path / "labels.eaf"], None, None, ())
    change(library, meeting_id, after)
    assert read_labelled(library)[0].verdicts.tolist() == [0, 0, 1, 0, 0]


def test_an_export_with_a_gap_in_its_seats_reads_back(library, tmp_path):
    meeting_id = store_meeting(library)
    change(library, meeting_id, merge)
    meeting = library.load(meeting_id)
    assert [person.seat for person in meeting.participants] == [0, 2]
    read = read_transcript([export(library, meeting_id, tmp_path / "a.eaf")])
    names = {person.seat: person.name for person in read.participants}
    assert [names[each.seat] for each in read.utterances] == list(map(meeting.speaker, meeting.utterances))
    assert [each.text for each in read.utterances] == [text for _, text, _ in LINES]
