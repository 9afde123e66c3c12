"""Turning the files of one meeting into a recording folder. The files themselves are only read."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from appliance.errors import InputError
from appliance.meeting import MAX_SEATS, SAMPLE_RATE, Progress, clock, no_progress
from appliance.recording import imu, seating
from appliance.recording.audio import seat_file, side_by_side, write_audio
from appliance.recording.channels import Survey, as_mono
from appliance.recording.folder import (
    NO_DATA,
    ONLY_ZEROS,
    TRANSCRIPT,
    Gap,
    Recording,
    Seat,
    Video,
    save_transcript,
)
from appliance.recording.media import Media, check_whole, decode, probe
from appliance.recording.transcripts import READERS, read_transcript
from appliance.recording.video import make_playable

MAX_HOURS = 24
# Lossy codecs overshoot full scale a little. A float recording may lie far above it, and is turned down.
MAX_PEAK = 1.5
# Recorders that are stopped by hand end up to this far apart. A file that ends earlier leaves a gap.
MAX_SHORTER_S = 30
_SAVE_AS = {
    **dict.fromkeys((".doc", ".docx", ".sbv"), "download the transcript as .vtt or .srt"),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), "save an IMU table as CSV"),
}


def import_files(paths: Sequence[Path], folder: Path, progress: Progress = no_progress) -> Recording:
    for path in paths:
        if not path.is_file():
            raise InputError(path, "is a folder; name the files in it" if path.is_dir() else "no such file")
        if path.stat().st_size == 0:
            raise InputError(path, "the file is empty")
        if advice := _SAVE_AS.get(path.suffix.lower()):
            raise InputError(path, f"this kind of file is not read; {advice}")
    transcripts = [path for path in paths if path.suffix.lower() in READERS]
    transcript = read_transcript(transcripts)
    said_until_s = max((utterance.end_s for utterance in transcript.utterances), default=0)
    if transcripts:
        _check_length(transcripts[0], said_until_s)
    tables = [path for path in paths if path.suffix.lower() in imu.SUFFIXES]
    media = [probe(path) for path in paths if path not in (*transcripts, *tables)]
    for file in media:
        _check_length(file.path, file.duration_s)
        check_whole(file.path)
    # A camera's own microphone is no seat when there are sound files.
    sound = [file for file in media if file.audio and not file.has_video] or [f for f in media if f.audio]
    if not sound and not transcripts:
        raise InputError(paths[0], "has no sound; add the meeting's audio or a transcript")

    recording = _import_sound(sound, folder, progress) if sound else Recording(duration_s=0)
    plan = seating.Plan.of_sound(recording.seats, [file.path for file in sound], paths)
    if transcripts:
        if sound and (first_s := transcript.utterances[0].start_s) > recording.duration_s:
            raise InputError(
                transcripts[0],
                f"starts at {clock(first_s)}, after the sound has ended at {clock(recording.duration_s)}",
            )
        recording.duration_s = max(recording.duration_s, said_until_s)
        recording.has_transcript = True
        if transcript.participants:
            matched = seating.on_microphones(transcript, recording.audio_files(folder))
            transcript = matched or transcript
            if not matched:
                recording.gaps = [gap.model_copy(update={"seat": None}) for gap in recording.gaps]
            plan = plan.with_speakers(transcript.participants, on_microphones=matched is not None)
        save_transcript(folder / TRANSCRIPT, transcript)
    filmed = [file for file in media if file.has_video]
    if not sound:
        recording.duration_s = max([recording.duration_s, *(file.duration_s for file in filmed)])

    imus = imu.read_imus(tables, recording.duration_s)
    worn, close_ups = plan.imus([each.path for each in imus]), plan.videos([file.path for file in filmed])
    if worn or any(seat is not None for seat in close_ups):
        recording.seats += [Seat(name=names[0]) for names in plan.names[len(recording.seats) :]]
    for seat, each in zip(worn, imus, strict=True):
        recording.seats[seat].imu = name = f"imu-{seat}.csv"
        imu.save_table(folder / name, each.rows)
    recording.videos = _import_videos(filmed, close_ups, folder, progress)
    recording.save(folder)
    return recording


def _check_length(path: Path, seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(path, f"longer than the limit of {MAX_HOURS} hours")


def _import_videos(
    media: list[Media], seats: list[int | None], folder: Path, progress: Progress
) -> list[Video]:
    videos = []
    for number, file in enumerate(media):

        def reached(seconds: float, number: int = number, length_s: float = file.duration_s) -> None:
            progress("Reading video", (number + seconds / max(length_s, seconds, 1)) / len(media))

        name = f"video-{number}-0.mp4"
        make_playable(file.path, folder / name, reached)
        videos.append(Video(file=name, seat=seats[number], start_s=file.video_start_s))
    return videos


def _import_sound(media: list[Media], folder: Path, progress: Progress, gain: float = 1) -> Recording:
    """A lone stream's channels are the seats. Among several, a mono or stereo stream is one seat."""
    streams = [stream for file in media for stream in file.audio]
    rows = [1 if len(streams) > 1 and stream.channels <= 2 else stream.channels for stream in streams]
    tracks = sum(rows)
    if tracks > MAX_SEATS:
        raise InputError(media[-1].path, f"this makes {tracks} seats, and the limit is {MAX_SEATS}")
    sources = [
        map(as_mono, decode(stream)) if count < stream.channels else decode(stream)
        for stream, count in zip(streams, rows, strict=True)
    ]
    longest, survey = max(media, key=lambda file: file.duration_s), Survey(tracks)
    lengths_s = [0.0] * len(sources)

    def measured(number: int) -> Iterator[np.ndarray]:
        for block in sources[number]:
            lengths_s[number] += block.shape[-1] / SAMPLE_RATE
            yield block

    def blocks() -> Iterator[np.ndarray]:
        done_s = 0.0
        for block in side_by_side([measured(number) for number in range(len(sources))], rows):
            block *= gain
            survey.add(block)
            done_s += block.shape[1] / SAMPLE_RATE
            _check_length(longest.path, done_s)
            progress("Reading", done_s / max(longest.duration_s, done_s))
            yield block

    duration_s = write_audio(folder, tracks, blocks())
    if not duration_s:
        raise InputError(longest.path, "its sound track is empty")
    if (peak := survey.peak()) > MAX_PEAK:
        return _import_sound(media, folder, progress, gain / peak)
    kept = [0] if rows == [2] and survey.is_one_microphone() else survey.distinct_tracks()
    for track in range(tracks):
        if track in kept:
            (folder / seat_file(track)).rename(folder / seat_file(kept.index(track)))
        else:
            (folder / seat_file(track)).unlink()
    names = ["Speaker"] if len(kept) == 1 else [f"Seat {seat + 1}" for seat in range(len(kept))]
    seats = [Seat(name=name, audio=seat_file(seat)) for seat, name in enumerate(names)]
    gaps = []
    for seat, (track, end_s) in enumerate(zip(kept, np.repeat(lengths_s, rows)[kept].tolist(), strict=True)):
        gap = partial(Gap, end_s=duration_s, sensor=f"{names[seat]} microphone", kind="microphone", seat=seat)
        if survey.is_all_zeros(track):
            gaps.append(gap(start_s=0, cause=ONLY_ZEROS))
        elif duration_s - end_s > MAX_SHORTER_S:
            gaps.append(gap(start_s=round(end_s, 3), cause=NO_DATA))
    return Recording(duration_s=duration_s, seats=seats, gaps=gaps)
