"""AMI's head gesture and focus of attention labels, as the signals that a camera or an IMU would give."""

from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

import numpy as np

from appliance.errors import InputError
from appliance.signals.streams import ELSEWHERE, NOD, SHAKE, TABLE, SeatSignals, Signal
from tools.corpora.spans import stream

AGENTS = "ABCD"
"""AMI's names for the people of a scenario meeting, in the order of their seats in `read_meeting`."""
_FORMS = {"nod": NOD, "nodshake": NOD, "shake": SHAKE}
# Some files give only a gesture's meaning. Where both are given, 98% of these have this form.
_MEANINGS = {"concord_signal": NOD, "discord_signal": SHAKE, "negative_signal": SHAKE}


def _gesture(label: Element) -> float:
    if label.get("type") == "off_camera":
        return np.nan
    return _FORMS.get(label.get("form", ""), _MEANINGS.get(label.get("type", ""), 0))


def _moving(label: Element) -> float:
    """Only communicative movements are labelled, so this is rarer than a sensor's "moving"."""
    return np.nan if label.get("type") == "off_camera" else label.get("type") != "no_comm_head"


def _attention(label: Element) -> float:
    if label.get("type") == "person":
        return AGENTS.index(label.attrib["nxt_agent"])
    return TABLE if label.get("place") == "table" else ELSEWHERE


_LAYERS: dict[Signal, tuple[str, str, Callable[[Element], float]]] = {
    "gesture": ("headGesture", "head", _gesture),
    "moving": ("headGesture", "head", _moving),
    "attention": ("focus", "foa", _attention),
}


def read_heads(corpora: Path, name: str) -> list[SeatSignals]:
    """Each seat's gesture, moving and attention, where they were annotated."""
    seats: list[SeatSignals] = [{} for _ in AGENTS]
    for signal, (folder, tag, value) in _LAYERS.items():
        for seat, agent in zip(seats, AGENTS, strict=True):
            file = corpora / "ami" / folder / f"{name}.{agent}.{tag}.xml"
            try:
                labels = parse(file).findall(f"{tag}[@starttime][@endtime]") if file.exists() else []
            except ParseError as error:
                raise InputError(file, f"not valid XML: {error}") from None
            spans = [(float(e.attrib["starttime"]), float(e.attrib["endtime"]), value(e)) for e in labels]
            if spans:
                seat[signal] = stream(signal, spans)
    return seats
