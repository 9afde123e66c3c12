"""Opening a user's media files, and decoding their sound a block at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from appliance.errors import InputError
from appliance.meeting import SAMPLE_RATE, clock

BLOCK_SAMPLES = 10 * SAMPLE_RATE
# Formats that hold their own media. Playlists (HLS, concat) would make FFmpeg open other files and hosts.
FORMATS = (
    "wav,w64,flac,mp3,aac,mov,ogg,matroska,avi,asf,aiff,caf,au,amr,ac3,eac3,flv,mpeg,mpegts,wv,nistsphere"
)
# This much of a file may be missing or undecodable.
MAX_LOST_S = 2
_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class AudioStream:
    path: Path
    index: int
    channels: int


@dataclass(frozen=True)
class Media:
    path: Path
    audio: list[AudioStream]
    has_video: bool
    duration_s: float
    """As the header claims; 0 if it doesn't say."""
    video_start_s: float = 0.0
    """How long after the file's start its first picture comes."""


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    options = {"format_whitelist": FORMATS, "protocol_whitelist": "file"}
    try:
        if _is_unfinished_wav(path):
            options["ignore_length"] = "1"
        container = av.open(str(path.absolute()), options=options, metadata_errors="replace")
    except av.FFmpegError:
        cause = "it is cut short, damaged, unfinished or of another kind"
        raise InputError(path, f"not a readable audio or video file; {cause}") from None
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from None
    with container:
        try:
            yield container
        except av.FFmpegError as error:
            raise InputError(path, f"damaged or cut short ({error.strerror})") from None


def _is_unfinished_wav(path: Path) -> bool:
    """Whether more sound follows where the header says that it ends: its recorder died, or it passed 4 GB."""
    with path.open("rb") as file:
        head, at = file.read(36), 12
        if head[:4] not in (b"RIFF", b"RF64", b"BW64") or head[8:12] != b"WAVE":
            return False
        while at < _HEAD_BYTES:
            file.seek(at)
            name, size = file.read(4), int.from_bytes(file.read(4), "little")
            if name == b"data" and head[12:16] == b"ds64":
                size = int.from_bytes(head[28:], "little")
            at += 8 + size + size % 2
            if name == b"data":
                rest = path.stat().st_size - at
                if rest < 8:
                    return False
                file.seek(at)
                name, size = file.read(4), int.from_bytes(file.read(4), "little")
                tagged = name[:3] in (b"ID3", b"TAG") or (re.fullmatch(rb"[\w ]{4}", name) and size < rest)
                return not tagged
    return False


def lacks_its_end(path: Path) -> bool:
    """Whether a WAV or AIFF file is shorter than its header says: its copying, or its recorder, was interrupted."""
    with path.open("rb") as file:
        head = file.read(28)
    stated = {
        b"RIFF": int.from_bytes(head[4:8], "little"),
        b"RF64": int.from_bytes(head[20:28], "little"),
        b"FORM": int.from_bytes(head[4:8], "big"),
    }.get(head[:4], 0)
    # Programs that write to a pipe can't know the size, and state about 2 or 4 GB.
    unknown = any(abs(stated - size) < 1 << 25 for size in (1 << 31, 1 << 32))
    return not unknown and stated - path.stat().st_size > MAX_LOST_S * 2 * SAMPLE_RATE


def probe(path: Path) -> Media:
    with open_media(path) as container:
        if not container.streams:
            raise InputError(path, "damaged or cut short (it has no tracks)")
        # An iPhone adds a spatial copy of its sound that only Apple decodes.
        sounds = [stream for stream in container.streams.audio if stream.codec_context is not None]
        if container.streams.audio and not (sounds and all(stream.channels for stream in sounds)):
            raise InputError(path, "its sound is damaged, or in a format that can't be decoded")
        pictures = picture_streams(container)
        first_s = float((pictures[0].start_time or 0) * (pictures[0].time_base or 0)) if pictures else 0
        return Media(
            path,
            [AudioStream(path, stream.index, stream.channels) for stream in sounds],
            bool(pictures),
            (container.duration or 0) / av.time_base,
            max(0, first_s - (container.start_time or 0) / av.time_base),
        )


