"""Roombox deletes what it made, all of it, and nothing else."""

from pathlib import Path

import pytest

from appliance.capture.compact import compact
from appliance.capture.finish import finish_recording
from appliance.config import Config
from appliance.errors import InputError
from appliance.store import backup, deletions, meetings, retention
from appliance.store.library import Library
from appliance.store.wipe import wipe_data
from appliance.web.routes import uploads
from tests.capture.simulated import interrupted_meeting, noise
from tests.samples import store_meeting
from tests.store.disks import contents
from tests.web.scenes import store_with_media

USERS = [
    "roombox.db.old",
    "roombox.db-2026",
    "recordings/interview.flac",
    "recordings/holiday/mix.flac",
    "models/mine.onnx",
    "models/importance/1/notes.txt",
    "web/index.html",
    "web/upload-notes.txt",
    "web/upload-archives/photo.jpg",
]
ROOMBOXS = [
    "roombox.db.before-upgrade",
    "models/interest.json",
    "models/importance/1/card.json",
    "models/importance/1/V.int8.onnx",
    "web/certificate.pem",
    "web/upload-ab3_x9zq/tmpk2j4h5g6/talk.wav",
]


def write(root, names, text="mine"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return {Path(name): text.encode() for name in names}


@pytest.mark.parametrize("database", ["whole", "corrupt", "missing"])
def test_wipe_leaves_exactly_the_users_files(database, library):
    uploaded = store_with_media(library, videos=1)
    interrupted_meeting(library, noise(1), camera=True)
    unlisted = interrupted_meeting(library, noise(1), camera=True)
    finish_recording(library.folder(unlisted))
    compact(library.folder(unlisted))
    meetings.remove(library.db, unlisted)
    library.db.close()
    write(library.root, ROOMBOXS)
    theirs = write(library.root, [*USERS, f"recordings/{uploaded}/agenda.pdf"])
    if database == "corrupt":
        (library.root / "roombox.db").write_bytes(b"garbage" * 1000)
    elif database == "missing":
        (library.root / "roombox.db").unlink()
    wipe_data(library.root)
    assert contents(library.root) == theirs
    assert not library.folder(unlisted).exists()


def test_restore_keeps_the_users_files_whether_it_fails_or_not(library, tmp_path):
    store_with_media(library)
    last = store_with_media(library)
    write(library.root, ["models/mine.onnx"], "an older one")
    copy, new = tmp_path / "copy", tmp_path / "new"
    backup.back_up(library, copy)
    theirs = write(new, USERS)

    def interrupt(_, done):
        if done:
            theirs.update(write(new, ["saved meanwhile.txt"]))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        backup.restore(copy, new, interrupt)
    assert contents(new) == theirs
    backup.restore(copy, new)
    assert contents(new).items() >= theirs.items()
    assert contents(new / "recordings" / last) == contents(library.folder(last))


def test_a_failed_backup_keeps_what_was_saved_there_meanwhile(library, tmp_path):
    store_meeting(library)

    def interrupt(*_):
        write(tmp_path / "copy", ["notes.txt"])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        backup.back_up(library, tmp_path / "copy", interrupt)
    assert [path.name for path in (tmp_path / "copy").iterdir()] == ["notes.txt"]


def test_sweeps_and_deletion_keep_the_users_files(tmp_path):
    library = Library(tmp_path / "data", Config.model_validate({"storage": {"keep_media_days": 1}}))
    meeting_id = store_with_media(library)
    meetings.update(library.db, meeting_id, received_at="2025-06-01T10:00:00+00:00")
    write(library.root, ROOMBOXS)
    theirs = write(library.root, [*USERS, f"recordings/{meeting_id}/agenda.pdf"])
    retention.expire(library)
    uploads.remove_leftovers(library.root / "web")
    assert not list(library.folder(meeting_id).glob("*.flac"))
    assert not (library.root / "web/upload-ab3_x9zq").exists()
    deletions.delete(library, meeting_id)
    assert contents(library.root).items() >= theirs.items()
    assert [path.name for path in library.folder(meeting_id).iterdir()] == ["agenda.pdf"]


def test_another_programs_database_is_not_wiped(library):
    library.db.executescript("DROP TABLE _sqlite_migrations")
    library.db.close()
    with pytest.raises(InputError, match="another program's"):
        wipe_data(library.root)
    assert (library.root / "roombox.db").exists()
