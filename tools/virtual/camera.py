"""A network camera on loopback: H.264 over RTSP, and Motion JPEG, MPEG-TS or raw pictures over HTTP.

It replays a loop that is encoded once, in which the first frame after each pulse is white.
"""

import base64
import io
import re
import socketserver
import ssl
import struct
import threading
from collections.abc import Iterator
from contextlib import suppress
from email.parser import BytesHeaderParser
from fractions import Fraction
from functools import cache
from typing import Any

import av
import numpy as np

from tools.virtual import PULSE_EVERY_S, ticks

FPS = 15
LOOP_FRAMES = round(PULSE_EVERY_S * FPS)
RTP_PAYLOAD_BYTES = 1400


@cache
def encoded_loop(codec: str, width: int, height: int) -> list[bytes]:
    encoder: Any = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height, encoder.time_base = width, height, Fraction(1, FPS)
    encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
    if codec == "libx264":
        encoder.options = {
            "preset": "ultrafast",
            "tune": "zerolatency",
            "g": str(FPS),
            "b": str(3 * width * height),
        }
    texture = np.random.default_rng(0).integers(0, 120, (height // 4, width // 4, 3), np.uint8)
    packets = []
    for number in range(LOOP_FRAMES):
        picture = np.roll(texture, number, axis=1).repeat(4, axis=0).repeat(4, axis=1)
        frame = av.VideoFrame.from_ndarray(picture if number else np.full_like(picture, 255), format="rgb24")
        frame.pts = number
        packets += encoder.encode(frame)
    return [bytes(packet) for packet in [*packets, *encoder.encode(None)]]


class NetworkCamera:
    """`url` gives its streams "rtsp", "mjpeg", "ts" and "raw". `login` is "user:password"."""

    def __init__(
        self, size: tuple[int, int] = (160, 120), login: str | None = None, tls: ssl.SSLContext | None = None
    ) -> None:
        self.size, self.login, self.tls = size, login, tls
        self.port = 0
        self.unplugged = threading.Event()
        self._server: _Server | None = None

    def url(self, kind: str) -> str:
        scheme = ("rtsp" if kind == "rtsp" else "http") + ("s" if self.tls else "")
        return f"{scheme}://127.0.0.1:{self.port}/{kind}"

    def frames(self, codec: str) -> Iterator[tuple[int, bytes]]:
        """Each viewer's first frame is a key frame."""
        loop, begun = encoded_loop(codec, *self.size), codec != "libx264"
        for tick in ticks(FPS, self.unplugged):
            if begun := begun or tick % FPS == 0:
                yield tick, loop[tick % LOOP_FRAMES]

    def plug_in(self) -> None:
        encoded_loop("libx264", *self.size)
        self.unplugged = threading.Event()
        self._server = server = _Server(("127.0.0.1", self.port), _Viewer)
        server.camera, self.port = self, server.server_address[1]
        if self.tls:
            server.socket = self.tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()

    def unplug(self) -> None:
        self.unplugged.set()
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def __enter__(self) -> "NetworkCamera":
        self.plug_in()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    camera: NetworkCamera


class _Viewer(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        camera = self.server.camera
        login = camera.login and "Basic " + base64.b64encode(camera.login.encode()).decode()
        with suppress(OSError):
            while request := self.rfile.readline().decode().split():
                method, url, self._protocol = request
                lines = iter(lambda: self.rfile.readline().strip(), b"")
                self._headers = BytesHeaderParser().parsebytes(b"\n".join(lines))
                if login and self._headers["Authorization"] != login:
                    self._reply('WWW-Authenticate: Basic realm="camera"', status="401 Unauthorized", body="")
                elif method == "GET":
                    return {"/mjpeg": self._send_jpegs, "/ts": self._send_ts, "/raw": self._send_raw}[url]()
                elif method == "PLAY":
                    return self._send_rtp()
                elif method == "DESCRIBE":
                    self._reply("Content-Type: application/sdp", body=self._description())
                else:
                    self._reply("Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        return None

    def _reply(self, *headers: str, status: str = "200 OK", body: str | None = None) -> None:
        lines = [f"{self._protocol} {status}", f"CSeq: {self._headers['CSeq']}", *headers]
        if body is not None:
            lines.append(f"Content-Length: {len(body)}")
        self.wfile.write("\r\n".join([*lines, "", body or ""]).encode())

    def _send_jpegs(self) -> None:
        self._reply("Content-Type: multipart/x-mixed-replace;boundary=frame")
        for _, jpeg in self.server.camera.frames("mjpeg"):
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            self.wfile.write(head.encode() + jpeg + b"\r\n")

    def _send_ts(self) -> None:
        """Like a broadcast, this starts wherever the stream is, and not at a key frame."""
        self._reply()
        camera = self.server.camera
        loop, buffer = encoded_loop("libx264", *camera.size), io.BytesIO()
        container = av.open(buffer, "w", format="mpegts", options={"flush_packets": "1"})
        stream = container.add_stream("h264", FPS)
        for tick in ticks(FPS, camera.unplugged):
            packet = av.Packet(loop[tick % LOOP_FRAMES])
            packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, FPS), tick, tick
            container.mux(packet)
            self.wfile.write(buffer.getvalue())
            buffer.seek(0)
            buffer.truncate()

    def _send_raw(self) -> None:
        self._reply()
        width, height = self.server.camera.size
        self.wfile.write(f"YUV4MPEG2 W{width} H{height} F{FPS}:1 Ip C420jpeg\n".encode())
        for _, picture in self.server.camera.frames("rawvideo"):
            self.wfile.write(b"FRAME\n" + picture)

    def _description(self) -> str:
        units = _nal_units(encoded_loop("libx264", *self.server.camera.size)[0])
        sets = ",".join(base64.b64encode(unit).decode() for unit in units[:2])
        return (
            "v=0\r\ns=Camera\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
            "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
            f"a=fmtp:96 packetization-mode=1;sprop-parameter-sets={sets}\r\na=control:video\r\n"
        )

    def _send_rtp(self) -> None:
        """RFC 6184's packets, interleaved with the RTSP connection."""
        self._reply("Session: 1")
        sequence = 0
        for tick, frame in self.server.camera.frames("libx264"):
            payloads = [payload for unit in _nal_units(frame) for payload in _fragments(unit)]
            data = b""
            for number, payload in enumerate(payloads, 1):
                sequence = (sequence + 1) % 2**16
                kind = 96 | 0x80 * (number == len(payloads))
                stamp = tick * 90_000 // FPS % 2**32
                data += struct.pack("!cBHBBHII", b"$", 0, 12 + len(payload), 0x80, kind, sequence, stamp, 1)
                data += payload
            self.wfile.write(data)


def _nal_units(frame: bytes) -> list[bytes]:
    return re.split(b"\x00\x00\x00?\x01", frame)[1:]


def _fragments(unit: bytes) -> Iterator[bytes]:
    if len(unit) <= RTP_PAYLOAD_BYTES:
        yield unit
        return
    for start in range(1, len(unit), RTP_PAYLOAD_BYTES):
        first, last = start == 1, start + RTP_PAYLOAD_BYTES >= len(unit)
        head = bytes([unit[0] & 0xE0 | 28, 0x80 * first | 0x40 * last | unit[0] & 0x1F])
        yield head + unit[start : start + RTP_PAYLOAD_BYTES]
