"""What is known of the sensors between meetings, through ALSA's own reading of its configuration."""

import pytest

from appliance.capture import alsa
from appliance.capture.portaudio import find
from appliance.capture.recorder import Recorder
from appliance.errors import RoomboxError

DEFINITIONS = """
pcm.direct { type hw; card Seats }
pcm.converted { type plug; slave.pcm "hw:CARD=Seats" }
pcm.alias "converted"
pcm_slave.interface { pcm { type hw; card 7 } }
pcm.shared { type dsnoop; ipc_key 1; slave interface }
pcm.both_ways { type asym; capture.pcm "shared"; playback.pcm "hw:CARD=Speaker" }
pcm.joined { type multi; slaves.a.pcm "direct"; slaves.b.pcm "plughw:Seats,0" }
pcm.half { type multi; slaves.a.pcm "direct"; slaves.b.pcm "hw:CARD=Other" }
pcm.circle "circle"
"""
ON_THE_CARD = ["hw:CARD=Seats", "plughw:CARD=Seats,DEV=0", "direct", "alias", "both_ways", "joined"]


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Makes the kernel's entry for card 7, whose id is Seats."""
    monkeypatch.setattr(alsa, "CARDS", tmp_path)

    def plug_in():
        (tmp_path / "card7").mkdir()
        (tmp_path / "card7" / "id").write_text("Seats\n")

    return plug_in


def verdicts(recorder):
    return [each.problem or ("ok" if each.checked else "not checked") for each in recorder.status().sensors]


def test_an_alsa_name_is_followed_to_its_card(room, cards, plug_in):
    (cards / "asoundrc").write_text(DEFINITIONS)
    names = [*ON_THE_CARD, "half", "undefined", "circle", "sysdefault"]
    with Recorder(room([{"microphone": name} for name in names])) as recorder:
        assert verdicts(recorder) == ["not connected"] * 8 + ["not checked"] * 2
        plug_in()
        assert verdicts(recorder) == ["ok"] * 6 + ["not connected"] * 2 + ["not checked"] * 2


def test_a_sound_server_that_is_gone_is_reported_and_one_that_answers_proves_nothing(room, card):
    with Recorder(room()) as recorder:
        card.unplug()
        assert verdicts(recorder) == ["not connected"]
        card.plug_in()
        assert verdicts(recorder) == ["not checked"]


def test_sensors_that_only_opening_would_tell_about_are_not_checked(room, tmp_path):
    (tmp_path / "rfcomm0").touch()
    seats = [{"camera": "rtsp://127.0.0.1:1/", "imu": str(tmp_path / "rfcomm0")}]
    with Recorder(room(seats)) as recorder:
        assert verdicts(recorder) == ["not checked"] * 2


def test_a_card_that_is_ok_by_its_alsa_name_is_also_found_for_recording(plug_in):
    listed = [{"name": f"USB Audio: - (hw:{place})"} for place in ("1,0", "7,0", "7,1")]
    with pytest.raises(RoomboxError, match="not connected"):
        find(listed, "hw:CARD=Seats")
    plug_in()
    assert [find(listed, name) for name in ("hw:CARD=Seats", "plughw:CARD=Seats,DEV=1")] == listed[1:]
