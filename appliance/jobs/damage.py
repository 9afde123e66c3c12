"""Finding the damaged file that a failure on a meeting came from."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from appliance.errors import InputError, RoomboxError
from appliance.recording.folder import MANIFEST, MIX, TRANSCRIPT, Recording, load_transcript
from appliance.recording.journal import RAW, Journal, has_journal


@contextmanager
def naming_damage(folder: Path) -> Iterator[None]:
    """If the block fails and a file of the meeting is damaged, the error names that file and the remedy."""
    try:
        yield
    except Exception as error:
        raise named_damage(folder, error) from error.__cause__


def named_damage(folder: Path, error: BaseException) -> BaseException:
    """If the error is unexpected and a file is damaged, an error that names the file; else the error itself."""
    if isinstance(error, Exception) and not isinstance(error, RoomboxError | sqlite3.Error):
        try:
            _check_files(folder)
        except InputError as damage:
            return damage
    return error


def _check_files(folder: Path) -> None:
    if has_journal(folder):
        _check(folder, RAW, lambda _: Journal.load(folder))
    if not (folder / MANIFEST).exists() and (has_journal(folder) or not folder.exists()):
        return
    _check(folder, MANIFEST, lambda _: Recording.load(folder))
    if (folder / TRANSCRIPT).exists():
        _check(folder, TRANSCRIPT, load_transcript)
    for path in [*Recording.load(folder).audio_files(folder), *folder.glob(MIX)]:
        _check(folder, path.name, _decode)


def _check(folder: Path, name: str, read: Callable[[Path], object]) -> None:
    path = folder / name
    anew = f"`roombox delete {folder.name}` and bring the meeting's files again"
    if name == MANIFEST and not path.exists():
        raise InputError(path, f"is missing, as after an import that was interrupted; {anew}") from None
    try:
        read(path)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        state = "damaged" if path.exists() else "missing"
        raise InputError(path, f"is {state}; copy it back from a backup, or {anew}") from error


def _decode(path: Path) -> None:
    from appliance.recording.audio import read_audio

    for _ in read_audio([path], 60):
        pass
