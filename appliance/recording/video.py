"""Videos that a browser can play: MP4, no sound, first frame at time 0."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer, OutputContainer
from av.video.stream import VideoStream

from appliance.errors import InputError
from appliance.recording.media import open_media, picture_streams
from appliance.system.files import replacing

MAX_ENCODED_SIDE = 1280
_TIME_BASE = Fraction(1, 90_000)
_TURNS = {90: ["cclock"], 180: ["clock", "clock"], 270: ["clock"]}

Writer = Callable[[VideoStream, OutputContainer, float, float], Iterator[float]]
"""Writes the frames from one time up to another, and gives the time of each."""


def make_playable(source: Path, target: Path, reached: Callable[[float], None] | None = None) -> None:
    """Copy the picture if every browser plays it, else encode it as H.264. `reached` is told how far."""
    with open_media(source) as container:
        codec = _picture(container, source).codec_context
        pixels = codec.format and codec.format.name  # None where no frame can be decoded.
        copyable = codec.name == "h264" and pixels in ("yuv420p", "yuvj420p") and not _untimed(container)
    if not _write(_copy if copyable else _encode, source, target, 0, math.inf, reached):
        raise InputError(source, "its video track is empty")


def cut_out(
    source: Path, start_s: float, end_s: float, new_path: Callable[[], Path]
) -> list[tuple[Path, float]]:
    """Write what lies before and after a span of a playable video. Gives each piece and where it starts.

    Nearly all is copied. Only the frames on either side that depend on erased ones are encoded again.
    """
    pieces = {}

    def piece(writer: Writer, from_s: float, to_s: float) -> list[float]:
        target = new_path()
        if times := _write(writer, source, target, from_s, to_s):
            pieces[target] = max(0.0, min(times))
        return times

    if before := piece(_copy, 0, start_s):
        piece(_encode, max(before) + 0.001, start_s)
    after = piece(_copy, end_s, math.inf)
    piece(_encode, end_s, min(after, default=math.inf))
    return sorted(pieces.items(), key=lambda each: each[1])


class _NoFramesError(Exception):
    """Raised to leave a `replacing` block without creating its file."""


def _write(
    writer: Writer,
    source: Path,
    target: Path,
    from_s: float,
    to_s: float,
    reached: Callable[[float], None] | None = None,
) -> list[float]:
    """The times in the source of the frames written. With none, there is no file."""
    times = []
    with (
        suppress(_NoFramesError),
        open_media(source) as container,
        replacing(target) as draft,
        av.open(str(draft), "w", format="mp4", options={"movflags": "+faststart"}) as output,
    ):
        for seconds in writer(_picture(container, source), output, from_s, to_s):
            times.append(seconds)
            if reached:
                reached(max(0, seconds))
        if not times:
            raise _NoFramesError
    return times


def _picture(container: InputContainer, source: Path) -> VideoStream:
    streams = picture_streams(container)
    if not streams or streams[0].codec_context is None:
        raise InputError(source, "has no video that can be decoded")
    return streams[0]


def _untimed(container: InputContainer) -> bool:
    """AVI says when to decode a frame but not when to show it, so reordered frames get each other's times."""
    return container.format.name == "avi"


def _copy(stream: VideoStream, output: OutputContainer, from_s: float, to_s: float) -> Iterator[float]:
    """Starts at a key frame, and stops before the first frame that needs one from `to_s` or later."""
    container = cast(InputContainer, stream.container)
    copy = output.add_stream_from_template(stream)
    origin, tick = stream.start_time or 0, stream.time_base or _TIME_BASE
    key_pts, last_dts = None, None
    for packet in container.demux(stream):
        if packet.pts is None or not packet.size:
            continue
        seconds = float((packet.pts - origin) * tick)
        if seconds >= to_s:
            return
        # A trimmed MP4 starts with frames from before time 0, which are decoded and not shown.
        if key_pts is None and packet.is_keyframe and (seconds >= from_s or from_s <= 0):
            key_pts = packet.pts
        if key_pts is None or packet.pts < key_pts:
            continue
        zero = max(key_pts, origin)
        if packet.dts is not None:
            # A camera's clock may repeat itself, and MP4 forbids that.
            last_dts = packet.dts if last_dts is None else max(packet.dts, last_dts + 1)
            packet.pts, packet.dts = max(packet.pts, last_dts), last_dts - zero
        packet.pts -= zero
        packet.stream = copy
        output.mux(packet)
        yield seconds


def _encode(stream: VideoStream, output: OutputContainer, from_s: float, to_s: float) -> Iterator[float]:
    container = cast(InputContainer, stream.container)
    stream.thread_type = "AUTO"
    origin, tick = stream.start_time or 0, stream.time_base or _TIME_BASE
    if from_s > 0:
        container.seek(origin + int(max(0, from_s - 1) / tick), stream=stream)
    by_count = _untimed(container) and stream.codec_context.has_b_frames
    first_s, last_pts = None, -1
    for number, frame in enumerate(container.decode(stream)):
        if by_count or frame.pts is None:
            seconds = float(number / (stream.guessed_rate or 25))
        else:
            seconds = float((frame.pts - origin) * tick)
        if seconds >= to_s:
            break
        if seconds < from_s:
            continue
        if first_s is None:
            first_s, upright = seconds, _upright(frame, tick)
        upright.vpush(frame)
        picture = upright.vpull()
        if not output.streams:
            encoder = _add_encoder(output, picture, stream.guessed_rate)
        last_pts = max(round((seconds - first_s) / _TIME_BASE), last_pts + 1)
        picture.pts, picture.time_base = last_pts, _TIME_BASE
        picture.pict_type = av.video.frame.PictureType.NONE
        output.mux(encoder.encode(picture))
        yield seconds
    if first_s is not None:
        output.mux(encoder.encode(None))


def _upright(frame: av.VideoFrame, tick: Fraction) -> av.filter.Graph:
    """Filters that turn a phone's picture the right way up and bring it to a size that encodes quickly."""
    scale = min(1, MAX_ENCODED_SIDE / max(frame.width, frame.height))
    width, height = (max(2, int(side * scale) // 2 * 2) for side in (frame.width, frame.height))
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=tick),
        graph.add("scale", f"{width}:{height}:out_range=tv"),
        *(graph.add("transpose", turn) for turn in _TURNS.get(round(frame.rotation) % 360, [])),
        graph.add("format", "yuv420p"),
        graph.add("buffersink"),
    ).configure()
    return graph


def _add_encoder(output: OutputContainer, picture: av.VideoFrame, rate: Fraction | None) -> VideoStream:
    options = {"preset": "superfast", "crf": "26", "bf": "0", "g": "60"}
    encoder = output.add_stream("h264", rate=rate or 25, options=options)
    encoder.width, encoder.height, encoder.pix_fmt = picture.width, picture.height, "yuv420p"
    encoder.codec_context.time_base = _TIME_BASE
    return encoder
