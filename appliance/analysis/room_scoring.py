"""Running a room's own model: its branches, then the NV or the V-NV fusion (Nihei and Nakano, 4.2.3, 6.1)."""

import logging
import threading
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from appliance.analysis.branches import BRANCHES, FUSIONS, clips, strips
from appliance.analysis.room_model import Card, current
from appliance.config import Config
from appliance.errors import InputError
from appliance.inference.backends import CORES, Backend
from appliance.inference.engine import BackendError, Engine, ShapeRange, Shapes
from appliance.meeting import Utterance
from appliance.signals.streams import OF_SOUND, Sensed

log = logging.getLogger(__name__)

BRANCH_FEATURES = 128
FUSION_PART = 1024

Opinions = Mapping[str, np.ndarray]
"""By branch, (1 + BRANCH_FEATURES, utterances): its logit, then its features; zeros where it read nothing."""


def rescore(
    scored: list[Utterance], folder: Path, model_folder: Path, backend: Backend, config: Config
) -> tuple[list[Utterance], list[str]]:
    """The shipped model's result as the room's own model ranks it, and the inputs that this one read."""
    version = current(model_folder)
    if version is None or not scored:
        return scored, []
    try:
        model = RoomModel(version, backend)
    except InputError as error:  # Minutes by the shipped model are better than none.
        log.warning("The room's own model is not used: %s", error)
        return scored, []
    return model.rescore(scored, meeting_signals(folder, model.card.branches, config))


def shapes_of(name: str) -> Shapes:
    """For a branch or a fusion."""
    if name in BRANCHES:
        return BRANCHES[name].shapes
    count = len(FUSIONS[name])
    return {
        key: ShapeRange((1, rows, 1), (1, rows, 512), (1, rows, FUSION_PART))
        for key, rows in (("logits", 1 + count), ("features", count * BRANCH_FEATURES))
    }


def graph_path(version: Path, name: str) -> Path:
    return version / f"{name}.int8.onnx"


def logit(importance: np.ndarray) -> np.ndarray:
    share = np.clip(importance, 1e-4, 1 - 1e-4)
    return np.log(share / (1 - share)).astype(np.float32)


def fusion_inputs(name: str, shipped: np.ndarray, opinions: Opinions) -> dict[str, np.ndarray]:
    """`shipped` is the shipped model's logit for each utterance."""
    absent = np.zeros((1 + BRANCH_FEATURES, len(shipped)), np.float32)
    parts = [opinions.get(branch, absent) for branch in FUSIONS[name]]
    return {
        "logits": np.stack([shipped, *(part[0] for part in parts)])[None],
        "features": np.concatenate([part[1:] for part in parts])[None],
    }


def meeting_signals(folder: Path, branches: Iterable[str], config: Config) -> list[Sensed]:
    """The seats, if these branches read any. Their sensors are read as they score, under the meeting's claim."""
    if not any(BRANCHES[name].signal for name in branches):
        return []
    from appliance.signals.extract import sensed_seats

    return list(sensed_seats(folder, config))


class RoomModel:
    def __init__(self, version: Path, backend: Backend) -> None:
        self.card = Card.load(version)
        self._engines = {name: _load(version, name, backend) for name in (*self.card.branches, *FUSIONS)}

    def rescore(self, scored: list[Utterance], seats: Sequence[Sensed]) -> tuple[list[Utterance], list[str]]:
        return self.fuse(scored, self.opinions(scored, seats))

    def opinions(self, utterances: Sequence[Utterance], seats: Sequence[Sensed]) -> Opinions:
        """Of the branches that could read any utterance. Those of sound run beside the others."""
        ended = threading.Event()

        def opinion(name: str) -> np.ndarray:
            branch, rows = BRANCHES[name], np.zeros((1 + BRANCH_FEATURES, len(utterances)), np.float32)
            for numbers, inputs in strips(branch, clips(branch, utterances, seats)):
                if ended.is_set():
                    break
                rows[:, numbers] = self._engines[name].run(inputs)[0][0]
            return rows

        names = self.card.branches
        with ThreadPoolExecutor(1) as thread:
            try:
                heard = {
                    name: thread.submit(opinion, name) for name in names if BRANCHES[name].signal in OF_SOUND
                }
                others = {name: opinion(name) for name in names if name not in heard}
                found = {name: heard[name].result() if name in heard else others[name] for name in names}
            finally:
                ended.set()  # An interruption doesn't wait for the rest.
        return {name: rows for name, rows in found.items() if rows.any()}

    def fuse(self, scored: list[Utterance], opinions: Opinions) -> tuple[list[Utterance], list[str]]:
        """The room's model sets the order, and the shipped model's scores are dealt out again in that order.

        People mark what they like, so the share of important labels says nothing of the share of important
        utterances. This way a score, and the page's slider, mean the same under every model.
        """
        if not opinions:
            return scored, []
        importance = np.array([utterance.importance for utterance in scored])
        fused = self._fused("NV", logit(importance), opinions)
        if "V" in opinions:
            worded = opinions["V"].any(axis=0)
            fused[worded] = self._fused("V-NV", logit(importance), opinions)[worded]
        importance[np.lexsort((importance, fused))] = np.sort(importance)
        return (
            [replace(each, importance=float(score)) for each, score in zip(scored, importance, strict=True)],
            [BRANCHES[name].reads for name in opinions],
        )

    def _fused(self, name: str, shipped: np.ndarray, opinions: Opinions) -> np.ndarray:
        parts = []
        for first in range(0, len(shipped), FUSION_PART):
            part = slice(first, first + FUSION_PART)
            inputs = fusion_inputs(
                name, shipped[part], {key: rows[:, part] for key, rows in opinions.items()}
            )
            parts.append(self._engines[name].run(inputs)[0].ravel())
        return np.concatenate(parts)


def _load(version: Path, name: str, backend: Backend) -> Engine:
    path = graph_path(version, name)
    try:
        return backend.load(path, shapes_of(name), CORES)
    except BackendError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no other base.
        raise InputError(path, "missing or damaged; run `roombox train --back`") from error
