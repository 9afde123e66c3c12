"""Data folders as released versions wrote them. Each must open whole in every later version, so none is ever edited."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from appliance.jobs import importing
from appliance.meeting import SAMPLE_RATE
from appliance.recording.audio import read_audio
from appliance.recording.folder import MIX, TRANSCRIPT, Recording, load_transcript
from appliance.recording.imu import table_blocks
from appliance.signals.head_events import load_head_events
from appliance.store import bookings, interest, outbox, search
from appliance.web.app import create_app
from appliance.web.site import Site


def holds(new, old):
    """Whether `new` has all that `old` has; later versions may add keys."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize(
    "release", sorted(Path(__file__).with_name("fixtures").iterdir()), ids=lambda path: path.name
)
def test_a_released_data_folder_opens_whole(release, roombox, library):
    shutil.copytree(release / "data", roombox.data, dirs_exist_ok=True)
    heard, written = stored = json.loads((release / "meetings.json").read_bytes())
    assert holds([json.loads(roombox("export", each["id"]).stdout) for each in stored], stored)
    assert search.find(library.db, "cafe", limit=10)[0] == 2
    assert len(outbox.pending(library.db)) == 2
    assert bookings.attached(library.db, written["id"]).title == "Bicycle light"
    assert list(interest.ratings(library.db, written["id"]).values()) == [4]
    assert load_head_events(library.folder(heard["id"]))[0].nods
    assert library.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert library.db.execute("PRAGMA foreign_key_check").fetchall() == []
    with closing(sqlite3.connect(f"{(release / 'data/roombox.db').as_uri()}?immutable=1", uri=True)) as old:
        for (table,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            if not table.startswith("search_"):  # How the index is laid out may change.
                assert library.db[table].count >= old.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    folder = library.folder(heard["id"])
    recording = Recording.load(folder)
    sound = np.concatenate(list(read_audio([*recording.audio_files(folder), folder / MIX], 1)), axis=1)
    assert sound.shape == (3, round(recording.duration_s * SAMPLE_RATE)) and sound.any(axis=1).all()
    assert np.concatenate(list(table_blocks(folder / recording.people[0].imu))).shape[1:] == (7,)
    cues = load_transcript(library.folder(written["id"]) / TRANSCRIPT).utterances
    assert [cue.start_s for cue in cues] == [each["start_s"] for each in written["utterances"]]
    page = create_app(Site(library, None, None, importing.add_files)).test_client()
    assert [page.get(f"/meetings/{each['id']}").status_code for each in stored] == [200, 200]
    with page.get(f"/meetings/{heard['id']}/media/{MIX}") as media:
        assert media.data == (release / "data/recordings" / heard["id"] / MIX).read_bytes()

    for meeting in stored:
        again = roombox.json("reprocess", meeting["id"])
        assert again["participants"] == meeting["participants"]
        assert again["utterances"][0]["text"] == meeting["utterances"][0]["text"]
        assert again["utterances"][1]["marked"]
