"""What every sensor delivers, and how it is put on the one clock."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import NamedTuple

from appliance.errors import RoomboxError

# The look-ahead: long enough to include one undelayed packet, and short enough to drift under a millisecond.
WINDOW_S = 3.0
# If a device's clock gains this much between two packets, it was reset.
JUMP_S = 1.0


class Packet(NamedTuple):
    """A piece of a stream, with its time on both the device's clock and the box's."""

    heard_s: float
    """When it arrived: on the monotonic clock while live, and on the meeting's clock once stored."""
    device_s: float
    """The time of its last sample by the device's own clock, or by a count of its samples."""
    length_s: float
    data: bytes
    key: bool = True
    """Whether it can be decoded without the packets before it."""
    reorder_s: float = 0.0
    """For video, how long before it is shown it must be decoded."""


Item = bytes | Packet | RoomboxError | None
"""What comes from a device: a stream's header, a packet, why the stream broke off, or nothing just now."""

Source = Callable[[], Generator[Item, None, None]]


def on_clock(packets: Iterable[Packet]) -> Iterator[tuple[float, Packet]]:
    """Each packet with the time at which it really ended.

    A packet can arrive late but never early, so the true distance between the two clocks is the smallest one
    seen in the next few seconds. That ignores jitter and follows drift. When samples are dropped, the
    distance grows for good, and it does so from exactly the first packet after the drop.
    """
    waiting: deque[tuple[float, Packet]] = deque()
    least_delayed: deque[Packet] = deque()  # The waiting packets that have less delay than every later one.
    # This time stands still during a stall and the burst after it, so the look-ahead reaches past both.
    flowed_s = 0.0

    def release() -> tuple[float, Packet]:
        (_, packet), best = waiting.popleft(), least_delayed[0]
        if best is packet:
            least_delayed.popleft()
        return packet.device_s + delay_s(best), packet

    for packet in packets:
        last = waiting[-1][1] if waiting else packet
        flowed_s += max(0, min(packet.heard_s - last.heard_s, packet.device_s - last.device_s))
        jumped = delay_s(last) - delay_s(packet) > JUMP_S + packet.length_s
        while waiting and (jumped or flowed_s - waiting[0][0] > WINDOW_S):
            yield release()
        while least_delayed and delay_s(least_delayed[-1]) >= delay_s(packet):
            least_delayed.pop()
        waiting.append((flowed_s, packet))
        least_delayed.append(packet)
    while waiting:
        yield release()


def delay_s(packet: Packet) -> float:
    return packet.heard_s - packet.device_s
