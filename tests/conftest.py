import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from appliance.config import Config
from appliance.store.library import Library

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared_data():
    """The corpora and real recordings, which are not part of the repository."""
    folder = Path(os.environ.get("ROOMBOX_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"needs the test data in {folder} (or ROOMBOX_TEST_DATA)")
    return folder


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "data", Config())


class Command:
    """Runs `roombox` as a user would, on the data folder of the `library` fixture."""

    def __init__(self, folder):
        self.data = folder / "data"
        self.room_file = folder / "room.toml"
        self.room_file.touch()

    def argv(self, *arguments):
        options = ["--data", self.data, "--config", self.room_file]
        return [sys.executable, "-m", "appliance", *map(str, [*options, *arguments])]

    def __call__(self, *arguments, **options):
        return subprocess.run(self.argv(*arguments), capture_output=True, text=True, check=False, **options)

    def json(self, *arguments):
        done = self(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


@pytest.fixture
def roombox(tmp_path):
    return Command(tmp_path)
