"""What `roombox status` says of sensors."""

from dataclasses import replace

from appliance.capture.control import accepting_commands
from appliance.room import SensorHealth
from tests.integrations.rooms import StandInRoom


def test_a_sensor_that_was_not_checked_is_not_called_ok(library, roombox):
    room = StandInRoom(library)
    room.start()
    working = SensorHealth(name="Table", kind="microphone", seat=0)
    room.now = replace(room.now, sensors=[working, replace(working, name="Wall", checked=False)])
    with accepting_commands(library.root, room):
        assert roombox("status").stdout.splitlines()[1:] == ["  Table: ok", "  Wall: not checked"]