def check_whole(path: Path) -> None:
    """Refuse a file that ends before its header says, as an interrupted copy does."""
    for seeking in (True, False):  # The whole file is read only if seeking to its end finds too little.
        with open_media(path) as container:
            stated_s = _stated_s(container)
            if stated_s <= MAX_LOST_S:
                return
            if seeking:
                with suppress(av.FFmpegError):
                    container.seek(int((stated_s - MAX_LOST_S) * av.time_base))
            ends = (
                ((packet.pts or 0) + (packet.duration or 0)) * packet.time_base
                for packet in container.demux()
                if packet.size
            )
            held_s = float(max(ends, default=0))
        if held_s >= stated_s - MAX_LOST_S:
            return
    raise InputError(path, f"cut short: it ends at {clock(held_s)} of {clock(stated_s)}; copy it again")


def _stated_s(container: InputContainer) -> float:
    """The length in the header, or 0 if it can't be trusted: an estimate, or a WAV's planned length."""
    kind, streams = container.format.name.partition(",")[0], container.streams
    tracks = [*streams.audio, *picture_streams(container)]
    seconds = max((float((each.duration or 0) * (each.time_base or 0)) for each in tracks), default=0)
    if (
        kind == "mp3"
    ):  # A length that needs more bytes than the file has was stated, not estimated from its size.
        needed = seconds * (streams.audio[0].bit_rate or 0) / 8
        return seconds if needed > 1.01 * (container.size or 0) else 0
    if kind == "matroska":
        return (container.duration or 0) / av.time_base
    return seconds if kind in ("flac", "mov") else 0


def picture_streams(container: InputContainer) -> list[VideoStream]:
    cover_art = av.stream.Disposition.attached_pic
    return [stream for stream in container.streams.video if not stream.disposition & cover_art]


def decode(source: AudioStream) -> Iterator[np.ndarray]:
    """Float blocks of (channels, BLOCK_SAMPLES) at 16 kHz, the last one shorter."""
    with open_media(source.path) as container:
        frames = _frames(container, source)
        first = next(frames, None)
        if first is None:
            raise InputError(source.path, "its sound track is empty")
        origin = round((container.start_time or 0) / av.time_base * first.sample_rate)
        graph = av.filter.Graph()
        graph.link_nodes(
            graph.add_abuffer(
                format=first.format.name,
                sample_rate=first.sample_rate,
                layout=first.layout.name,
                time_base=first.time_base,
            ),
            # Following the timestamps keeps a track that starts late or has holes in step with the rest.
            graph.add("aresample", f"{SAMPLE_RATE}:async=1:first_pts={origin}"),
            graph.add("aformat", "sample_fmts=flt"),
            graph.add("abuffersink"),
        ).configure()
        graph.set_audio_frame_size(BLOCK_SAMPLES)
        for frame in chain([first], frames, [None]):
            try:
                graph.push(frame)
            except av.ArgumentError:
                raise InputError(
                    source.path, "its sound changes rate or channels part way; save it again as one recording"
                ) from None
            for samples in _drain(graph):
                yield np.where(np.isfinite(samples), samples, 0).reshape(-1, source.channels).T


def _frames(container: InputContainer, source: AudioStream) -> Iterator[av.AudioFrame]:
    """Like a player, it skips a stray tag or a broken frame, and plays joined recordings one after another."""
    stream = container.streams[source.index]
    tick = float(stream.time_base or 1)
    kept_s, lost_s, shift, due = 0.0, 0.0, 0, None
    for packet in container.demux(stream):
        try:
            frames = cast(list[av.AudioFrame], packet.decode())
        except av.FFmpegError:
            lost_s += (packet.duration or 0) * tick or 0.02
            if lost_s > MAX_LOST_S:
                raise
            continue
        for frame in frames:
            length_s = frame.samples / frame.sample_rate
            kept_s += length_s
            if frame.pts is not None:
                if due is not None and (due - frame.pts - shift) * tick > MAX_LOST_S:
                    shift = due - frame.pts
                frame.pts += shift
                due = frame.pts + round(length_s / tick)
            yield frame
    if lost_s > kept_s / 10:
        raise InputError(source.path, "its sound is damaged, or it is not a sound file")


def _drain(graph: av.filter.Graph) -> Iterator[np.ndarray]:
    while True:
        try:
            yield graph.pull().to_ndarray()
        except (av.BlockingIOError, av.EOFError):
            return
