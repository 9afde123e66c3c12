"""The tiers of an ELAN or Praat file."""

import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pympi import Eaf, TextGrid

from appliance.errors import InputError
from appliance.system.text import read_text

# pympi reads only the digits at the end of a time, so it would take 5e-05 for 5, and -0.2 for 0.2.
_ABOUT_ZERO = re.compile(r"^([^\S\n]*(?:x(?:min|max) ?= ?)?)(?:-[\d.e-]+|[\d.]+e-\d+)(?=\s*$)", re.MULTILINE)


class Annotation(NamedTuple):
    start_s: float
    """Negative where the file gives it no time."""
    end_s: float
    value: str
    aligned: bool = True
    """Whether it has times of its own, rather than those of the annotation that it refers to."""


@dataclass(frozen=True)
class Tier:
    name: str
    annotations: list[Annotation]
    participant: str = ""
    annotator: str = ""
    parent: str = ""
    type: str = ""


def read_eaf(path: Path) -> tuple[list[Tier], dict[str, str | None]]:
    """Also gives the file's properties."""
    try:
        eaf = Eaf(path.absolute(), suppress_version_warning=True)
        return [_eaf_tier(eaf, name) for name in eaf.tiers], dict(eaf.properties)
    except OSError:
        raise
    except Exception as error:  # pympi raises plain Exception, or KeyError for what is missing.
        raise InputError(path, "not a complete ELAN (.eaf) file; does it open in ELAN?") from error


def _eaf_tier(eaf: Eaf, name: str) -> Tier:
    def span(key: str) -> tuple[float, float]:
        aligned, references, *_ = eaf.tiers[eaf.annotations[key]]
        if key in references:
            return span(references[key][0])
        start_ms, end_ms = (eaf.timeslots[slot] for slot in aligned[key][:2])
        return (-1, -1) if None in (start_ms, end_ms) else (start_ms / 1000, end_ms / 1000)

    aligned, references, attributes, _ = eaf.tiers[name]
    return Tier(
        name,
        [Annotation(*span(key), each[2]) for key, each in aligned.items()]
        + [Annotation(*span(key), each[1], aligned=False) for key, each in references.items()],
        participant=attributes.get("PARTICIPANT", "").strip(),
        annotator=attributes.get("ANNOTATOR", "").strip(),
        parent=attributes.get("PARENT_REF", ""),
        type=attributes.get("LINGUISTIC_TYPE_REF", ""),
    )


def read_textgrid(path: Path) -> list[Tier]:
    """Its interval tiers."""
    data = path.read_bytes()
    if not data.startswith(b"ooBinaryFile"):
        data = _ABOUT_ZERO.sub(r"\g<1>0", read_text(path).strip()).encode(errors="replace")
    grid = TextGrid(xmax=0)
    try:
        grid.from_file(io.BytesIO(data), "utf-8")
    except Exception as error:  # pympi raises many kinds of error on a damaged file.
        raise InputError(path, "not a complete TextGrid; does it open in Praat?") from error
    return [
        Tier(tier.name, [Annotation(*interval) for interval in tier.intervals])
        for tier in grid.tiers
        if tier.tier_type == "IntervalTier"
    ]
