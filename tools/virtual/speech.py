"""Synthetic speech for the virtual microphones, spoken by eSpeak NG."""

import io
import subprocess
from collections.abc import Sequence

import numpy as np
import soundfile
import soxr

LINES = (
    "We have to decide on the budget today.",
    "The new remote control will cost twelve dollars.",
    "I will send the report to everyone on Friday.",
    "Then we can start the design next week.",
)


def conversation(seats: int, rate: int, lines: Sequence[str] = LINES) -> np.ndarray:
    """Floats of (samples, channels): the lines in turn, with one person on each channel, over faint noise."""
    turns = []
    for number, line in enumerate(lines):
        command = ["espeak-ng", "--stdout", "-v", "en-us", "-s", "150", line]
        voice, voice_rate = soundfile.read(io.BytesIO(subprocess.check_output(command)))
        voice = np.pad(soxr.resample(voice, voice_rate, rate), (rate // 4, rate // 4))
        turns.append(np.outer(voice, np.where(np.arange(seats) == number % seats, 0.7, 0.05)))
    sound = np.concatenate(turns)
    return sound + np.random.default_rng(0).normal(0, 0.0005, sound.shape)
