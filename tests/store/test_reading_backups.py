"""Reading a backup changes nothing, and what is no backup is refused by name."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from appliance.config import Config
from appliance.errors import InputError
from appliance.store import access_log, backup, deletions, meetings
from appliance.store.library import Library
from tests.conftest import ROOT
from tests.samples import store_meeting
from tests.store.disks import contents, make_read_only, small_disk


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def todays_backup(folder, scratch):
    library = Library(scratch / "live", Config())
    meeting_id = store_meeting(library)
    backup.back_up(library, folder)
    return meeting_id


def older_backup(folder, _scratch):
    shutil.copytree(ROOT / "tests/fixtures/0.1.0/data", folder, dirs_exist_ok=True)
    logged = "INSERT INTO access_log (at, who, action) VALUES ('2027-01-02', 'command line', 'back up')"
    run_sql(folder / "roombox.db", f"{logged}; PRAGMA journal_mode = DELETE")
    return min(path.name for path in (folder / "recordings").iterdir())


def reads(roombox, meeting_id):
    assert meeting_id in [meeting["id"] for meeting in roombox.json("list")]
    exported = roombox("export", meeting_id)
    assert (exported.returncode, exported.stderr) == (0, "")
    assert meeting_id in exported.stdout
    assert roombox("bridge", "--status").stdout == "Everything is delivered.\n"


@pytest.mark.parametrize("make", [todays_backup, older_backup])
def test_a_backup_is_read_and_restored_and_stays_as_it_was(make, roombox, tmp_path):
    with small_disk(roombox.data):
        meeting_id = make(roombox.data, tmp_path)
        before = contents(roombox.data)
        reads(roombox, meeting_id)
        assert contents(roombox.data) == before
        make_read_only(roombox.data)
        reads(roombox, meeting_id)
        backup.restore(roombox.data, tmp_path / "new")
    restored = Library(tmp_path / "new", Config())
    deletions.delete(restored, meeting_id)
    assert meeting_id not in [meeting.id for meeting in meetings.newest_first(restored.db)]


def test_a_backup_can_be_copied_and_commands_that_write_refuse_it(roombox, tmp_path):
    meeting_id = older_backup(roombox.data, tmp_path)
    before = contents(roombox.data)
    roombox.room_file.write_text('[web]\nlisten = "127.0.0.1:0"')
    for command in (["delete", meeting_id], ["serve"]):
        assert "is a backup" in roombox(*command, timeout=120).stderr
    assert "Backed up 2" in roombox("backup", tmp_path / "again").stdout
    assert contents(roombox.data) == before


def test_an_export_from_a_data_folder_is_logged(library, roombox):
    meeting_id = store_meeting(library)
    library.db.close()
    roombox("export", meeting_id, "--format", "md")
    (entry,) = access_log.newest_first(Library(library.root, Config()).db, 5)
    assert (entry.action, entry.meeting_id) == ("export md", meeting_id)


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ("unfinished", "unfinished backup|not a finished backup"),
        ("unfinished, and given a database", "unfinished backup"),
        ("empty", "an empty"),
        ("foreign", "another program's database"),
    ],
)
def test_what_is_no_backup_is_refused_by_name_and_left_alone(fault, named, roombox, tmp_path):
    folder, database = roombox.data, roombox.data / "roombox.db"
    todays_backup(folder, tmp_path)
    if fault == "foreign":
        database.unlink()
        run_sql(database, "CREATE TABLE recipes (name)")
    elif fault == "empty":
        database.write_bytes(b"")
    else:
        database.rename(folder / "roombox.db.unfinished")
    if fault == "unfinished, and given a database":
        Library(tmp_path / "empty", Config()).db.close()
        shutil.copy(tmp_path / "empty/roombox.db", database)
    before, listed = contents(folder), roombox("list")
    assert listed.returncode == 1 and named.partition("|")[0] in listed.stderr
    with pytest.raises(InputError, match=named):
        backup.restore(folder, tmp_path / "new")
    assert contents(folder) == before
