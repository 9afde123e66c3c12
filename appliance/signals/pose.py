"""A person's head position and rotation, from its close-up (Nihei and Nakano, 3.2)."""

import math
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from av import VideoFrame

from appliance.config import Config
from appliance.recording.folder import Recording
from appliance.recording.tracks import extend_track, pose_file
from appliance.signals.close_ups import Frames, stored_frames

# How often a lost face is looked for, and how often a followed one is checked to be the nearest still.
SEARCH_S, CHECK_S = 0.5, 3.0
# A face this many times further away than usual is of someone behind the person.
BYSTANDER_DISTANCE = 1.8
_LONGER_SIDE = 640
_SAVE_EVERY_S = 60.0
_NO_FACE = np.full(6, np.nan)


class PoseTrack:
    """A person's stored rows of time and pose. Any process can extend them from where another stopped."""

    def __init__(self, folder: Path, seat: int) -> None:
        self._path = pose_file(folder, seat)
        rows = self.rows()
        self._count = len(rows)
        self.done_s = float(rows[-1, 0]) if len(rows) else -math.inf

    def rows(self) -> np.ndarray:
        return np.load(self._path) if self._path.exists() else np.zeros((0, 7), np.float32)

    def extend(
        self,
        frames: Frames,
        config: Config,
        save_every_s: float,
        reached: Callable[[float], None] = lambda _: None,
    ) -> None:
        """Analyse the frames that are new. `reached` is told the time of each."""
        fresh: list[np.ndarray] = []
        try:
            for row in _poses(_thinned(frames, self.done_s, config.signals.video_fps), config):
                fresh.append(row)
                if row[0] >= self.done_s + save_every_s:
                    self._save(fresh)
                reached(row[0])
        finally:
            self._save(fresh)

    def _save(self, fresh: list[np.ndarray]) -> None:
        if fresh:
            extend_track(self._path, self._count, np.array(fresh))
            self._count, self.done_s = self._count + len(fresh), float(fresh[-1][0])
            fresh.clear()


def track_head(
    folder: Path, recording: Recording, seat: int, config: Config, reached: Callable[[float], None]
) -> np.ndarray:
    """Rows of time and pose, as the camera sees it."""
    track = PoseTrack(folder, seat)
    track.extend(stored_frames(folder, recording, seat, track.done_s), config, _SAVE_EVERY_S, reached)
    return _without_bystanders(track.rows())


def from_rest(pose: np.ndarray) -> np.ndarray:
    """Angles counted from the person's median, which takes out their face's shape and the camera's place."""
    return np.column_stack([pose[:, :3], pose[:, 3:] - np.nanmedian(pose[:, 3:], axis=0)])


def _thinned(frames: Frames, after_s: float, fps: int) -> Frames:
    """At most `fps` frames a second."""

    def slot(seconds: float) -> float:
        return np.floor(seconds * fps + 0.25)

    for seconds, frame in frames:
        if slot(seconds) > slot(after_s):
            after_s = seconds
            yield seconds, frame


def _poses(frames: Frames, config: Config) -> Iterator[np.ndarray]:
    first = next(frames, None)
    if first is None:  # Then neither OpenCV nor the models are needed.
        return
    from appliance.signals.faces import FaceTracker

    tracker, searched_s, pose = FaceTracker(config), -math.inf, None
    for seconds, frame in chain([first], frames):
        if pose is not None and seconds - searched_s < CHECK_S:
            pose = tracker.follow(_picture(frame))
        elif pose is not None:
            searched_s, pose = seconds, tracker.find(_picture(frame))
        if pose is None and seconds - searched_s >= SEARCH_S:
            searched_s, pose = seconds, tracker.find(_picture(frame))
        yield np.concatenate([[seconds], _NO_FACE if pose is None else pose])


def _picture(frame: VideoFrame) -> np.ndarray:
    scale = min(1, _LONGER_SIDE / max(frame.width, frame.height))
    width, height = (max(2, round(side * scale)) for side in (frame.width, frame.height))
    pixels = frame.to_ndarray(width=width, height=height, format="rgb24", interpolation="AREA")
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))


def _without_bystanders(track: np.ndarray) -> np.ndarray:
    distance = track[:, 3]
    if np.isfinite(distance).any():
        track[distance > BYSTANDER_DISTANCE * np.nanpercentile(distance, 25), 1:] = np.nan
    return track
