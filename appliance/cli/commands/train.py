"""The command with which a room learns from its own meetings."""

from __future__ import annotations

from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from appliance.cli.context import JsonFlag, print_json, printable, progress_bar
from appliance.errors import RoomboxError

if TYPE_CHECKING:
    from appliance.store.library import Library
    from appliance.training.room_labels import Labelled

app = typer.Typer()

LOW_KAPPA = 0.4
"""The paper left out labellers who agreed less than this (3.4)."""


class _Report:
    """Lines for people, and the same facts for `--json`, which moves the lines to standard error."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.facts: dict[str, Any] = {}

    def say(self, *lines: str, **facts: Any) -> None:
        self.facts.update(facts)
        for line in lines:
            typer.echo(printable(line), err=self.as_json)


@app.command()
def train(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="ELAN files to import first.")
    ] = None,
    meeting: Annotated[
        str | None, typer.Option(metavar="ID", help="The files' meeting, unless Roombox exported them.")
    ] = None,
    labeller: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, the tier's annotator or the file's name.")
    ] = None,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A tier that holds labels. May be repeated.")
    ] = None,
    forget: Annotated[str | None, typer.Option(metavar="NAME", help="Remove a labeller's labels.")] = None,
    labels_only: Annotated[
        bool, typer.Option("--labels-only", help="Import and count the labels, but don't train.")
    ] = False,
    back: Annotated[
        bool, typer.Option("--back", help="Discard the model in use for the one before.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Learn from this room's labelled meetings, and switch to the new model if it is better."""
    from appliance.analysis import room_model

    if not paths and (meeting or labeller or tier):
        raise RoomboxError("--meeting, --labeller and --tier describe ELAN files; name the files too")
    if back and (paths or forget or labels_only):
        raise RoomboxError("--back changes no labels; use it alone")
    library, report = context.obj.library, _Report(as_json)
    models = library.root / room_model.MODELS
    if back:
        room_model.go_back(models)
    else:
        if forget:
            _forget(library, forget, report)
        if paths:
            _require("pympi")
            from appliance.training.elan import import_labels

            report.say(*import_labels(library, paths, meeting, labeller, tier or ()))
        labelled = _count_labels(library, report)
        if not labels_only:
            _learn(library, labelled, report)
    version = room_model.current(models)
    report.say(f"In use: {room_model.title(version)}.", model=int(version.name) if version else None)
    if as_json:
        print_json(report.facts)


def _require(module: str) -> None:
    if find_spec(module) is None:
        raise RoomboxError("training needs more packages: install Roombox with its `training` extra")


def _forget(library: Library, labeller: str, report: _Report) -> None:
    from appliance.store import labels

    if not (count := labels.forget(library.db, labeller)):
        raise RoomboxError(f"no labels were imported under the name {labeller!r}")
    report.say(f"Removed the labels by {labeller} from {_meetings(count)}.")


def _count_labels(library: Library, report: _Report) -> list[Labelled]:
    from appliance.training.room_labels import agreements, read_labelled

    labelled = read_labelled(library)
    important, other = (int(sum(meeting.counts[kind] for meeting in labelled)) for kind in (0, 1))
    labellers = sorted({name for meeting in labelled for name in meeting.votes})
    pairs = list(agreements(labelled))
    report.say(
        f"Labels: {important} important and {other} not, in {_meetings(len(labelled))}"
        + (f", from {', '.join(labellers)}." if labellers else "."),
        *(
            f"  {' and '.join(pair.labellers)}: kappa {pair.kappa:.2f} on {pair.utterances} utterances"
            + " (low)" * (pair.kappa < LOW_KAPPA)
            for pair in pairs
        ),
        labels={"important": important, "not_important": other, "meetings": len(labelled)},
        agreement=list(map(asdict, pairs)),
    )
    return labelled


def _learn(library: Library, labelled: list[Labelled], report: _Report) -> None:
    _require("torch")
    from appliance.training.interest import fit_room_interest
    from appliance.training.room_labels import TooFewLabelsError

    if interest := fit_room_interest(library):
        report.say(interest, interest=interest)
    try:
        _learn_importance(library, labelled, report)
    except TooFewLabelsError as error:
        if not interest:
            raise
        report.say(f"Importance: {error}.", switched=False)  # A room may rate its meetings and mark nothing.


def _learn_importance(library: Library, labelled: list[Labelled], report: _Report) -> None:
    from appliance.analysis import room_model
    from appliance.training.room_labels import divide

    models = library.root / room_model.MODELS
    with room_model.drafting(models) as draft:
        version = room_model.current(models)
        training, held_out = divide(labelled, room_model.Card.load(version).trained_on if version else ())
        from appliance.analysis.branches import BRANCHES
        from appliance.training.room import train_room

        report.say(
            f"Training on {_meetings(len(training))}, and holding out {len(held_out)} to compare on.",
            trained_on=[meeting.id for meeting in training],
            held_out=[meeting.id for meeting in held_out],
        )
        with progress_bar() as progress:
            result = train_room(library, training, held_out, draft, progress)
    report.say(
        *(
            f"  {each.name:<3}{BRANCHES[each.name].reads:<18}AUROC {each.auroc:.3f}  "
            + ("used" if each.used else "adds nothing")
            for each in result.branches
        ),
        branches=list(map(asdict, result.branches)),
    )
    found = result.comparison
    if found is None:
        report.say("No input adds to the shipped model, so nothing changes.", comparison=None, switched=False)
        return
    report.say(
        f"On the held-out meetings: AUROC {found.new:.3f} for the new model, and {found.current:.3f} for "
        f"{room_model.title(version)} (difference {found.new - found.current:+.3f} ± {found.margin:.3f}).",
        "Switched. `roombox reprocess ID` scores an earlier meeting anew; `roombox train --back` undoes this."
        if found.better
        else "That is not clearly better, so nothing changes.",
        comparison=asdict(found),
        switched=found.better,
    )


def _meetings(count: int) -> str:
    return f"{count} meeting{'s' * (count != 1)}"
