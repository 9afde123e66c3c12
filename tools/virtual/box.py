"""A `roombox run` process on a room of virtual sensors."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from appliance.capture import control
from appliance.config import load_config
from appliance.errors import RoomboxError
from appliance.store import meetings
from appliance.store.library import Library
from tools.processes import processes
from tools.servers import free_port, until
from tools.virtual.sound import alsa_environment


def seat(device: str, channel: int = 0, camera: str | None = None, imu: Path | str | None = None) -> str:
    """A seat's table for the room file."""
    lines = ["[[seats]]", f'microphone = {{ device = "{device}", channel = {channel} }}']
    lines += [f'{key} = "{value}"' for key, value in {"camera": camera, "imu": imu}.items() if value]
    return "\n".join(lines) + "\n"


class Box:
    """`folder` holds the sound cards, the room file and the log. `tables` is the room file without [web]."""

    def __init__(self, folder: Path, tables: str, data: Path | None = None) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.room_file, self.log = folder / "room.toml", folder / "log"
        self.room_file.write_text(f'{tables}\n[web]\nlisten = "127.0.0.1:{self.port}"\n')
        self.library = Library(data or folder / "data", load_config(self.room_file))
        self.environment = {**os.environ, **alsa_environment(folder)}
        self.process: subprocess.Popen[bytes]

    def argv(self, *arguments: str) -> list[str]:
        options = ["--config", str(self.room_file), "--data", str(self.library.root)]
        return [sys.executable, "-m", "appliance", *options, *arguments]

    def boot(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.argv("run"), env=self.environment, stderr=log, start_new_session=True
            )
        until(self._answers, "the service to start")

    def _answers(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"the service ended:\n{self.log.read_text()}")
        with suppress(RoomboxError):
            return bool(self.send("status"))
        return False

    def send(self, command: str, **arguments: Any) -> dict[str, Any]:
        return control.send(self.library.root, command, **arguments)

    def problems(self) -> dict[str, str]:
        return {each["name"]: each["problem"] for each in self.send("status")["sensors"] if each["problem"]}

    def status_of(self, meeting_id: str) -> str:
        return meetings.info(self.library.db, meeting_id).status

    def family(self) -> list[int]:
        """The ids of the service's processes that still run."""
        return [each.id for each in processes() if each.session == self.process.pid and not each.ended]

    def kill(self, how: int = signal.SIGKILL, *, children_too: bool = True) -> None:
        with suppress(ProcessLookupError):
            (os.killpg if children_too else os.kill)(self.process.pid, how)
        self.process.wait()

    def __enter__(self) -> "Box":
        self.boot()
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(60)
        self.kill()
