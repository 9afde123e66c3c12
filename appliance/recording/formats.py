"""Telling which format a stored JSON file has, and refusing one that is too new."""

from pathlib import Path

from pydantic import BaseModel

from appliance.errors import InputError


class NewerFormatError(InputError, ValueError):
    """It is also a ValueError, so that whatever skips a damaged meeting skips this one too."""

    def __init__(self, path: Path, number: int) -> None:
        super().__init__(
            path, f"was written by a newer Roombox (format {number}); upgrade Roombox to open it"
        )


class _Numbered(BaseModel):
    format: int = 1


def format_of(path: Path, content: bytes, *, newest: int) -> int:
    number = _Numbered.model_validate_json(content).format
    if number > newest:
        raise NewerFormatError(path, number)
    return number
