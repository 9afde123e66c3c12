"""What head gestures, attention and prosody add to the shipped model, on the training meetings.

    python -m tools.train_importance CORPORA --cross-validate 3 --scores SCORES
    python -m tools.comparison.inputs CORPORA SCORES

A second model learns to correct the out-of-fold logits in SCORES from one input, cross-validated by group.
"""

import argparse
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from scipy.special import expit
from sklearn.base import RegressorMixin
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge

from appliance.errors import InputError, RoomboxError
from appliance.signals.streams import NOD, RATES, SHAKE, SeatSignals, Signal
from tools.comparison.meetings import Observed, annotated_signals, group_folds, labels_of
from tools.comparison.nonverbal import AT_RANK, attention_features
from tools.comparison.tables import RANKING, markdown, resampled, with_intervals
from tools.comparison.windows import Windows, known_mean, ratio, where_known
from tools.corpora.summaries import read_split

FOLDS = 6
WRONG_SHARE = 0.3
_AROUND_S = 3.0
Table = dict[Observed, np.ndarray]


def _gestures(windows: Windows) -> np.ndarray:
    gesture = windows.frames("gesture")
    shares = [windows.mean("gesture", where_known(gesture == kind, gesture)) for kind in (NOD, SHAKE)]
    return np.stack([*shares, windows.mean("moving", windows.frames("moving"))], axis=-1)


def _attention(windows: Windows) -> np.ndarray:
    return attention_features(windows)[..., :AT_RANK]


def _prosody(windows: Windows) -> np.ndarray:
    signals: tuple[Signal, ...] = ("intensity", "pitch")
    return np.concatenate([windows.statistics(each, windows.frames(each)) for each in signals], axis=-1)


class Input(NamedTuple):
    corpus: str
    signal: Signal
    """Only meetings that have this signal are used."""
    measure: Callable[[Windows], np.ndarray]
    """Gives (seats, utterances, features)."""


INPUTS = {
    "Head gestures": Input("ami", "gesture", _gestures),
    "Attention": Input("ami", "attention", _attention),
    "Prosody": Input("icsi", "intensity", _prosody),
}
LEARNERS: dict[str, Callable[[], RegressorMixin]] = {
    # The penalty expects a feature's standard deviation to be worth about 0.05 logits.
    "linear": lambda: Ridge(alpha=400),
    "trees": lambda: HistGradientBoostingRegressor(
        max_iter=60,
        learning_rate=0.05,
        max_depth=3,
        min_samples_leaf=100,
        l2_regularization=50,
        early_stopping=False,
    ),
}


def features(source: Input, meeting: Observed, signals: Sequence[SeatSignals]) -> np.ndarray:
    """The speaker's and the listeners' measures during, before and after each utterance.

    They are standardised within the meeting, which removes a sensor's scale and an annotator's habits.
    """
    utterances = meeting.examples.utterances
    start, end = Windows(utterances, signals).times.T
    columns = []
    for times in (np.c_[start, end], np.c_[start - _AROUND_S, start], np.c_[end, end + _AROUND_S]):
        windows = Windows(utterances, signals, times)
        measured = source.measure(windows)
        columns += [windows.of_speaker(measured), windows.of_others(measured)]
    table = np.hstack(columns)
    table -= known_mean(table)
    table = np.nan_to_num(ratio(table, np.sqrt(known_mean(table**2)))).clip(-4, 4)
    # With many distinct values, the trees are slow to find weighted quantiles.
    return table.round(1)


