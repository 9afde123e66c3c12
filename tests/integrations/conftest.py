import secrets

import pytest

from appliance.config import Config
from appliance.integrations import delivery
from appliance.store.library import Library
from tests.brokers import Broker
from tests.offices import running_office
from tools.servers.calendars import Radicale


@pytest.fixture
def broker(tmp_path, monkeypatch):
    monkeypatch.setattr(delivery, "BRIEF_TIMEOUT_S", 30)  # The machine may be busy.
    with Broker(tmp_path) as running:
        yield running


@pytest.fixture
def box(tmp_path):
    """Opens the `roombox` fixture's data folder with these tables as its room file."""
    return lambda **tables: Library(tmp_path / "data", Config.model_validate(tables))


@pytest.fixture(scope="session")
def radicale(tmp_path_factory):
    with Radicale(tmp_path_factory.mktemp("calendars")) as running:
        yield running


@pytest.fixture
def room_calendar(radicale):
    """The name of a new, empty calendar in `radicale`."""
    return radicale.create(secrets.token_hex(4))


@pytest.fixture
def office(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(delivery, "BRIEF_TIMEOUT_S", 30)
    with running_office(tmp_path, caplog) as running:
        yield running
