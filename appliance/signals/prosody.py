"""Intensity, pitch and the spectrogram of a sound file (Nihei and Nakano, 3.2 and 4.2.2)."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from appliance.meeting import SAMPLE_RATE
from appliance.signals.streams import RATES

SILENCE_DB = -100.0
BANDS = 32
LOWEST_HZ, HIGHEST_HZ = 65, 500
# A frame is voiced if it repeats itself this well, and is at most this far below the file's loudest.
MIN_PERIODICITY = 0.6
MAX_BELOW_LOUD_DB = 25
_WINDOW, _PITCH_WINDOW = 512, 640
_BLOCK_ROWS = 1000
_ALL = slice(None)


def intensity(path: Path) -> np.ndarray:
    """Decibels of full scale."""
    weights = (np.hanning(_WINDOW) / np.hanning(_WINDOW).sum()).astype(np.float32)
    blocks = _frames(path, RATES["intensity"], _WINDOW, _ALL)
    return _decibels(np.concatenate([np.einsum("ij,ij,j->i", each, each, weights) for each in blocks]))


def speech_spectrogram(path: Path, rows: slice = _ALL) -> np.ndarray:
    """The power in equal bands of 250 Hz, in decibels of full scale."""
    taper = np.hanning(_WINDOW).astype(np.float32)
    parts = [np.zeros((0, BANDS), np.float32)]
    for frames in _frames(path, RATES["speech_spectrogram"], _WINDOW, rows):
        bins = rfft(frames * taper)[:, 1:].view(np.float32).reshape(len(frames), BANDS, -1)
        parts.append(np.einsum("ijk,ijk->ij", bins, bins))
    return _decibels(np.concatenate(parts) * 2 / (_WINDOW * np.square(taper).sum()))


def loud(level: np.ndarray) -> np.ndarray:
    """Which rows of the intensity are loud enough to be the voice of the microphone's owner."""
    return level > max(np.percentile(level, 99) - MAX_BELOW_LOUD_DB, SILENCE_DB)


def pitch(path: Path, loud: np.ndarray, rows: slice = _ALL) -> np.ndarray:
    """YIN's estimate in hertz, where the sound is loud and voiced."""
    import librosa

    loud = loud[rows]
    result, first = np.full(len(loud), np.nan, np.float32), 0
    for block in _frames(path, RATES["pitch"], _PITCH_WINDOW, rows):
        chosen = np.flatnonzero(loud[first : first + len(block)])
        if len(chosen):
            frames = block[chosen] - block[chosen].mean(axis=1, keepdims=True)
            hertz = librosa.yin(
                frames,
                fmin=LOWEST_HZ,
                fmax=HIGHEST_HZ,
                sr=SAMPLE_RATE,
                frame_length=_PITCH_WINDOW,
                center=False,
            )[:, 0]
            voiced = (_periodicity(frames, hertz) >= MIN_PERIODICITY) & (hertz < HIGHEST_HZ)
            result[first + chosen[voiced]] = hertz[voiced]
        first += len(block)
    return result


def _periodicity(frames: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    """The correlation of each frame with itself one period later. It tells a voice from noise."""
    size = _PITCH_WINDOW - SAMPLE_RATE // LOWEST_HZ - 2
    periods = np.rint(SAMPLE_RATE / hertz).astype(int)
    now, later = frames[:, :size], sliding_window_view(frames, size, axis=1)[np.arange(len(frames)), periods]
    norms = np.linalg.norm(now, axis=1) * np.linalg.norm(later, axis=1)
    return np.einsum("ij,ij->i", now, later) / np.maximum(norms, 1e-12)


def _frames(path: Path, rate: int, size: int, rows: slice) -> Iterator[np.ndarray]:
    """Blocks of (frames, size), in which frame n of the file is centred on the moment n / rate."""
    hop = SAMPLE_RATE // rate
    with soundfile.SoundFile(path) as file:
        first, last, _ = rows.indices(math.ceil(file.frames / hop))
        for row in range(first, last, _BLOCK_ROWS):
            start, lead = row * hop - size // 2, max(size // 2 - row * hop, 0)
            file.seek(start + lead)
            length = (min(_BLOCK_ROWS, last - row) - 1) * hop + size
            samples = file.read(length - lead, dtype="float32", fill_value=0)
            yield sliding_window_view(np.pad(samples, (lead, 0)) if lead else samples, size)[::hop]


def _decibels(power: np.ndarray) -> np.ndarray:
    return np.maximum(10 * np.log10(power + 1e-20), SILENCE_DB).astype(np.float32)
