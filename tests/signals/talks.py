"""Sound with a tone of its own on each channel, and transcripts that can or can't be matched to it."""

import numpy as np
import soundfile

from appliance.meeting import SAMPLE_RATE
from appliance.recording.importer import import_files

TURN_S = 2
HERTZ = (125, 1125, 2125)
"""By channel. They lie in the spectrogram's bands 0, 4 and 8."""


def import_talk(tmp_path, channels, speakers, own=()):
    """Each speaker has one turn. With `own`, speaker N is louder on channel `own[N]`. Gives the folder."""
    time = np.arange(speakers * TURN_S * SAMPLE_RATE)[:, None] / SAMPLE_RATE
    sound = 0.05 * np.sin(2 * np.pi * np.array(HERTZ[:channels]) * time)
    cues = "WEBVTT\n"
    for turn, name in enumerate(("Ann", "Bo", "Cy")[:speakers]):
        if own:
            sound[turn * TURN_S * SAMPLE_RATE : (turn + 1) * TURN_S * SAMPLE_RATE, own[turn]] *= 5
        cues += f"\n00:{turn * TURN_S:02}.000 --> 00:{(turn + 1) * TURN_S - 1:02}.800\n<v {name}>We launch in March.\n"
    soundfile.write(tmp_path / "talk.wav", sound, SAMPLE_RATE)
    (tmp_path / "talk.vtt").write_text(cues)
    (folder := tmp_path / "recording").mkdir()
    import_files([tmp_path / "talk.wav", tmp_path / "talk.vtt"], folder)
    return folder


def channels_heard(spectrogram):
    return [
        channel for channel, hertz in enumerate(HERTZ) if spectrogram[10:20][:, hertz // 250].mean() > -40
    ]
