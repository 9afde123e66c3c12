"""Telling speech from breath, knocks and noise, with pyannote's segmentation model (Plaquet and Bredin, 2023)."""

from concurrent.futures import Executor

import numpy as np

from appliance.inference.backends import Backend
from appliance.inference.hub import HubModel
from appliance.meeting import SAMPLE_RATE
from appliance.speech.derived import derived_graph
from appliance.speech.frames import HOP

MODEL = HubModel(
    "onnx-community/pyannote-segmentation-3.0",
    "733a93b6473d019a773298e08cefa686894b1854",
    ("onnx/model.onnx",),
)
_CHUNK = 10 * SAMPLE_RATE
# The model's frames: one every 270 samples, each seeing 991.
_STEP, _SPAN = 270, 991


class VoiceDetector:
    def __init__(self, backend: Backend, pool: Executor) -> None:
        self._engine = backend.load_on_cpu(derived_graph(backend, "voice_detector", MODEL, "int8"))
        self._pool = pool

    def chances(self, sound: np.ndarray) -> np.ndarray:
        """For each frame, the probability that someone is speaking."""
        chunks = [sound[first : first + _CHUNK] for first in range(0, len(sound), _CHUNK)]
        return np.concatenate([np.zeros(0), *self._pool.map(self._chunk, chunks)])

    def _chunk(self, sound: np.ndarray) -> np.ndarray:
        padded = np.pad(sound, (0, max(0, 2 * SAMPLE_RATE - len(sound))), "symmetric")
        scaled = padded / max(np.abs(sound).max(), 1e-9)
        nobody = self._engine.run({"input_values": scaled[None, None]})[0][0, :, 0]
        centres = np.arange(HOP // 2, len(sound), HOP)
        return np.interp(centres, np.arange(len(nobody)) * _STEP + _SPAN / 2, 1 - np.exp(nobody))
