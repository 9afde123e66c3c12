"""A meeting's levels of interest and its hot spots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from appliance.analysis.interest.detector import Detector
from appliance.analysis.interest.group import RoomInterest, audio_frames, video_frames
from appliance.analysis.interest.prosody import no_features, prosodic_features
from appliance.analysis.interest.spots import as_interest, hot_spots, interval_levels
from appliance.analysis.interest.talk import Talk, talk_of
from appliance.config import Config
from appliance.meeting import HotSpot, Interest, Utterance
from appliance.recording.folder import Recording
from appliance.signals.streams import Sensed


@dataclass(frozen=True)
class Found:
    interest: list[Interest]
    hot_spots: list[HotSpot]
    inputs: list[str]


def find_interest(
    utterances: Sequence[Utterance],
    wordless: Sequence[Utterance],
    recording: Recording,
    folder: Path,
    model_folder: Path,
    config: Config,
) -> Found:
    """With default settings it reads no media. `model_folder` has the room's own models."""
    talk = talk_of(utterances, wordless, round(recording.duration_s, 3))
    if not talk.utterances:
        return Found(as_interest(interval_levels(talk, np.zeros(0)), talk.duration_s), [], [])
    allowed, detector = config.interest.voice_and_video, Detector.shipped()
    if allowed:
        talk = with_prosody(talk, recording, folder, config)
    involvement = detector.involvement(talk)
    levels = interval_levels(talk, involvement)
    inputs = ["words", "timing"] + ["laughter"] * bool(talk.sounds)
    inputs += ["pitch", "speech intensity"] * (talk.prosody is not None)

    if allowed and (room := RoomInterest.load(model_folder)):
        audio, video = room_frames(talk, involvement, folder, config)
        seen = np.isfinite(video).any(axis=0)
        if seen.any() and detector.audio:
            levels = room.levels(detector.audio, audio, video)
            inputs += [name for name, used in zip(("head motion", "head pose"), seen, strict=True) if used]

    types = detector.type_chances(talk) if allowed else {}
    return Found(as_interest(levels, talk.duration_s), hot_spots(talk, involvement, types), inputs)


def with_prosody(talk: Talk, recording: Recording, folder: Path, config: Config) -> Talk:
    """Unchanged if no voice can be measured."""
    if not recording.audio_files(folder):
        return talk
    seats = _seats(folder, config)
    # A single track has everyone's voice. Each speaker is still measured against their own utterances.
    by_seat = dict.fromkeys(talk.seat.tolist(), seats[0]) if len(seats) == 1 else dict(enumerate(seats))
    prosody = prosodic_features(talk.utterances, by_seat)
    return replace(talk, prosody=prosody) if np.isfinite(prosody["z-av-En"]).any() else talk


def room_frames(
    talk: Talk, involvement: np.ndarray, folder: Path, config: Config
) -> tuple[np.ndarray, np.ndarray]:
    """The audio and the video frames that a room's own model takes."""
    voiced = talk if talk.prosody else replace(talk, prosody=no_features(len(involvement)))
    return audio_frames(voiced, involvement), video_frames(_seats(folder, config), talk.duration_s)


def _seats(folder: Path, config: Config) -> list[Sensed]:
    from appliance.signals.extract import sensed_seats  # It is slow to import, and off by default.

    return list(sensed_seats(folder, config))
