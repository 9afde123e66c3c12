"""Manifests of format 1 are converted when read, and newer ones are refused."""

import json

import pytest

from appliance.analysis.notices import recording_notices
from appliance.errors import InputError
from appliance.jobs import stages
from appliance.jobs.editing import editing
from appliance.recording.folder import MANIFEST, Gap, Recording
from appliance.store.layout import MEDIA, MEETING, own_paths, remove_own
from tests.recordings import with_microphones
from tests.samples import store_meeting
from tests.signals.talks import import_talk


def write_format_1(folder, seats, gaps=()):
    manifest = {"format": 1, "duration_s": 6, "seats": seats, "videos": [], "gaps": gaps}
    (folder / MANIFEST).write_text(json.dumps(manifest))


def entries(channels):
    names = ["Speaker"] if channels == 1 else [f"Seat {n + 1}" for n in range(channels)]
    return [{"name": name, "audio": f"seat-{n}.flac", "imu": None} for n, name in enumerate(names)]


@pytest.mark.parametrize(
    ("channels", "own", "owners"),
    [
        (3, [0, 1, 2], [0, 1, 2]),
        (3, [2, 0, 1], [0, 1, 2]),
        (3, [], [None] * 3),
        (2, [], [None] * 2),
        (1, [], [None]),
    ],
)
def test_an_import_of_format_1_reads_as_it_would_be_imported_now(tmp_path, channels, own, owners):
    folder = import_talk(tmp_path, channels, 3, own)
    new = Recording.load(folder)
    assert {*own_paths(folder, MEETING)} == {*folder.iterdir()}
    write_format_1(folder, entries(channels))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert Recording.load(folder) == new
    assert [channel.seat for channel in new.channels] == owners
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_speaker_beyond_the_channels_keeps_their_imu_until_the_media_expires(tmp_path):
    folder = import_talk(tmp_path, 2, 3)
    write_format_1(folder, [*entries(2), {"name": "Cy", "audio": None, "imu": "imu-2.csv"}])
    recording = Recording.load(folder)
    assert len(recording.channels) == 2
    assert [(each.name, each.imu) for each in recording.people] == [
        ("Ann", None),
        ("Bo", None),
        ("Cy", "imu-2.csv"),
    ]
    remove_own(folder, MEDIA)
    write_format_1(folder, [{"name": name} for name in ("Seat 1", "Seat 2", "Cy")])
    expired = Recording.load(folder)
    assert expired.people == recording.without_media().people and not expired.audio_files(folder)


def test_a_recording_of_format_1_has_its_microphones_and_their_gaps(tmp_path):
    gap = {"start_s": 1, "end_s": 3, "cause": "sends nothing", "sensor": "Seat 2 microphone"}
    write_format_1(tmp_path, entries(2), [gap])
    recording = Recording.load(tmp_path)
    assert list(recording.own_microphones()) == [0, 1]
    assert recording.gaps == [Gap(**gap, kind="microphone", channel=1, seat=1)]
    write_format_1(tmp_path, entries(1))
    assert not Recording.load(tmp_path).own_microphones()


def test_a_newer_manifest_is_refused_by_name_and_its_meeting_can_still_be_made_private(library):
    meeting_id = store_meeting(library)
    (library.folder(meeting_id) / MANIFEST).write_text('{"format": 3, "seats": "anything"}')
    with pytest.raises(InputError, match=r"recording\.json: was written by a newer Roombox \(format 3\)"):
        stages.process(library, meeting_id)
    with editing(library, meeting_id) as editor:
        editor.set_private(True)
    assert library.load(meeting_id).private


def dead_second_channel():
    gap = Gap(
        start_s=0,
        end_s=20,
        cause="sends nothing",
        sensor="Channel 2 microphone",
        kind="microphone",
        channel=1,
    )
    return with_microphones(["a.flac", "b.flac", "c.flac"], 20, gaps=[gap])


def test_a_notice_names_the_channel_that_is_nobodys():
    manifest = dead_second_channel().model_dump() | {"channels": [{"file": "a.flac"}, {"file": "b.flac"}]}
    (notice,) = recording_notices(Recording.model_validate(manifest))
    assert notice.startswith("Channel 2’s microphone recorded nothing")


def test_a_notice_follows_a_merge(library):
    meeting_id = store_meeting(library)
    dead_second_channel().save(library.folder(meeting_id))
    with editing(library, meeting_id) as editor:
        editor.rename(2, "Chie")
        editor.merge(1, 2)
    assert library.load(meeting_id).notices[0].startswith("Chie’s microphone recorded nothing")
