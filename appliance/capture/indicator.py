"""Telling the people in the room whether they are recorded: a chime, and a command that can switch a lamp."""

import logging
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from appliance.config.capture import RecorderSettings
from appliance.errors import RoomboxError
from appliance.system.child import explain, in_child

log = logging.getLogger(__name__)

TIMEOUT_S = 10
CHIMES_HZ = {"recording": (660, 880), "paused": (660,), "idle": (880, 660)}


class StateIndicator:
    """Plays the chime and switches the lamp, each in order on its own thread. A failure is only logged."""

    def __init__(self, settings: RecorderSettings) -> None:
        self._settings = settings
        self._lamp = ThreadPoolExecutor(1, "lamp")
        self._speaker = ThreadPoolExecutor(1, "chime")

    def indicate(self, state: str) -> None:
        self.set_lamp(state)
        if self._settings.chime:
            self._speaker.submit(self._chime, state)

    def set_lamp(self, state: str) -> None:
        if self._settings.lamp_command:
            self._lamp.submit(self._run_lamp_command, state)

    def close(self) -> None:
        self._lamp.shutdown()
        self._speaker.shutdown()

    def _chime(self, state: str) -> None:
        try:
            play_chime(self._settings.speaker, state)
        except RoomboxError as error:
            log.warning(
                "The chime can't be played: %s. Set recorder.speaker, or recorder.chime = false", error
            )

    def _run_lamp_command(self, state: str) -> None:
        command = [*self._settings.lamp_command, state]
        try:
            subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, timeout=TIMEOUT_S, check=True
            )
        except (OSError, subprocess.SubprocessError) as error:
            # Its arguments may hold a token.
            cause = explain(error).replace(str(command), command[0])
            log.warning("recorder.lamp_command failed: %s", cause)


def play_chime(speaker: str | None, state: str) -> None:
    deadline = time.monotonic() + TIMEOUT_S
    with closing(
        in_child("appliance.capture.portaudio", "chime", speaker, CHIMES_HZ[state], quiet=True)
    ) as child:
        for _ in child:
            if time.monotonic() > deadline:
                raise RoomboxError("the speaker doesn't respond")
