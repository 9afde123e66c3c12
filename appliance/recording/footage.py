"""A camera's take as FFmpeg's packets, for making its video and for analysing it before that exists."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction

import av

from appliance.recording.packets import Packet, on_clock

MILLISECOND = Fraction(1, 1000)


@contextmanager
def described(header: Packet) -> Iterator[av.VideoStream]:
    """The stream that a take's first packet describes."""
    with av.open(io.BytesIO(header.data)) as template:
        yield template.streams.video[0]


def video_packets(packets: Iterable[Packet]) -> Iterator[tuple[int, int, av.Packet]]:
    """When each is decoded and when it is shown, in milliseconds of the meeting's clock, and the packet."""
    decoded = None
    for shown_s, packet in on_clock(packets):
        reorder = round(packet.reorder_s * 1000)
        # Frames from before the meeting's start are kept at time 0, since later frames may depend on them.
        due = round(max(shown_s, 0) * 1000) - reorder
        decoded = due if decoded is None else max(due, decoded + 1)
        frame = av.Packet(packet.data)
        frame.time_base, frame.is_keyframe = MILLISECOND, packet.key
        frame.dts, frame.pts = decoded, decoded + reorder
        yield decoded, decoded + reorder, frame
