"""The result of one of the doctor's checks."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    subject: str
    result: str
    remedy: str | None = None
    verdict: Literal["ok", "warn", "FAIL"] = "ok"
