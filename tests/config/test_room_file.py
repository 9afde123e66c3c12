"""The room file, as people type and save it."""

import pytest

from appliance.config import load_config
from appliance.errors import InputError

ROOM = '[room]\nid = "room-2"\nname = "Café 会議室"\n\n[[seats]]\nmicrophone = "seats" # The first.\n'


def load(tmp_path, content):
    (tmp_path / "room.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(tmp_path / "room.toml")


def cause(tmp_path, content):
    with pytest.raises(InputError, match=r"room\.toml") as refusal:
        load(tmp_path, content)
    return refusal.value.cause


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_it_reads_the_same_however_an_editor_saved_it(tmp_path, encoding, newline):
    config = load(tmp_path, ROOM.replace("\n", newline).encode(encoding))
    assert (config.room.name, config) == ("Café 会議室", load(tmp_path, ROOM))


def test_a_code_page_is_not_guessed(tmp_path):
    assert "save it as UTF-8" in cause(tmp_path, ROOM.replace("é", "e").encode("shift_jis"))


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("[[seat]]", "did you mean seats?"),
        ("[Room]", "did you mean room?"),
        ('[room]\nID = "a"', "did you mean room.id?"),
        ('id = "a"', "did you mean room.id or bridge.id?"),
        ('[[seats]]\nmic = "a"', "did you mean seats.microphone?"),
        ('[[seats]]\nmicrophone = { device = "a", chanel = 1 }', "did you mean seats.microphone.channel?"),
        ('[mqtt]\nuri = "a"', "did you mean mqtt.url?"),
        ("[storage]\nkeep-media-days = 3", "did you mean storage.keep_media_days?"),
        ("[speech]\nmin_words = 3", "did you mean summary.min_words?"),
        ("[web]\nport = 80", "the keys there are listen, "),
    ],
)
def test_an_unknown_key_gets_the_nearest_right_one(tmp_path, content, advice):
    assert advice in cause(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("[room]\nid = “secret”\n", "line 2, column 6); use straight quotes"),
        ('[room]\nid\xa0= "secret"', "no-break or full-width space"),
        ("[room]\nid = secret\n", "text needs quotes"),
        ('[calendar]\nurl = "C:\\Users\\secret.ics"', "single quotes"),
        ("[summary]\nword_share = 0,2", "decimal point"),
        ("[recorder]\nchime = False", "write true or false"),
        ('[room]\nid = "secret', "not valid TOML"),
        ('[room]\nid = "secret room"', "room.id: use up to 64 letters"),
        ("[room]\nid = 101", "room.id: must be text in quotes"),
        ('[seats]\nname = "secret"', "seats: must be a list"),
        ("[[room]]", "room: must be one table"),
        ("[mqtt]", "mqtt.url: is missing"),
        ('[web]\nlisten = "host:secret"', "must be a host and a port"),
        ('[bridge.email]\nurl = "smtp://a"\nsender = "secret <a@b.c>"', "bare mail address"),
        ("[[seats]]\n" * 13, "at most 12 seats, not 13"),
    ],
)
def test_a_slip_is_explained_without_quoting_the_value(tmp_path, content, advice):
    message = cause(tmp_path, content)
    assert advice in message
    assert "secret" not in message
