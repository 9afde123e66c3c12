"""Finding who said each cue of a transcript that names nobody."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from appliance.inference.backends import CORES, Backend
from appliance.meeting import Progress, Utterance
from appliance.recording.audio import read_audio
from appliance.speech.channels.crosstalk import BLOCK_S, Separator
from appliance.speech.frames import FRAME_S
from appliance.speech.speakers.seats import seat_of
from appliance.speech.speakers.voice_activity import VoiceDetector


def seat_cues(
    cues: Sequence[Utterance], files: Sequence[Path], duration_s: float, backend: Backend, progress: Progress
) -> list[Utterance]:
    """Give each cue to the person whose channel has the most speech during it."""
    votes = np.zeros((len(cues), len(files)))
    spans = np.array([(cue.start_s, cue.end_s + FRAME_S) for cue in cues])
    with ThreadPoolExecutor(CORES) as pool:
        separator, detector = Separator(len(files)), VoiceDetector(backend, pool)
        for number, block in enumerate(map(separator.separate, read_audio(files, BLOCK_S))):
            # Loudness decides only where the detector finds no speech.
            evidence = detector.speaking(block) + 1e-3 * block.levels / (block.levels.sum(axis=0) + 1e-12)
            totals = np.pad(np.cumsum(evidence, axis=1), ((0, 0), (1, 0)))
            first, last = np.clip((spans.T - number * BLOCK_S) / FRAME_S, 0, evidence.shape[1]).astype(int)
            votes += (totals[:, last] - totals[:, first]).T
            progress("Finding speakers", min(1, (number + 1) * BLOCK_S / duration_s))
    channels = votes.argmax(axis=1).tolist()
    return [replace(cue, seat=seat_of(channel)) for cue, channel in zip(cues, channels, strict=True)]
