"""How commands reach the recorder's process: a line of JSON each way, on a socket in the data folder."""

import json
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from appliance.errors import RoomboxError
from appliance.room import Room
from appliance.system.locks import opened

SOCKET = "control.sock"
TIMEOUT_S = 60


@contextmanager
def accepting_commands(root: Path, room: Room) -> Iterator[None]:
    """Serve commands while holding `sole_recorder`. The data folder's permissions decide who may connect."""

    class Handler(socketserver.StreamRequestHandler):
        timeout = TIMEOUT_S

        def handle(self) -> None:
            request = json.loads(self.rfile.readline())
            try:
                command = request.pop("command")
                if command in ("start", "pause", "resume", "stop"):
                    getattr(room, command)(**request)
                answer = asdict(room.status())
            except RoomboxError as error:
                answer = {"error": str(error)}
            self.wfile.write(json.dumps(answer).encode() + b"\n")

    (root / SOCKET).unlink(missing_ok=True)
    with opened(root) as descriptor:
        server = socketserver.ThreadingUnixStreamServer(_address(descriptor), Handler)
    server.daemon_threads = True
    with server:
        threading.Thread(target=server.serve_forever, args=[0.2], name="control", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
            (root / SOCKET).unlink(missing_ok=True)


def send(root: Path, command: str, **arguments: Any) -> dict[str, Any]:
    """Returns the room's status after the command."""
    try:
        with socket.socket(socket.AF_UNIX) as link, opened(root) as descriptor:
            link.settimeout(TIMEOUT_S)
            link.connect(_address(descriptor))
            link.sendall(json.dumps({"command": command, **arguments}).encode() + b"\n")
            with link.makefile("rb") as replies:
                answer = json.loads(replies.readline() or '{"error": "the service ended without an answer"}')
    except (FileNotFoundError, ConnectionRefusedError):
        raise RoomboxError(f"`roombox run` is not running on {root}") from None
    if "error" in answer:
        raise RoomboxError(answer["error"])
    return answer


def _address(folder_descriptor: int) -> str:
    """A short path to the socket, because a socket's path may have only 107 bytes."""
    return f"/proc/self/fd/{folder_descriptor}/{SOCKET}"
