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
from appliance.signals.meeting import MeetingSignals, ReadSignals


@dataclass(frozen=True)
class GroupInterest:
    interest: list[Interest]
    hot_spots: list[HotSpot]
    inputs: list[str]


def find_interest(
    utterances: Sequence[Utterance],
    wordless: Sequence[Utterance],
    duration_s: float,
    read_signals: ReadSignals,
    model_folder: Path,
    config: Config,
) -> GroupInterest:
    """With default settings it reads no media. `model_folder` has the room's own models."""
    talk = talk_of(utterances, wordless, round(duration_s, 3))
    if not talk.utterances:
        return GroupInterest(as_interest(interval_levels(talk, np.zeros(0)), talk.duration_s), [], [])
    allowed, detector = config.interest.voice_and_video, Detector.shipped()
    if allowed:
        talk = with_prosody(talk, read_signals())
    involvement = detector.involvement(talk)
    levels = interval_levels(talk, involvement)
    inputs = ["words", "timing"] + ["laughter"] * bool(talk.sounds)
    inputs += ["pitch", "speech intensity"] * (talk.prosody is not None)

    if allowed and (room := RoomInterest.load(model_folder)):
        audio, video = room_frames(talk, involvement, read_signals())
        seen = np.isfinite(video).any(axis=0)
        if seen.any() and detector.audio:
            levels = room.levels(detector.audio, audio, video)
            inputs += [name for name, used in zip(("head motion", "head pose"), seen, strict=True) if used]

    types = detector.type_chances(talk) if allowed else {}
    return GroupInterest(as_interest(levels, talk.duration_s), hot_spots(talk, involvement, types), inputs)


def with_prosody(talk: Talk, signals: MeetingSignals) -> Talk:
    """Unchanged if no voice can be measured."""
    prosody = prosodic_features(talk.utterances, signals)
    return replace(talk, prosody=prosody) if np.isfinite(prosody["z-av-En"]).any() else talk


def room_frames(
    talk: Talk, involvement: np.ndarray, signals: MeetingSignals
) -> tuple[np.ndarray, np.ndarray]:
    """The audio and the video frames that a room's own model takes."""
    voiced = talk if talk.prosody else replace(talk, prosody=no_features(len(involvement)))
    return audio_frames(voiced, involvement), video_frames(signals.seats.values(), talk.duration_s)
