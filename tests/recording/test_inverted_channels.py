"""A balanced microphone in a stereo socket gives one side upside down."""

import numpy as np
import soundfile

from appliance.meeting import SAMPLE_RATE
from appliance.recording.importer import import_files


def test_an_inverted_copy_doesnt_cancel_the_mix(tmp_path):
    voice = 0.1 * np.sin(np.arange(SAMPLE_RATE) / 10)
    soundfile.write(tmp_path / "balanced.wav", np.outer(voice, [1, -1]), SAMPLE_RATE)
    import_files([tmp_path / "balanced.wav"], tmp_path)
    np.testing.assert_allclose(soundfile.read(tmp_path / "mix.flac")[0], voice, atol=1e-4)
