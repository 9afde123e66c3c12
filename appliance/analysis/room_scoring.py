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
from appliance.errors import InputError
from appliance.inference.backends import CORES, Backend
from appliance.inference.engine import BackendError, Engine, ShapeRange, Shapes
from appliance.meeting import Utterance
from appliance.signals.meeting import MeetingSignals, ReadSignals
from appliance.signals.streams import OF_SOUND

log = logging.getLogger(__name__)

BRANCH_FEATURES = 128
FUSION_PART = 1024

BranchOutputs = Mapping[str, np.ndarray]
"""By branch, (1 + BRANCH_FEATURES, utterances): its logit, then its features; zeros where it read nothing."""


def rescore(
    scored: list[Utterance], read_signals: ReadSignals, model_folder: Path, backend: Backend
) -> tuple[list[Utterance], list[str]]:
    """The utterances as the room's own model ranks them, if there is one, and the inputs that it read."""
    version = current(model_folder)
    if version is None or not scored:
        return scored, []
    try:
        model = RoomModel(version, backend)
    except InputError as error:  # Minutes by the shipped model are better than none.
        log.warning("The room's own model is not used: %s", error)
        return scored, []
    return model.rescore(scored, needed_signals(model.card.branches, read_signals))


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


def fusion_inputs(name: str, shipped: np.ndarray, outputs: BranchOutputs) -> dict[str, np.ndarray]:
    """`shipped` is the shipped model's logit for each utterance."""
    absent = np.zeros((1 + BRANCH_FEATURES, len(shipped)), np.float32)
    parts = [outputs.get(branch, absent) for branch in FUSIONS[name]]
    return {
        "logits": np.stack([shipped, *(part[0] for part in parts)])[None],
        "features": np.concatenate([part[1:] for part in parts])[None],
    }


def needed_signals(branches: Iterable[str], read_signals: ReadSignals) -> MeetingSignals:
    """The meeting's signals, or none if these branches read only words."""
    return read_signals() if any(BRANCHES[name].signal for name in branches) else MeetingSignals({})


class RoomModel:
    def __init__(self, version: Path, backend: Backend) -> None:
        self.card = Card.load(version)
        self._engines = {name: _load(version, name, backend) for name in (*self.card.branches, *FUSIONS)}

    def rescore(self, scored: list[Utterance], signals: MeetingSignals) -> tuple[list[Utterance], list[str]]:
        return self.fuse(scored, self.run_branches(scored, signals))

    def run_branches(self, utterances: Sequence[Utterance], signals: MeetingSignals) -> BranchOutputs:
        """The outputs of the branches that could read any utterance. The sound branches run in a second thread."""
        ended = threading.Event()

        def run(name: str) -> np.ndarray:
            branch, rows = BRANCHES[name], np.zeros((1 + BRANCH_FEATURES, len(utterances)), np.float32)
            for numbers, inputs in strips(branch, clips(branch, utterances, signals)):
                if ended.is_set():
                    break
                rows[:, numbers] = self._engines[name].run(inputs)[0][0]
            return rows

        names = self.card.branches
        with ThreadPoolExecutor(1) as thread:
            try:
                heard = {
                    name: thread.submit(run, name) for name in names if BRANCHES[name].signal in OF_SOUND
                }
                others = {name: run(name) for name in names if name not in heard}
                found = {name: heard[name].result() if name in heard else others[name] for name in names}
            finally:
                ended.set()  # After an interruption, this stops the second thread.
        return {name: rows for name, rows in found.items() if rows.any()}

    def fuse(self, scored: list[Utterance], outputs: BranchOutputs) -> tuple[list[Utterance], list[str]]:
        """The room's model ranks the utterances, and the shipped model's scores are reassigned by that rank.

        People mark what they like, so the share of important labels says nothing of the share of important
        utterances. This way a score, and the page's slider, mean the same under every model.
        """
        if not outputs:
            return scored, []
        importance = np.array([utterance.importance for utterance in scored])
        fused = self._fused("NV", logit(importance), outputs)
        if "V" in outputs:
            worded = outputs["V"].any(axis=0)
            fused[worded] = self._fused("V-NV", logit(importance), outputs)[worded]
        importance[np.lexsort((importance, fused))] = np.sort(importance)
        return (
            [replace(each, importance=float(score)) for each, score in zip(scored, importance, strict=True)],
            [BRANCHES[name].reads for name in outputs],
        )

    def _fused(self, name: str, shipped: np.ndarray, outputs: BranchOutputs) -> np.ndarray:
        parts = []
        for first in range(0, len(shipped), FUSION_PART):
            part = slice(first, first + FUSION_PART)
            inputs = fusion_inputs(name, shipped[part], {key: rows[:, part] for key, rows in outputs.items()})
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
