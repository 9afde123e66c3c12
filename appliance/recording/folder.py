"""The recording folder. Capture and import both write one, and every later stage reads it.

    recording.json     the manifest, written last: a folder without one is unfinished
    seat-N.flac        a seat's microphone: 16 kHz, mono, on the meeting's clock
    mix.flac           all seats together, for listening
    transcript.json    the cues of a transcript that came with the meeting
    recognised.json    recognition's result until it is scored, so that an interrupted run resumes there

Videos and IMU tables lie beside them, under the names that the manifest gives.
"""

from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, TypeAdapter, model_validator

from appliance.meeting import Transcript
from appliance.system.files import replacing

MANIFEST = "recording.json"
MIX = "mix.flac"
TRANSCRIPT = "transcript.json"
CHECKPOINT = "recognised.json"
_TRANSCRIPT = TypeAdapter(Transcript)
# The causes of a sensor's gap.
NO_DATA, ONLY_ZEROS = "sends nothing", "sends only zeros"

Kind = Literal["microphone", "camera", "imu"]
EarlyEnd = Literal["crash", "write error", "disk full", "time limit"]


class Seat(BaseModel):
    name: str
    audio: str | None = None
    imu: str | None = None
    """CSV with the header time_s,gx,gy,gz,ax,ay,az: the meeting's clock, degrees a second, and g."""


class Video(BaseModel):
    file: str
    seat: int | None = None
    """Whose close-up it is; None for an overview."""
    start_s: float = 0.0
    """Where its first frame lies on the meeting's clock. A camera that dropped out leaves several videos."""


class Gap(BaseModel):
    """A stretch that a sensor missed. Without a sensor, it is missing from all: paused or erased."""

    start_s: float
    end_s: float
    cause: str
    sensor: str | None = None
    kind: Kind | None = None
    seat: int | None = None
    """Whose sensor it is. None for an overview camera, or a channel that can't be matched to a person."""


class Recording(BaseModel):
    format: Literal[1] = 1
    duration_s: float
    seats: list[Seat] = []
    videos: list[Video] = []
    gaps: list[Gap] = []
    early_end: EarlyEnd | None = None
    """Why the recording ended although the meeting may have gone on."""
    has_transcript: bool = False
    """Whether the words came with the meeting, and so don't depend on its sound."""

    @model_validator(mode="after")
    def _identify_sensors(self) -> "Recording":
        """Up to release 0.2.0 a gap has only its sensor's name, such as "Seat 2 microphone"."""
        seats = {seat.name: number for number, seat in enumerate(self.seats)}
        kinds = {kind: kind for kind in get_args(Kind)}
        for gap in self.gaps:
            if gap.sensor and gap.kind is None:
                owner, _, kind = gap.sensor.rpartition(" ")
                gap.kind, gap.seat = kinds.get(kind.lower()), seats.get(owner)
        return self

    @classmethod
    def load(cls, folder: Path) -> "Recording":
        return cls.model_validate_json((folder / MANIFEST).read_bytes())

    def save(self, folder: Path) -> None:
        with replacing(folder / MANIFEST) as draft:
            draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")

    def audio_files(self, folder: Path) -> list[Path]:
        return [folder / seat.audio for seat in self.seats if seat.audio]


def load_transcript(path: Path) -> Transcript:
    return _TRANSCRIPT.validate_json(path.read_bytes())


def save_transcript(path: Path, transcript: Transcript) -> None:
    with replacing(path) as draft:
        draft.write_bytes(_TRANSCRIPT.dump_json(transcript, exclude_defaults=True))
