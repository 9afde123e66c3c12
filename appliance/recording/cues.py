"""What every kind of transcript is read into."""

from pathlib import Path
from typing import NamedTuple

from appliance.errors import InputError

MAX_CUES = 100_000
NOTICE_LABEL = "[Roombox notice]"
"""Starts the cue of an exported SRT file that holds the meeting's notices, which nobody said."""


class Cue(NamedTuple):
    start_s: float
    end_s: float
    name: str
    """Empty where the file doesn't say who spoke."""
    text: str


def check_count(path: Path, cues: int) -> None:
    if cues > MAX_CUES:
        raise InputError(path, f"has {cues:,} cues, and the limit is {MAX_CUES:,}")