def confuse(signals: Sequence[SeatSignals], share: float, chance: np.random.Generator) -> list[SeatSignals]:
    """Simulate a faulty sensor: this share of seconds is replaced by other seconds of the same person."""

    def confused(stream: np.ndarray, rate: int) -> np.ndarray:
        known = np.flatnonzero(~np.isnan(stream))
        seconds = known[: len(known) // rate * rate].reshape(-1, rate)
        wrong = seconds[chance.random(len(seconds)) < share]
        result = stream.copy()
        result[wrong] = stream[chance.permutation(wrong)]
        return result

    return [{signal: confused(stream, RATES[signal]) for signal, stream in seat.items()} for seat in signals]


def _corrections(meeting: Observed, logits: np.ndarray) -> np.ndarray:
    """The targets and the weights of one Newton step of the log loss.

    The meeting's mean correction is taken out. It reflects how long a summary its annotator made, and trees
    would learn it by recognising the meeting.
    """
    expected = expit(logits.clip(-8, 8))
    weights = expected * (1 - expected)
    steps = (meeting.labels - expected) / weights
    return np.array([steps - np.average(steps, weights=weights), weights])


def stack(learner: str, logits: Table, learned_from: Table, *scored_on: Table) -> list[list[np.ndarray]]:
    """For each of `scored_on`, the meetings' logits as corrected by a model that never saw their group."""
    meetings = list(logits)
    corrected: list[Table] = [{} for _ in scored_on]
    for training, test in group_folds(meetings, min(FOLDS, len({meeting.group for meeting in meetings}))):
        table = np.concatenate([np.c_[logits[meeting], learned_from[meeting]] for meeting in training])
        targets = np.hstack([_corrections(meeting, logits[meeting]) for meeting in training])
        model = LEARNERS[learner]().fit(table, *targets)
        for result, given in zip(corrected, scored_on, strict=True):
            result.update(
                {each: logits[each] + model.predict(np.c_[logits[each], given[each]]) for each in test}
            )
    return [[result[meeting] for meeting in meetings] for result in corrected]


def gains(source: Input, logits: Table) -> Iterator[tuple[str, str, np.ndarray]]:
    """For each learner and condition, the gain in `resampled` over the same learner without the input."""
    meetings, chance = list(logits), np.random.default_rng(0)
    exact, faulty, scrambled = (
        {each: features(source, each, confuse(each.signals, share, chance)) for each in meetings}
        for share in (0, WRONG_SHARE, 1)
    )
    nothing = {meeting: table[:, :0] for meeting, table in exact.items()}
    conditions = ("as annotated", f"{WRONG_SHARE:.0%} wrong", "scrambled")
    for learner in LEARNERS:
        without = resampled(meetings, *stack(learner, logits, nothing, nothing))
        scores = stack(learner, logits, exact, exact, faulty) + stack(learner, logits, scrambled, scrambled)
        for condition, each in zip(conditions, scores, strict=True):
            yield learner, condition, resampled(meetings, each) - without


def report(name: str, logits: Table) -> str:
    meetings = list(logits)
    alone = zip(RANKING, resampled(meetings, list(logits.values()))[0], strict=True)
    rows = [[*row, *with_intervals(gain, "+.4f")] for *row, gain in gains(INPUTS[name], logits)]
    return (
        f"{name}: {len(meetings)} meetings in {len({each.group for each in meetings})} groups, "
        f"{len(labels_of(meetings))} utterances. The logits alone: "
        + ", ".join(f"{measure} {value:.3f}" for measure, value in alone)
        + f".\n\n{markdown(['Learner', 'Input', *(f'Gain in {measure}' for measure in RANKING)], rows)}\n"
    )


def _logits(meeting: Observed, scores: Mapping[str, np.ndarray], file: Path) -> np.ndarray:
    logits = scores.get(meeting.name)
    if logits is None or logits.shape != meeting.labels.shape or not np.isfinite(logits).all():
        raise InputError(file, f"needs a logit for each of {meeting.name}'s {len(meeting.labels)} utterances")
    return logits.astype(float)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("scores", type=Path, help="an .npz of out-of-fold logits, by meeting")
    parser.add_argument("--corpus", choices=("ami", "icsi"), help="measure only this corpus's inputs")
    arguments = parser.parse_args(argv)
    try:
        with arguments.scores.open("rb") as file:
            scores = dict(np.lib.npyio.NpzFile(file))
    except (OSError, ValueError, BadZipFile) as error:
        raise SystemExit(f"{arguments.scores}: not a readable .npz file ({error})") from None
    try:
        for corpus in [arguments.corpus] if arguments.corpus else ["ami", "icsi"]:
            meetings = [
                Observed.of(each, annotated_signals(arguments.corpora, each))
                for each in read_split(arguments.corpora, corpus, "training")
            ]
            for name, source in INPUTS.items():
                chosen = [each for each in meetings if each.has(source.signal)]
                if chosen:
                    logits = {each: _logits(each, scores, arguments.scores) for each in chosen}
                    print(report(name, logits), flush=True)
                elif source.corpus == corpus:
                    print(f"{name}: no training meeting has these annotations.\n")
    except RoomboxError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
