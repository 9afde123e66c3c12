"""A sound file that lost its end is read as far as it goes, and its meeting says so."""

import numpy as np
import pytest
import soundfile

from appliance.analysis.notices import recording_notices
from appliance.recording.importer import import_files


def notices(tmp_path, kind, change):
    path = tmp_path / "meeting.wav"
    soundfile.write(path, 0.1 * np.sin(np.arange(160_000) / 9), 16_000, format=kind)
    path.write_bytes(change(path.read_bytes()))
    (folder := tmp_path / "recording").mkdir()
    return recording_notices(import_files([path], folder))


@pytest.mark.parametrize("kind", ["WAV", "RF64", "AIFF"])
def test_an_interrupted_copy_gets_a_notice(tmp_path, kind):
    (notice,) = notices(tmp_path, kind, lambda data: data[:100_000])
    assert notice.startswith("The recording was cut short at 0:03 because its file is incomplete")


@pytest.mark.parametrize("size", [320_036, 0x7FFFF024, 0x80000024, 0xFFFFFFFF])
def test_a_whole_file_gets_none_even_if_it_was_written_to_a_pipe(tmp_path, size):
    assert notices(tmp_path, "WAV", lambda data: data[:4] + size.to_bytes(4, "little") + data[8:]) == []
