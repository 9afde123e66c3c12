"""The transcript that came with a meeting: each cue is one utterance, and each name one person."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from appliance.errors import InputError
from appliance.meeting import MAX_PEOPLE, Participant, Transcript, Utterance, clock
from appliance.recording import captions, speech_tiers
from appliance.recording.cues import Cue, check_count

READERS = {
    ".vtt": captions.read_cues,
    ".srt": captions.read_cues,
    ".eaf": speech_tiers.read_cues,
    ".textgrid": speech_tiers.read_cues,
}
MAX_MEGABYTES = 50
UNKNOWN_SPEAKER = "Unknown speaker"


def read_transcript(paths: Sequence[Path]) -> Transcript:
    """From one file, or from a file for each speaker."""
    cues: list[Cue] = []
    spellings: dict[
        str, str
    ] = {}  # One name may be spelt two ways: macOS stores accents as separate characters.
    for path in paths:
        more = [
            cue._replace(name=spellings.setdefault(unicodedata.normalize("NFKC", cue.name), cue.name))
            for cue in _read(path)
        ]
        earlier, names = {cue.name for cue in cues}, {cue.name for cue in more}
        if cues and (earlier & names or "" in earlier | names):
            raise InputError(
                path, f"a meeting has one transcript ({paths[0].name}), unless each names different speakers"
            )
        if (speakers := len(earlier | names)) > MAX_PEOPLE:
            raise InputError(path, f"names {speakers} speakers, and the limit is {MAX_PEOPLE}")
        cues += more
        check_count(path, len(cues))
    seats: dict[str, int] = {}
    utterances = [
        Utterance(
            seat=seats.setdefault(cue.name or UNKNOWN_SPEAKER, len(seats)),
            start_s=round(cue.start_s, 3),
            end_s=round(cue.end_s, 3),
            text=cue.text,
        )
        for cue in sorted(cues, key=lambda cue: cue.start_s)
    ]
    named = any(cue.name for cue in cues)
    participants = [Participant(seat, name) for name, seat in seats.items()] if named else []
    return Transcript(participants=participants, utterances=utterances)


def _read(path: Path) -> list[Cue]:
    if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
        raise InputError(path, f"a transcript may be at most {MAX_MEGABYTES} MB")
    cues = [cue for cue in READERS[path.suffix.lower()](path) if cue.text]
    if not cues:
        raise InputError(path, "the transcript has no cues")
    for cue in cues:
        if cue.end_s < cue.start_s:
            raise InputError(path, f"the cue at {clock(cue.start_s)} ends before it starts")
    return cues
