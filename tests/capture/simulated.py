"""Takes as sensors would leave them, written without waiting for real time."""

import io
from fractions import Fraction
from functools import cache

import av
import numpy as np

from appliance.capture.camera import stream_header
from appliance.capture.writers import JournalWriter, TrackWriter
from appliance.meeting import SAMPLE_RATE
from appliance.recording.journal import Journal, Track
from appliance.recording.packets import Packet
from appliance.store import claims

PACKET = SAMPLE_RATE // 10


def track(kind, seat):
    return Track(key=f"{kind}-{seat}", kind=kind, names=[f"{kind} {seat}"], seats=[seat])


def new_journal_writer(folder, *tracks, origin_s=0.0):
    seats = [f"Seat {seat + 1}" for seat in range(1 + max(each.seats[0] for each in tracks))]
    return JournalWriter(folder, Journal(origin_s=origin_s, seats=seats, tracks=list(tracks)))


def write(journal_writer, key, packets, header=b""):
    writer = TrackWriter(key)
    writer.header = header
    for packet in packets:
        writer.write(journal_writer, packet)
    writer.disconnected()


def sound(samples, start_s=0.0):
    """Packets of 16-bit samples from a microphone whose clock is perfect."""
    for first in range(0, len(samples) - PACKET + 1, PACKET):
        end_s = (first + PACKET) / SAMPLE_RATE
        yield Packet(start_s + end_s, end_s, 0.1, samples[first : first + PACKET].astype("<i2").tobytes())


def noise(seconds):
    return np.random.default_rng(1).integers(1, 3000, round(seconds * SAMPLE_RATE), np.int16)


def h264(shades, **options):
    """A header, and the packets of frames in these shades of grey, ten a second."""
    with av.open(io.BytesIO(), "w", format="mpegts") as container:
        stream = container.add_stream("libx264", 10, options)
        stream.width, stream.height, stream.pix_fmt, stream.codec_context.time_base = (
            32,
            32,
            "yuv420p",
            Fraction(1, 10),
        )
        frames = [av.VideoFrame.from_ndarray(np.full((32, 32, 3), n, np.uint8), "rgb24") for n in shades]
        packets = [packet for frame in [*frames, None] for packet in stream.encode(frame)]
        file = io.BytesIO(b"".join(map(bytes, packets)))
    with av.open(file, format="h264") as container:
        return stream_header(container.streams.video[0]), packets


@cache
def black_and_white():
    header, packets = h264([0, 255], g="1", bf="0")
    return header, [bytes(packet) for packet in packets]


def interrupted_meeting(library, samples, camera=False):
    """A meeting as `kill -9` leaves it. Returns its id."""
    with claims.claim_new(library, None, "recording") as meeting_id:
        journal_writer = new_journal_writer(
            library.folder(meeting_id), track("microphone", 0), *[track("camera", 0)] * camera
        )
        write(journal_writer, "microphone-0", sound(samples))
        if camera:
            header, (black, _) = black_and_white()
            moments = np.arange(0, len(samples) / SAMPLE_RATE, 0.1)
            write(
                journal_writer, "camera-0", (Packet(moment, moment, 0, black) for moment in moments), header
            )
    return meeting_id
