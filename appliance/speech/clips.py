"""The sound of one utterance, and windows that hold several for a model to take at once.

Short utterances are recognised better among their neighbours, and Whisper's window costs the same however
little it holds. A window never mixes channels, so a misplaced word stays with its speaker.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.meeting import SAMPLE_RATE

_RMS_LEVEL = 0.06


@dataclass(frozen=True)
class Clip:
    """Its times are those of the speech, on the meeting's clock."""

    channel: int
    start_s: float
    end_s: float
    sound: np.ndarray
    """The speech with a short margin on each side."""
    sound_start_s: float
    """The time of the sound's first sample."""


@dataclass(frozen=True)
class Window:
    clips: list[Clip]

    @property
    def channel(self) -> int:
        return self.clips[0].channel

    @property
    def duration_s(self) -> float:
        return sum(len(clip.sound) for clip in self.clips) / SAMPLE_RATE

    def sound(self) -> np.ndarray:
        """The clips end to end, at the loudness that the recognisers were trained on."""
        sound = np.concatenate([clip.sound for clip in self.clips])
        return sound * np.float32(_RMS_LEVEL / max(np.sqrt(np.mean(sound**2)), 1e-6))


def pack(clips: Sequence[Clip], longest_s: float) -> list[Window]:
    """Each channel's clips in order of time, in windows of up to `longest_s`. A longer clip stands alone."""
    windows: list[Window] = []
    for clip in sorted(clips, key=lambda clip: (clip.channel, clip.start_s)):
        last = windows[-1] if windows else None
        clip_s = len(clip.sound) / SAMPLE_RATE
        if last and last.channel == clip.channel and last.duration_s + clip_s <= longest_s:
            last.clips.append(clip)
        else:
            windows.append(Window([clip]))
    return windows
