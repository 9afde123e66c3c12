"""After a meeting is scored: make its videos playable, check every file, and only then delete the takes."""

import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import av
import soundfile

from appliance.capture import gaps
from appliance.errors import RoomboxError
from appliance.meeting import SAMPLE_RATE, Span
from appliance.recording.folder import MIX, Recording, Video
from appliance.recording.footage import MILLISECOND, described, video_packets
from appliance.recording.journal import RAW, Journal, Track, has_journal
from appliance.recording.takes import read_take, take_paths
from appliance.recording.video import make_playable
from appliance.system.child import explain

# A video may be this much shorter than its take: a camera's first or last frames can be undecodable.
TOLERANCE_S = 2.0


def compact(folder: Path) -> None:
    """Safe to interrupt and to run again. A take that can't be converted is kept, and the rest go on."""
    raw = folder / RAW
    if has_journal(folder):
        journal, recording = Journal.load(folder), Recording.load(folder)
        _check_audio(folder, recording)
        for track in journal.tracks:
            if track.kind != "camera":
                for path in take_paths(raw, track.key):
                    path.unlink()
        failures = [
            failure for track in journal.of_kind("camera") for failure in _add_videos(folder, journal, track)
        ]
        if failures:
            raise RoomboxError("; ".join(failures))
    if raw.exists():
        shutil.rmtree(raw)


def _check_audio(folder: Path, recording: Recording) -> None:
    for file in [*recording.audio_files(folder), folder / MIX]:
        samples = sum(map(len, soundfile.blocks(file, 60 * SAMPLE_RATE, dtype="int16")))
        if samples != round(recording.duration_s * SAMPLE_RATE):
            raise RoomboxError(f"{file.name} is incomplete, so the original is kept")


def _add_videos(folder: Path, journal: Journal, track: Track) -> Iterator[str]:
    """Add a camera's videos and exact gaps to the manifest. Gives the cause for each take that has to stay."""
    recording, name, seat = Recording.load(folder), track.names[0], track.seats[0]
    for path in take_paths(folder / RAW, track.key):
        target = folder / f"{path.stem.replace('.', '-')}.mp4"
        try:
            if all(video.file != target.name for video in recording.videos):
                start_s = _convert(path, target, recording.duration_s)
                if start_s is not None:
                    recording.videos.append(Video(file=target.name, seat=seat, start_s=start_s))
                    recording.save(folder)
            path.unlink()
        except (av.FFmpegError, RoomboxError, OSError) as error:
            yield f"{name}: its video can't be converted ({explain(error)}), so the original is kept"

    covered = gaps.Coverage(gaps.MIN_GAP_S["camera"])
    for video in sorted(recording.videos, key=lambda video: video.start_s):
        if video.file.startswith(f"{track.key}-"):
            for shown_s in _frame_times(folder / video.file):
                covered.add(video.start_s + shown_s, video.start_s + shown_s)
    found = gaps.missing(covered.spans, journal, recording.duration_s, track)
    others = [gap for gap in recording.gaps if (gap.sensor, gap.seat) != (name, seat)]
    recording.gaps = sorted([*others, *found], key=lambda gap: gap.start_s)
    recording.save(folder)


def _convert(take: Path, target: Path, duration_s: float) -> float | None:
    """Make a take an MP4 file, and return where that starts. None if the take holds fewer than two frames."""
    retimed = take.with_suffix(".mkv")
    try:
        span = _retime(take, retimed, duration_s)
        if span is None:
            return None
        make_playable(retimed, target)
        times = _frame_times(target)
        with av.open(str(target)) as container:
            decodes = next(container.decode(video=0), None) is not None
        if not decodes or times[-1] - times[0] < span.end_s - span.start_s - TOLERANCE_S:
            raise RoomboxError("the result is incomplete")
        return round(span.start_s - times[0], 3)
    except BaseException:
        target.unlink(missing_ok=True)
        raise
    finally:
        retimed.unlink(missing_ok=True)


def _retime(take: Path, target: Path, duration_s: float) -> Span | None:
    """Copy a take's frames into Matroska, timed by the meeting's clock from the first. Returns their span."""
    packets = read_take(take)
    header = next(packets, None)
    if header is None or next(islice(read_take(take), 2, None), None) is None:
        return None
    first, last = None, 0
    with described(header) as template, av.open(str(target), "w") as container:
        stream = container.add_stream_from_template(template, opaque=True)
        stream.time_base = MILLISECOND
        for decoded, shown, packet in video_packets(packets):
            if decoded > duration_s * 1000:
                break
            first, last = shown if first is None else first, max(last, shown)
            packet.stream, packet.dts, packet.pts = stream, decoded - first, shown - first
            container.mux(packet)
    return None if first is None else Span(first / 1000, last / 1000)


def _frame_times(path: Path) -> list[float]:
    with av.open(str(path)) as container:
        packets = container.demux(video=0)
        return sorted(float(packet.pts * packet.time_base) for packet in packets if packet.pts is not None)
