"""A person's close-up as frames on the meeting's clock: from its videos, or from takes until those are made."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import av

from appliance.recording.folder import Recording
from appliance.recording.footage import described, video_packets
from appliance.recording.media import open_media, picture_streams
from appliance.recording.takes import read_take
from appliance.signals.cameras import close_up_takes

Frames = Iterator[tuple[float, av.VideoFrame]]
# A video is not decoded if no more than this much of it is left to analyse.
_ENDING_S = 0.5


def stored_frames(folder: Path, recording: Recording, seat: int, after_s: float) -> Frames:
    """The frames of a finished recording, from the last key frame before `after_s`."""
    sources = [
        (video.start_s, _video_frames(folder / video.file, video.start_s, after_s, recording.duration_s))
        for video in recording.videos
        if video.seat == seat
    ]
    sources += [
        (first.heard_s, take_frames(take, after_s))
        for take in close_up_takes(folder).get(seat, [])
        for first in islice(read_take(take), 1, 2)
    ]
    for _, frames in sorted(sources, key=lambda source: source[0]):
        for seconds, frame in frames:
            if seconds > recording.duration_s:
                break
            yield seconds, frame


def take_frames(take: Path, after_s: float, growing: Callable[[], bool] = lambda: False) -> Frames:
    packets = read_take(take, growing, after_s)
    if header := next(packets, None):
        with described(header) as stream:
            stream.codec_context.thread_count = 1  # With more threads, the decoder would deliver frames late.
            for pts, frame in _decoded(stream, (packet for *_, packet in video_packets(packets))):
                yield pts / 1000, frame


def _video_frames(path: Path, start_s: float, after_s: float, duration_s: float) -> Frames:
    with open_media(path) as container:
        length_s = container.duration / av.time_base if container.duration else math.inf
        if after_s >= min(start_s + length_s, duration_s) - _ENDING_S:
            return
        stream = picture_streams(container)[0]
        if after_s > start_s:
            container.seek(int((after_s - start_s) * av.time_base))
        for pts, frame in _decoded(stream, (packet for packet in container.demux(stream) if packet.size)):
            yield start_s + float(pts * (stream.time_base or 0)), frame


def _decoded(stream: av.VideoStream, packets: Iterable[av.Packet]) -> Iterator[tuple[int, av.VideoFrame]]:
    """A damaged packet is skipped, and decoding goes on with the next."""
    for packet in chain(packets, [None]):
        with suppress(av.FFmpegError):
            frames = stream.codec_context.decode(packet)
            yield from ((frame.pts, frame) for frame in frames if frame.pts is not None)
