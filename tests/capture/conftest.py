import subprocess

import pytest

from appliance.config import Config
from appliance.store.library import Library
from tools.virtual.sound import SoundCard, alsa_environment, pulses


@pytest.fixture
def cards(tmp_path, monkeypatch):
    """The folder in which this process and its children find virtual sound cards."""
    for name, value in alsa_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    return tmp_path


@pytest.fixture
def card(cards):
    """Two microphones that hear the pulses, as the device "seats"."""
    with SoundCard(cards, "seats", pulses(2, 48_000)) as card:
        yield card


@pytest.fixture
def room(tmp_path):
    """Makes a library from the room file's tables. By default there is one seat, and no chime or floor."""

    def make(seats=({"microphone": "seats"},), recorder=(), storage=(), **tables):
        tables["recorder"] = {"chime": False, **dict(recorder)}
        tables["storage"] = {"min_free_mb": 0, **dict(storage)}
        return Library(tmp_path / "data", Config.model_validate({"seats": seats, **tables}))

    return make


@pytest.fixture
def certificate(tmp_path):
    """A self-signed certificate for 127.0.0.1, and its key."""
    files = tmp_path / "broker.pem", tmp_path / "broker.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names, "-out", files[0], "-keyout", files[1]], check=True)
    return files
