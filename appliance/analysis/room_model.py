"""A room's own importance models, which `roombox train` fits: where they are kept.

    models/importance/N/card.json    what model N reads, and which meetings it was trained on
    models/importance/N/*.onnx       a quantized graph for each of its branches, and the two fusions

The highest number is in use. With none, the shipped model decides alone.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from appliance.errors import InputError, RoomboxError
from appliance.system.files import sync
from appliance.system.locks import locked

MODELS = "models"
"""In the data folder."""
_VERSIONS, _DRAFT, _CARD = "importance", "draft", "card.json"


class Card(BaseModel):
    format: Literal[1] = 1
    trained_at: str
    branches: list[Literal["HS", "SS", "SI", "HP", "V"]]
    trained_on: list[str]
    """Meeting ids. A later model is never compared with this one on them."""

    @classmethod
    def load(cls, version: Path) -> Card:
        try:
            return cls.model_validate_json((version / _CARD).read_bytes())
        except (OSError, ValidationError):
            raise InputError(
                version, "damaged, or from a newer Roombox; run `roombox train --back`"
            ) from None

    def save(self, version: Path) -> None:
        (version / _CARD).write_text(self.model_dump_json(indent=1), encoding="utf-8")


def current(model_folder: Path) -> Path | None:
    versions = [path for path in (model_folder / _VERSIONS).glob("*") if path.name.isdecimal()]
    return max(versions, key=lambda path: int(path.name), default=None)


def title(version: Path | None) -> str:
    return f"the room's model {version.name}" if version else "the shipped model"


@contextmanager
def drafting(model_folder: Path) -> Iterator[Path]:
    """Lock the room's models, and give an empty folder that is deleted afterwards unless it is `adopt`ed."""
    draft = model_folder / _VERSIONS / _DRAFT
    draft.parent.mkdir(parents=True, exist_ok=True)
    with locked(draft.parent, RoomboxError("another `roombox train` is running; try again when it ends")):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def adopt(draft: Path) -> Path:
    """Put the draft in use, in one step that a power cut can't leave half done."""
    latest = current(draft.parents[1])
    version = draft.with_name(str(int(latest.name) + 1 if latest else 1))
    for path in [*draft.iterdir(), draft]:
        sync(path)
    draft.rename(version)
    sync(version.parent)
    return version


def go_back(model_folder: Path) -> Path | None:
    """Discard the model in use. Gives the one before it."""
    with drafting(model_folder) as draft:
        version = current(model_folder)
        if version is None:
            raise RoomboxError("the shipped model is in use, so there is nothing to go back from")
        version.replace(draft)
        sync(draft.parent)
        return current(model_folder)
