"""Reading a camera's compressed frames. This runs in a child per camera."""

import io
import time
from collections.abc import Iterator
from fractions import Fraction
from urllib.parse import quote, urlsplit

import av
from av.container import InputContainer

from appliance.config.capture import Camera
from appliance.errors import RoomboxError
from appliance.recording.packets import Packet

COPIED_CODECS = ("h264", "hevc", "mjpeg", "mpeg4", "vp8", "vp9", "av1")
# These carry no times, and FFmpeg would make them up at 25 frames a second.
UNTIMED_FORMATS = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")


def record(camera: Camera) -> Iterator[bytes | Packet]:
    with _open(camera) as container:
        if not container.streams.video:
            raise RoomboxError("its stream holds no video")
        stream = container.streams.video[0]
        local = camera.source.startswith("/")
        untimed = container.format.name in UNTIMED_FORMATS
        buffered = _buffered_frames(container.format.name, stream.codec_context.name)
        encoder = None if stream.codec_context.name in COPIED_CODECS else _jpeg_encoder(stream)
        yield stream_header(encoder or stream)
        tick, next_s = stream.time_base or Fraction(1), 0.0
        for packet in container.demux(stream):
            now = time.monotonic()
            if not packet.size:
                continue
            frame_s = float((packet.duration or 0) * tick)
            # RTSP's first frame, the key frame that the next ones need, comes without a time.
            shown_s = now if untimed else next_s if packet.pts is None else float(packet.pts * tick)
            next_s = shown_s + frame_s
            if local and 0 <= now - shown_s < 1:  # The kernel stamped it on the monotonic clock.
                now = shown_s
            late_s = camera.latency_ms / 1000 + buffered * frame_s
            reorder_s = 0 if packet.pts is None or packet.dts is None else (packet.pts - packet.dts) * tick
            parts = (
                [part for frame in packet.decode() for part in encoder.encode(frame)] if encoder else [packet]
            )
            for part in parts:
                yield Packet(now - late_s, shown_s, 0, bytes(part), part.is_keyframe, float(reorder_s))


def _buffered_frames(format_name: str, codec: str) -> int:
    """How many frames late FFmpeg delivers this format, as it finds a frame's end only when the next begins."""
    if format_name == "mpegts":
        return 2
    return int(format_name == "rtsp" and codec in ("h264", "hevc", "mpeg4"))


def _open(camera: Camera) -> InputContainer:
    if camera.source.startswith("/"):
        options = {"video_size": camera.size, "framerate": str(camera.fps)}
        for compressed in ("h264", "mjpeg"):
            try:
                return av.open(camera.source, format="v4l2", options={**options, "input_format": compressed})
            except av.FFmpegError:
                continue
        return av.open(camera.source, format="v4l2", options=options)
    options = {
        "protocol_whitelist": "rtsp,rtsps,rtp,http,https,tls,tcp,udp",
        "rtsp_transport": "tcp",
        "allowed_media_types": "video",
        "tls_verify": "1",
        "analyzeduration": "10000000",  # It ends sooner, at the first key frame.
        "fpsprobesize": "0",
    }
    if camera.ca_file:
        options["ca_file"] = str(camera.ca_file)
    return av.open(_with_credentials(camera), options=options, metadata_errors="replace")


def _with_credentials(camera: Camera) -> str:
    if camera.username is None:
        return camera.source
    address = urlsplit(camera.source)
    password = camera.password.get_secret_value() if camera.password else ""
    login = f"{quote(camera.username, safe='')}:{quote(password, safe='')}"
    return address._replace(netloc=f"{login}@{address.netloc.rpartition('@')[2]}").geturl()


def _jpeg_encoder(source: av.VideoStream) -> av.VideoStream:
    """For cameras that send raw pictures: JPEG is the cheapest way to make them small enough to store."""
    container = av.open(io.BytesIO(), "w", format="nut")
    stream = container.add_stream("mjpeg", 30, {"qmin": "4", "qmax": "4"})
    assert isinstance(stream, av.VideoStream)
    stream.width, stream.height, stream.pix_fmt = source.width, source.height, "yuvj420p"
    stream.codec_context.time_base = source.time_base or Fraction(1, 1000)
    stream.codec_context.thread_count = 1
    container.start_encoding()
    return stream


def stream_header(stream: av.VideoStream) -> bytes:
    """A NUT file that describes the stream. It holds one dummy frame, because FFmpeg needs one to open it."""
    if not stream.width:
        raise RoomboxError("no whole picture has come yet")
    file = io.BytesIO()
    with av.open(file, "w", format="nut") as container:
        blank = av.Packet(bytes(16))
        blank.stream = container.add_stream_from_template(stream, opaque=True)
        blank.time_base, blank.pts, blank.dts, blank.is_keyframe = Fraction(1, 1000), 0, 0, True
        container.mux(blank)
    return file.getvalue()
