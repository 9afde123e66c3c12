"""Damage to what is derived is repaired. Any other is named, with its remedy."""

import os

import pytest

from appliance.config import Config
from appliance.errors import InputError
from appliance.jobs import stages
from appliance.store import claims, deletions, meetings
from appliance.store.library import Library
from appliance.web.app import create_app
from appliance.web.site import Site
from tests.samples import store_meeting
from tests.web.scenes import store_with_media


def damage(library, table=None):
    """Overwrites a table's first page, or the header. Gives the library, opened anew."""
    query = "SELECT rootpage FROM sqlite_master WHERE name = ?"
    (page,) = library.db.execute(query, [table]).fetchone() if table else (1,)
    library.db.close()
    with (library.root / "roombox.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xa5" * 4096)
    return Library(library.root, Config())


def page_of(library):
    return create_app(Site(library, None, None, None)).test_client()


def refusal(done):
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("table", "command"),
    [(None, "list"), ("meetings", "list"), ("utterances", "export"), ("utterances", "delete")],
)
def test_a_corrupt_database_is_named_by_commands_and_the_page(table, command, library, roombox):
    meeting_id = store_meeting(library)
    library = damage(library, table)
    said = refusal(roombox(command, *[meeting_id] * (command != "list")))
    assert "database is damaged" in said and "roombox restore" in said
    assert (library.folder(meeting_id) / "recording.json").exists()
    for path in (f"/meetings/{meeting_id}", f"/api/meetings/{meeting_id}"):
        assert "database is damaged" in page_of(library).get(path).text


@pytest.mark.parametrize(
    "table", ["search_data", "search_idx", "search_docsize", "search_content", "search_config", "search_keys"]
)
@pytest.mark.parametrize("first", ["search", "delete", "add", "edit"])
def test_a_damaged_search_index_is_rebuilt(first, table, library):
    kept, other = store_meeting(library), store_meeting(library, [(0, "Good night.", 0.5)], title="Other")
    library = damage(library, table)
    page = page_of(library)
    if first == "delete":
        assert page.delete(f"/api/meetings/{other}").status_code == 204
    elif first == "add":
        store_meeting(library, [(0, "Good night.", 0.5)])
    elif first == "edit":
        assert page.patch(f"/api/meetings/{other}", json={"title": "Renamed"}).status_code == 200
    assert kept in page.get("/api/search?q=February").text
    deletions.delete(library, kept)  # A search alone doesn't read every table.
    assert library.db.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_reprocess_after_a_killed_import_names_the_remedy(library, roombox):
    with claims.claim_new(library, "Killed", "queued") as meeting_id:
        pass
    said = refusal(roombox("reprocess", meeting_id))
    assert "interrupted" in said and f"roombox delete {meeting_id}" in said


@pytest.mark.parametrize(
    ("name", "share"), [("recording.json", 0.5), ("seat-1.flac", 0), ("seat-1.flac", 0.5)]
)
def test_a_damaged_file_is_named_and_the_last_result_stays(name, share, library):
    before = library.load(store_with_media(library))
    path = library.folder(before.id) / name
    os.truncate(path, int(path.stat().st_size * share))
    with pytest.raises(InputError, match=f"{name}: is damaged; copy it back from a backup"):
        stages.process(library, before.id)
    after = library.load(before.id)
    assert (after.status, after.utterances) == ("ready", before.utterances)
    assert name in after.error


def test_the_page_names_a_damaged_manifest(library):
    meeting_id = store_meeting(library)
    (library.folder(meeting_id) / "recording.json").write_text("{")
    assert "recording.json: is damaged" in page_of(library).get(f"/meetings/{meeting_id}").text


def test_a_damaged_checkpoint_is_made_again(library):
    meeting_id = store_meeting(library)
    (library.folder(meeting_id) / "recognised.json").write_text('{"partici')
    stages.process(library, meeting_id)
    meeting = meetings.info(library.db, meeting_id)
    assert (meeting.status, meeting.error, meeting.revision) == ("ready", None, 2)
