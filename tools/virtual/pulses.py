"""Finding the virtual sensors' pulses in a finished recording folder."""

from pathlib import Path

import av
import numpy as np
import soundfile

from appliance.meeting import SAMPLE_RATE
from appliance.recording.folder import Recording


def pulse_times(folder: Path) -> dict[str, np.ndarray]:
    """For each file, the moments on the meeting's clock at which a pulse begins."""
    recording = Recording.load(folder)
    found = {}
    for file in recording.audio_files(folder):
        size = 60 * SAMPLE_RATE
        blocks = enumerate(soundfile.blocks(file, size, dtype="float32"))
        loud = [number * size + np.flatnonzero(np.abs(block) > 0.25) for number, block in blocks]
        found[file.name] = _onsets(np.concatenate(loud) / SAMPLE_RATE)
    for person in recording.people:
        if person.imu:
            rows = np.loadtxt(folder / person.imu, delimiter=",", skiprows=1, usecols=(0, 1))
            found[person.imu] = _onsets(rows[rows[:, 1] > 45, 0])
    for video in recording.videos:
        with av.open(str(folder / video.file)) as container:
            frames = container.decode(video=0)
            white = [frame.time for frame in frames if bytes(frame.planes[0])[0] > 200]
        found[video.file] = _onsets(video.start_s + np.array(white))
    return found


def _onsets(moments: np.ndarray) -> np.ndarray:
    return moments[np.diff(moments, prepend=-np.inf) > 0.5]
