"""Every microphone hears every speaker. This finds who is really speaking, and turns the others down."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from appliance.speech.coupling import Coupling
from appliance.speech.frames import HOP, add_spectra, around, frames, runs, spectra
from appliance.speech.voice import VoiceDetector

_BAND = slice(4, 160)  # 125 Hz to 5 kHz
_ECHO = 0.55  # The share of a frame's power that may still ring in the next.
_MARGIN = 4.0  # Bleed may be this much stronger than its usual level.
_OWN_SHARE = 0.4  # A seat is speaking when this much of its sound is not bleed.
_ABOVE_NOISE = 3.0
_CLOSE = 3.0  # Seats within this factor of the loudest may be carrying its voice.
_SAME_VOICE = 0.85  # The cosine of two spectra above which they are one sound.
# Sound is speech while the detector thinks it may be, provided that it is sure at some point.
_MAYBE_VOICE, _SURELY_VOICE = 0.3, 0.7
_SUPPRESS, _FLOOR = 3.0, 0.03  # The filter removes this many times the expected bleed, down to this share.


@dataclass(frozen=True)
class Separated:
    """A block of the meeting. Every array has a row for each seat."""

    sound: np.ndarray
    """With the other speakers turned down."""
    speaking: np.ndarray
    """By frame."""
    levels: np.ndarray
    """By frame."""


class Separator:
    def __init__(self, seats: int, voice: VoiceDetector) -> None:
        self._coupling = Coupling(seats)
        self._voice = voice

    def separate(self, block: np.ndarray) -> Separated:
        block = np.pad(block, ((0, 0), (0, -block.shape[1] % HOP)))
        transforms = np.array([spectra(row) for row in block])
        power = transforms.real**2 + transforms.imag**2
        levels = around(power[..., _BAND].sum(axis=2), 1)
        self._coupling.update(levels)
        sounding = levels > _ABOVE_NOISE * self._coupling.noise[:, None]
        gain = self._coupling.gain.astype(np.float32)
        if len(block) > 1:
            power /= gain[:, None, None]
            ringing = _ringing(power)
            # A voice that two microphones hear equally is explained away on both, so the loudest always counts.
            loudness = around(ringing[..., _BAND].sum(axis=2), 6)
            close = sounding & (loudness * _CLOSE > loudness.max(axis=0))
            sounding &= self._own_sound(power, ringing) | (loudness == loudness.max(axis=0))
            _drop_copies(sounding, sounding | close, power[..., _BAND])
            block = self._turn_others_down(block, transforms, power, ringing, sounding)
        return Separated(block, sounding & self._voiced(block / np.sqrt(gain)[:, None], sounding), levels)

    def _own_sound(self, power: np.ndarray, ringing: np.ndarray) -> np.ndarray:
        """Frames in which much of a microphone's sound is more than the others' bleed can explain."""
        bleed = np.minimum(_MARGIN * self._coupling.bleed, 1).astype(np.float32)
        unexplained = np.maximum(power - np.tensordot(bleed, ringing, 1), 0)[..., _BAND].sum(axis=2)
        levels = power[..., _BAND].sum(axis=2)
        noise = 2 * self._coupling.noise / self._coupling.gain
        return around((unexplained - noise[:, None]) / (levels + 1e-12), 3) > _OWN_SHARE

    def _turn_others_down(
        self,
        block: np.ndarray,
        transforms: np.ndarray,
        power: np.ndarray,
        ringing: np.ndarray,
        sounding: np.ndarray,
    ) -> np.ndarray:
        """A Wiener filter against the expected bleed, only where a seat's speech meets another's."""
        near, present = around(sounding, frames(0.4)) > 0, around(sounding, frames(0.1)) > 0
        cleaned = block.copy()
        for seat, bleed in enumerate(self._coupling.bleed):
            weights = (bleed[:, None] * present).astype(np.float32)
            chosen = near[seat] & weights.any(axis=0)
            expected = np.einsum("st,stf->tf", weights[:, chosen], ringing[:, chosen])
            kept = np.maximum(1 - _SUPPRESS * expected / (power[seat, chosen] + 1e-12), _FLOOR)
            cleaned[seat] = add_spectra(block[seat], chosen, (np.sqrt(kept) - 1) * transforms[seat, chosen])
        return cleaned

    def _voiced(self, block: np.ndarray, sounding: np.ndarray) -> np.ndarray:
        """The detector hears only each seat's own sounds, end to end, so its work doesn't grow with the seats."""
        asked = around(sounding, frames(0.25)) > 0
        chances: np.ndarray = np.zeros(sounding.shape)
        chances[asked] = self._voice.chances(block.reshape(len(block), -1, HOP)[asked].ravel())
        voiced = around(chances > _MAYBE_VOICE, frames(0.1)) > 0
        for seat, row in enumerate(chances):
            for start, stop in runs(voiced[seat]):
                voiced[seat, start:stop] = row[start:stop].max() > _SURELY_VOICE
        return voiced


def _ringing(power: np.ndarray) -> np.ndarray:
    """Each frame's power, or the echo of the frames before it where that is stronger."""
    ringing = power.copy()
    for lag in (1, 2, 4):
        np.maximum(ringing[:, lag:], ringing[:, :-lag] * np.float32(_ECHO**lag), out=ringing[:, lag:])
    return ringing


def _drop_copies(sounding: np.ndarray, rivals: np.ndarray, power: np.ndarray) -> None:
    """Where two seats carry the same sound, as from someone between them, it stays with who has the floor."""
    alone = rivals & (rivals.sum(axis=0) == 1)
    floor = around(alone, frames(1.0)) + 0.5 * around(rivals, frames(1.0))
    for first, second in combinations(range(len(power)), 2):
        for start, stop in runs(rivals[first] & rivals[second], bridge=frames(0.25)):
            one, other = power[first, start:stop], power[second, start:stop]
            levels = np.array([one.sum(axis=1), other.sum(axis=1)]) + 1e-12
            alike = np.sqrt(one * other).sum(axis=1) / np.sqrt(levels.prod(axis=0))
            if np.average(alike, weights=np.sqrt(levels.min(axis=0))) > _SAME_VOICE:
                keeper, copy = sorted((first, second), key=lambda seat: -floor[seat, start:stop].sum())
                for flags in (sounding, rivals):
                    flags[keeper, start:stop] |= flags[copy, start:stop]
                    flags[copy, start:stop] = False
