"""How far the recognised words' times are from a reference's.

    python -m tools.evaluation.word_times CLIPS [--model small]

The folder has one-channel English clips as FLAC, and a words.tsv with the columns clip, person, start, end and word.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from appliance.config.processing import SpeechSettings
from appliance.speech.recognisers.table import MODELS
from tools.evaluation.speech import hear
from tools.evaluation.transcripts import read_reference, word_time_errors


def clip_time_errors(folder: Path, settings: SpeechSettings, clips: Sequence[str]) -> np.ndarray:
    """(words, 2): how many seconds late each correct word's start and end are."""
    return np.concatenate(
        [
            word_time_errors(
                read_reference(folder / "words.tsv", clip),
                hear(soundfile.read(folder / f"{clip}.flac")[0][None], settings),
            )
            for clip in clips
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clips", type=Path)
    parser.add_argument("--model", choices=MODELS, default="base")
    arguments = parser.parse_args()
    clips = sorted(file.stem for file in arguments.clips.glob("*.flac"))
    model, settings = MODELS[arguments.model], SpeechSettings(model=arguments.model, language="en")
    # The reference is English, so each of the model's recognisers takes the English one's place in turn.
    for role, recogniser in (("English", model.english), ("other languages", model.other_languages)):
        MODELS[arguments.model] = replace(model, english=recogniser)
        errors = np.abs(clip_time_errors(arguments.clips, settings, clips))
        print(f"The recogniser for {role}, {len(errors)} words")
        for edge, column in zip(("Starts", "Ends"), errors.T, strict=True):
            median, mean, near = 1000 * np.median(column), 1000 * column.mean(), np.mean(column <= 0.2)
            print(f"  {edge}: median {median:.0f} ms, mean {mean:.0f} ms, {near:.0%} within 200 ms")


if __name__ == "__main__":
    main()
