"""A round of `roombox train`: fit a model to the room's labels, and use it if it beats the current one."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from appliance.analysis import room_model
from appliance.analysis.branches import BRANCHES, clips
from appliance.analysis.importance import ImportanceModel
from appliance.analysis.room_model import MODELS, Card
from appliance.analysis.room_scoring import RoomModel, logit, needed_signals
from appliance.inference.backends import Backend, open_backend
from appliance.meeting import Progress, Utterance
from appliance.signals.extract import read_signals
from appliance.signals.meeting import MeetingSignals
from appliance.store import claims, edits
from appliance.store.library import Library
from appliance.training.comparison import Comparison, compare
from appliance.training.room_fit import BranchResult, RoomExamples, fit_room
from appliance.training.room_labels import Labelled

Reading = tuple[Labelled, list[Utterance], MeetingSignals]
"""A meeting, its utterances as the shipped model scores them, and its signals, valid until the next is read."""


@dataclass(frozen=True)
class Round:
    branches: list[BranchResult]
    comparison: Comparison | None
    """None when no branch learned anything that the shipped model doesn't know."""


def train_room(
    library: Library,
    training: Sequence[Labelled],
    held_out: Sequence[Labelled],
    draft: Path,
    progress: Progress,
) -> Round:
    """The model that is compared is the quantized one, and it goes into use exactly as it was compared."""
    backend = open_backend(library.config.inference)
    version = room_model.current(library.root / MODELS)
    current = RoomModel(version, backend) if version else None
    readings = _read(library, training, BRANCHES, backend, lambda done: progress("Reading signals", done))
    results = fit_room(_examples(readings), draft, progress)
    used = [result.name for result in results if result.used]
    if not used:
        return Round(results, None)
    trained_at = datetime.now().astimezone().isoformat(timespec="seconds")
    card = {"trained_at": trained_at, "branches": used, "trained_on": [meeting.id for meeting in training]}
    Card.model_validate(card).save(draft)

    new, columns = RoomModel(draft, backend), []
    needed = {*used, *(current.card.branches if current else ())}
    for meeting, scored, signals in _read(
        library, held_out, needed, backend, lambda done: progress("Comparing", done)
    ):
        rivals = [model.rescore(scored, signals)[0] if model else scored for model in (current, new)]
        table = np.array([meeting.verdicts, *([each.importance for each in rival] for rival in rivals)])
        columns.append(table[:, np.isfinite(meeting.verdicts)])
    verdicts, before, after = np.hstack(columns)
    comparison = compare(verdicts == 1, before, after)
    if comparison.better:
        room_model.adopt(draft)
    return Round(results, comparison)


def _read(
    library: Library,
    meetings: Sequence[Labelled],
    branches: Collection[str],
    backend: Backend,
    report: Callable[[float], None],
) -> Iterator[Reading]:
    shipped = ImportanceModel(backend)
    for number, meeting in enumerate(meetings):
        report(number / len(meetings))
        # The stored scores may be a room model's, and training needs the shipped model's.
        scored = shipped.score(meeting.utterances)
        with claims.claim_stored(library, meeting.id, wait=True):
            merged = edits.load(library.db, meeting.id).merged
            read = partial(read_signals, library.folder(meeting.id), library.config, merged)
            yield meeting, scored, needed_signals(branches, read)


def _examples(readings: Iterator[Reading]) -> RoomExamples:
    """Only the labelled utterances' clips are kept."""
    important: list[bool] = []
    importance: list[float] = []
    found: dict[str, dict[int, np.ndarray]] = {name: {} for name in BRANCHES}
    for meeting, scored, signals in readings:
        known = np.flatnonzero(np.isfinite(meeting.verdicts))
        utterances = [scored[index] for index in known]
        for name, branch in BRANCHES.items():
            for index, clip in clips(branch, utterances, signals):
                found[name][len(important) + index] = clip.astype(np.float16) if branch.signal else clip
        important += (meeting.verdicts[known] == 1).tolist()
        importance += [utterance.importance for utterance in utterances]
    return RoomExamples(np.array(important), logit(np.array(importance)), found)
