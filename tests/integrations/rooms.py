"""A Room that stores meetings and records nothing."""

from dataclasses import replace

from appliance.errors import RoomboxError
from appliance.room import RoomStatus
from appliance.store import claims


class StandInRoom:
    def __init__(self, library):
        self.library = library
        self.now = RoomStatus(can_record=True)
        self.started = []

    def status(self):
        return self.now

    def start(self, title=None, *, private=False):
        if self.now.state != "idle":
            raise RoomboxError("already recording")
        with claims.claim_new(self.library, title, "recording", private=private) as meeting_id:
            self.now = replace(self.now, state="recording", meeting_id=meeting_id)
            self.started.append(meeting_id)
        return meeting_id

    def pause(self):
        self.now = replace(self.now, state="paused")

    def resume(self):
        self.now = replace(self.now, state="recording")

    def stop(self):
        self.now = replace(self.now, state="idle", meeting_id=None)
