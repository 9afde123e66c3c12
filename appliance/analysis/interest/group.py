"""Group interest from audio and video together (Gatica-Perez and others), in frames of one second."""

import logging
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from appliance.analysis.interest.hmm import Stream, chance_of_high
from appliance.analysis.interest.spots import level_curve, per_second
from appliance.analysis.interest.talk import Talk
from appliance.meeting import INTERVAL_S
from appliance.signals.streams import RATES, SignalSource

log = logging.getLogger(__name__)

ROOM_WEIGHTS = "interest.json"
# This is added to speech's z-scores, so that they lie above silence, which is 0.
_ABOVE_SILENCE = 3
# The paper's meetings all have this many people.
GROUP_SIZE = 4


def speaker_frames(talk: Talk) -> np.ndarray:
    """(speakers, seconds, 3): energy, pitch and speaking rate, from who talks most to who talks least."""
    assert talk.prosody is not None
    length = talk.end - talk.start
    amounts = [
        length * np.clip(np.nan_to_num(talk.prosody[name]) + _ABOVE_SILENCE, 0, 2 * _ABOVE_SILENCE)
        for name in ("z-av-En", "bz-av-F0")
    ]
    amounts.append(np.array(list(map(len, talk.words))))
    seats = sorted(set(talk.seat), key=lambda seat: -length[talk.seat == seat].sum())
    frames = [[per_second(talk, each * (talk.seat == seat)) for each in amounts] for seat in seats]
    return np.array(frames).transpose(0, 2, 1)


def group_frames(talk: Talk) -> np.ndarray:
    """The sum over the speakers divided by four, so that silent listeners don't make a big meeting look calm."""
    return speaker_frames(talk).sum(axis=0) / GROUP_SIZE


def audio_frames(talk: Talk, involvement: np.ndarray) -> np.ndarray:
    """The group's mean energy, pitch and speaking rate, and the hot-spot detector's level."""
    return np.c_[group_frames(talk), np.log(level_curve(talk, involvement) + 0.01)]


def video_frames(heads: Iterable[SignalSource], duration_s: float) -> np.ndarray:
    """The group's mean head motion, and how far heads are turned from where they rest. NaN where unseen."""
    seconds = max(math.ceil(duration_s), 1)
    totals, counts = np.zeros((2, seconds, 2))
    for signals in heads:
        speed, pose = signals.get("head_speed"), signals.get("head_pose")
        yaw = np.zeros(0) if pose is None else pose[:][:, 4]
        angle = np.abs(yaw - np.nanmedian(yaw)) if np.isfinite(yaw).any() else np.zeros(0)
        for column, values in enumerate([np.zeros(0) if speed is None else np.log1p(speed[:]), angle]):
            rows = np.flatnonzero(np.isfinite(values[: seconds * RATES["head_pose"]]))
            totals[:, column] += np.bincount(rows // RATES["head_pose"], values[rows], seconds)
            counts[:, column] += np.bincount(rows // RATES["head_pose"], minlength=seconds)
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)


class RoomInterest(BaseModel):
    """What `roombox train` made of a room's ratings."""

    format: Literal[1] = 1
    stream: Stream
    """Over the video frames; or, with early fusion, over the audio and video frames joined."""
    audio_weight: float | None
    """The shipped audio stream's weight against this one; None for early fusion."""

    @classmethod
    def load(cls, folder: Path) -> "RoomInterest | None":
        path = folder / ROOM_WEIGHTS
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else None
        except ValidationError:  # Minutes by the shipped model are better than none.
            log.warning("%s is damaged and is not used; delete it, or run `roombox train`", path)
            return None

    def levels(self, shipped: Stream, audio: np.ndarray, video: np.ndarray) -> np.ndarray:
        if self.audio_weight is None:
            streams = [(self.stream, np.c_[audio, video], 1.0)]
        else:
            streams = [(shipped, audio, self.audio_weight), (self.stream, video, 1 - self.audio_weight)]
        return interval_means(chance_of_high(streams))


def interval_means(seconds: np.ndarray) -> np.ndarray:
    starts = np.arange(0, len(seconds), INTERVAL_S)
    return np.add.reduceat(seconds, starts) / np.diff(starts, append=len(seconds))
