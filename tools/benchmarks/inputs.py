"""Meetings of any size, made by repeating a few minutes of real speech and video. They are kept between runs."""

import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import av
import numpy as np
import soundfile

from appliance.meeting import SAMPLE_RATE
from appliance.recording.imu import save_table
from appliance.system.files import replacing
from tools.evaluation.overlap import Reading, choose_readings, overlapping
from tools.room_simulation import microphones
from tools.virtual import imu

READERS = 10
OVERLAP = 0.1
CUE_S, CUE_WORDS = 4, 10


@dataclass(frozen=True)
class Size:
    seats: int
    minutes: float
    cameras: bool
    """Whether each seat has a camera and an IMU."""

    def __str__(self) -> str:
        seats = "1 seat" if self.seats == 1 else f"{self.seats} seats"
        return f"{seats}, {self.minutes:g} min" + (", cameras and IMUs" if self.cameras else "")


@dataclass(frozen=True)
class Inputs:
    speech: Path
    """LibriSpeech's clips, with a transcripts.tsv."""
    face: Path
    """A close-up in H.264."""
    recording: Path | None
    """Repeated in place of the speech: 16 kHz, a channel a seat."""
    cache: Path

    def files(self, size: Size) -> list[Path]:
        """The sound comes first."""
        files = [self._sound(size.seats, size.minutes)]
        if size.cameras:
            for source in (self._video(size.minutes), self._imu(size.minutes)):
                for seat in range(1, size.seats + 1):
                    files.append(source.with_stem(f"{source.stem}-seat{seat}"))
                    if not files[-1].exists():
                        os.link(source, files[-1])
        return files

    def loop(self, seats: int) -> np.ndarray:
        """Floats of (samples, seats): all the readers in turn, without a pause, and with bleed at -15 dB."""

        def simulate(path: Path) -> None:
            turns = [replace(each, seat=n % seats) for n, each in enumerate(self._readings())]
            sound = microphones(overlapping(turns, OVERLAP))
            soundfile.write(path, 0.9 * sound.T / np.abs(sound).max(), SAMPLE_RATE)

        path = self.recording or self._kept(self.speech, f"loop-{seats}.wav", simulate)
        sound, rate = soundfile.read(path, dtype="float32", always_2d=True)
        if (sound.shape[1], rate) != (seats, SAMPLE_RATE):
            raise SystemExit(
                f"{path} has {sound.shape[1]} channels at {rate} Hz, not {seats} at {SAMPLE_RATE}"
            )
        return sound

    def words(self) -> list[str]:
        return " ".join(reading.text for reading in self._readings()).lower().split()

    def transcript(self, minutes: float) -> Path:
        """Four people's WebVTT, whose cues are stretches of what the readers say."""

        def write(path: Path) -> None:
            words, count = self.words(), round(minutes * 60 / CUE_S)
            firsts = np.random.default_rng(0).integers(len(words) - CUE_WORDS, size=count)
            cues = ["WEBVTT"]
            for n, first in enumerate(firsts):
                start, end = (
                    f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}.000" for s in (CUE_S * n, CUE_S * n + 3)
                )
                cues.append(f"{start} --> {end}\n<v Seat {n % 4 + 1}>{' '.join(words[first:][:CUE_WORDS])}")
            path.write_text("\n\n".join(cues) + "\n", encoding="utf-8")

        return self._kept(self.speech, f"{minutes:g}min.vtt", write)

    def _readings(self) -> list[Reading]:
        return choose_readings(self.speech, seed=0, seats=READERS)

    def _sound(self, seats: int, minutes: float) -> Path:
        def write(path: Path) -> None:
            loop = (self.loop(seats) * 32768).clip(-32768, 32767).astype(np.int16)
            frames = round(minutes * 60 * SAMPLE_RATE)
            kind = "WAV" if 2 * seats * frames < 4e9 else "RF64"
            with soundfile.SoundFile(path, "w", SAMPLE_RATE, seats, "PCM_16", format=kind) as file:
                for done in range(0, frames, len(loop)):
                    file.write(loop[: frames - done])

        return self._kept(self.recording or self.speech, f"{seats}x{minutes:g}min.wav", write)

    def _video(self, minutes: float) -> Path:
        def write(path: Path) -> None:
            with av.open(str(self.face)) as source, av.open(str(path), "w") as target:
                stream = source.streams.video[0]
                copy, tick = target.add_stream_from_template(stream), stream.time_base
                assert tick and stream.duration
                end = round(minutes * 60 / tick)
                for offset in range(0, end, stream.duration):
                    source.seek(0)
                    for packet in source.demux(stream):
                        if packet.pts is not None and packet.dts is not None and packet.dts + offset < end:
                            packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                            packet.stream = copy
                            target.mux(packet)

        return self._kept(self.face, f"{minutes:g}min.mp4", write)

    def _imu(self, minutes: float) -> Path:
        def write(path: Path) -> None:
            rows = np.array([imu.sample(tick) for tick in range(round(minutes * 60 * imu.RATE_HZ))])
            rows[:, 0] = np.arange(len(rows)) / imu.RATE_HZ
            save_table(path, rows)

        return self._kept(self.face, f"{minutes:g}min.csv", write)

    def _kept(self, source: Path, name: str, make: Callable[[Path], None]) -> Path:
        origin = zlib.crc32(bytes(source.resolve()), source.stat().st_size)
        path = self.cache / f"{origin:08x}" / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                make(draft)
        return path
