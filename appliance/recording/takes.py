"""Takes: append-only files of packets. A sensor starts a new one whenever it rejoins.

A take is a row of records, each a CRC-32, the fields of `_FIELDS`, and the data. The first record holds the
stream's header. A crash leaves at worst a torn last record, which fails its check and ends the take.
"""

import math
import os
import re
import struct
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from appliance.meeting import Span
from appliance.recording.packets import Packet
from appliance.system.files import sync

SYNC_S = 0.5
_CRC = struct.Struct("<I")
_FIELDS = struct.Struct("<ddf?fI")  # heard_s, device_s, length_s, key, reorder_s, the data's size
_HEAD_SIZE = _CRC.size + _FIELDS.size
# Where a record's fields may end: with the key flag, the reordering, and a size from 1 byte to 16 MB.
_LAST_FIELDS = re.compile(rb"(?=[\0\1].{4}(?!\0{3}).{3}\0)", re.DOTALL)
_BEFORE_KEY = _CRC.size + struct.calcsize("<ddf")
# How much of a take's end is searched for its last packet: first a little, then more.
_TAIL_BYTES = (1 << 18, 1 << 24)


def take_paths(raw: Path, key: str) -> list[Path]:
    return sorted(raw.glob(f"{key}.*.take"))


def take_path(raw: Path, key: str, number: int) -> Path:
    return raw / f"{key}.{number:05}.take"


class TakeWriter:
    """Hands each packet to the kernel at once, and has a thread of its own wait for the disk."""

    def __init__(self, path: Path, header: bytes) -> None:
        self.size = 0
        self._path = path
        self._file = path.open("xb", buffering=0)
        self._failure: OSError | None = None
        self._closing = threading.Event()
        self._syncer = threading.Thread(target=self._keep_synced, name=f"sync {path.name}", daemon=True)
        self._syncer.start()
        self._header: Packet | None = Packet(0, 0, 0, header)

    def write(self, packet: Packet) -> None:
        if self._failure:
            raise self._failure
        rest = memoryview(_record(self._header) + _record(packet) if self._header else _record(packet))
        self._header = None
        self.size += len(rest)
        while rest:
            rest = rest[self._file.write(rest) :]

    def close(self) -> None:
        self._closing.set()
        self._syncer.join()
        self._file.close()

    def _keep_synced(self) -> None:
        try:
            sync(self._path.parent)
            while not self._closing.wait(SYNC_S):
                os.fdatasync(self._file.fileno())
            os.fdatasync(self._file.fileno())
        except OSError as error:
            self._failure = error


def _record(packet: Packet) -> bytes:
    fields = _FIELDS.pack(
        packet.heard_s, packet.device_s, packet.length_s, packet.key, packet.reorder_s, len(packet.data)
    )
    return _CRC.pack(zlib.crc32(packet.data, zlib.crc32(fields))) + fields + packet.data


def read_take(
    path: Path, growing: Callable[[], bool] = lambda: False, from_s: float = -math.inf
) -> Iterator[Packet]:
    """The header as a packet, then the packets from the last key packet that was heard by `from_s`.

    While `growing` says so, it waits at the end for more.
    """
    with path.open("rb") as file:
        position = size = 0
        final_try = False
        while True:
            head = file.read(_HEAD_SIZE)
            if len(head) == _HEAD_SIZE:
                heard_s, device_s, length_s, key, reorder_s, count = _FIELDS.unpack_from(head, _CRC.size)
                end = position + len(head) + count
                if end > size:
                    size = os.fstat(file.fileno()).st_size
                data = file.read(count) if end <= size else b""
                if _is_intact(head, data):
                    position = end if position else file.seek(_last_key(file, end, from_s))
                    yield Packet(heard_s, device_s, length_s, data, key, reorder_s)
                    continue
            if final_try:
                return
            final_try = not growing()
            if not final_try:
                time.sleep(SYNC_S)
            file.seek(position)


def take_span(path: Path) -> Span | None:
    """When a take's first and last packets arrived. It reads only the two ends, however long the take is."""
    for first in islice(read_take(path), 1, 2):
        size = path.stat().st_size
        with path.open("rb") as file:
            for length in _TAIL_BYTES:
                tail = os.pread(file.fileno(), length, max(size - length, 0))
                if times := list(_arrival_times(tail)):
                    return Span(first.heard_s, max(first.heard_s, times[-1]))
        return Span(first.heard_s, first.heard_s)
    return None


def _arrival_times(part: bytes) -> Iterator[float]:
    """The `heard_s` of each intact record in a part of a take, which may start and end anywhere."""
    for match in _LAST_FIELDS.finditer(part, _BEFORE_KEY):
        end = match.start() - _BEFORE_KEY + _HEAD_SIZE
        head = part[end - _HEAD_SIZE : end]
        heard_s, *_, count = _FIELDS.unpack_from(head, _CRC.size)
        if end + count <= len(part) and _is_intact(head, part[end : end + count]):
            yield heard_s


def _is_intact(head: bytes, data: bytes) -> bool:
    return _CRC.unpack_from(head)[0] == zlib.crc32(data, zlib.crc32(head[_CRC.size :]))


def _last_key(file: BinaryIO, position: int, by_s: float) -> int:
    """Where the last key packet heard by then starts, or else `position`. No packet's data is read."""
    found = position
    while len(head := os.pread(file.fileno(), _FIELDS.size, position + _CRC.size)) == _FIELDS.size:
        heard_s, _, _, key, _, count = _FIELDS.unpack(head)
        if heard_s > by_s:
            break
        found = position if key else found
        position += _HEAD_SIZE + count
    return found
