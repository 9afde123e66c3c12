"""Finding the sound card behind an ALSA name, and whether it is plugged in, without opening it."""

import ctypes
import re
import socket
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from appliance.errors import RoomboxError
from appliance.system.child import TICK_S, in_child

CARDS = Path("/sys/class/sound")
CONFIGURATION_TIMEOUT_S = 15
# Definitions that are nested deeper than this refer to each other in a circle.
MAX_DEPTH = 20
_CARD_NAME = re.compile(r'(?:(?:plug)?hw:(?:CARD=)?|\w+:CARD=)"?([\w-]+)"?(?:,(?:DEV=)?(\d+))?(?:,.*)?')

Tree = dict[str, Any]


def hardware(name: str) -> tuple[int | None, int] | None:
    """The card's and the device's number for a name such as hw:CARD=Seats. An absent card's is None."""
    match = _CARD_NAME.fullmatch(name)
    return (_card_number(match[1]), int(match[2] or 0)) if match else None


class AlsaNames:
    """The names that ALSA's configuration defines. It is read once, when it is first needed."""

    def connected(self, name: str) -> bool | None:
        """Whether the device is plugged in. None if only opening it would tell."""
        return self._connected(name, MAX_DEPTH)

    @cached_property
    def _configuration(self) -> Tree:
        # In a child, because ALSA's plug-ins run while it loads, and one can hang.
        items = in_child(__name__, read_configuration.__name__, quiet=True)
        with closing(items), suppress(RoomboxError):
            return next(filter(None, islice(items, round(CONFIGURATION_TIMEOUT_S / TICK_S))), {})
        return {}

    def _connected(self, pcm: str | Tree | None, depth: int) -> bool | None:
        if pcm is None or depth == 0:
            return None
        if isinstance(pcm, str):
            if found := hardware(pcm):
                return found[0] is not None
            defined = self._configuration.get("pcm")
            if not defined:
                return None
            if pcm.partition(":")[0].partition(".")[0] not in defined:
                return None if pcm.startswith("cards.") else False
            return self._connected(defined.get(pcm), depth - 1)
        if pcm.get("type") == "hw" and isinstance(card := pcm.get("card"), str):
            return None if card.startswith("$") else _card_number(card) is not None
        if pcm.get("type") == "pulse":
            # A sound server that answers may still have lost the microphone.
            return False if _is_down(pcm.get("server")) else None
        answers = {self._connected(each, depth - 1) for each in self._slaves(pcm)}
        return False if False in answers else True if answers == {True} else None

    def _slaves(self, pcm: Tree) -> Iterator[str | Tree | None]:
        """The devices that a plug-in such as plug, dsnoop, asym or multi takes its sound from."""
        for slave in filter(None, [pcm.get("slave"), pcm.get("capture"), *pcm.get("slaves", {}).values()]):
            table = self._configuration.get("pcm_slave", {}).get(slave) if isinstance(slave, str) else slave
            yield table and table.get("pcm")


def read_configuration() -> Iterator[Tree]:
    """ALSA's whole configuration, as its own library reads it. Numbers come as text."""
    alsa = ctypes.CDLL("libasound.so.2")
    for step in ("first", "next", "end", "entry"):
        function = getattr(alsa, f"snd_config_iterator_{step}")
        function.argtypes, function.restype = [ctypes.c_void_p], ctypes.c_void_p

    def value(node: ctypes.c_void_p) -> str | Tree:
        text = ctypes.c_char_p()
        if alsa.snd_config_get_ascii(node, ctypes.byref(text)) == 0:
            return (text.value or b"").decode(errors="replace")
        tree, position = {}, alsa.snd_config_iterator_first(node)
        while position != alsa.snd_config_iterator_end(node):
            entry = ctypes.c_void_p(alsa.snd_config_iterator_entry(position))
            alsa.snd_config_get_id(entry, ctypes.byref(text))
            tree[(text.value or b"").decode(errors="replace")] = value(entry)
            position = alsa.snd_config_iterator_next(position)
        return tree

    top = ctypes.c_void_p()
    if alsa.snd_config_update_ref(ctypes.byref(top)) >= 0 and isinstance(tree := value(top), dict):
        yield tree


def _card_number(card: str) -> int | None:
    """`card` is an id or a number."""
    for folder in CARDS.glob("card*"):
        number = folder.name.removeprefix("card")
        with suppress(OSError):  # It is being unplugged.
            if card in (number, (folder / "id").read_text().strip()):
                return int(number)
    return None


def _is_down(server: object) -> bool:
    """Whether this is the address of a sound server on this machine that nothing listens at."""
    if not (isinstance(server, str) and re.fullmatch(r"(unix:)?/\S+", server)):
        return False
    with socket.socket(socket.AF_UNIX) as link:
        link.setblocking(False)
        try:
            link.connect(server.removeprefix("unix:"))
        except OSError as error:
            return isinstance(error, ConnectionRefusedError | FileNotFoundError)
    return False
