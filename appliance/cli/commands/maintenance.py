"""Commands that check the box, prepare its models and wipe its data."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.cli.context import printable
from appliance.errors import RoomboxError

if TYPE_CHECKING:
    from appliance.config import Config

app = typer.Typer()


@app.command()
def doctor(
    context: typer.Context,
    seconds: Annotated[float, typer.Option(min=4, help="How long to open the sensors and show levels.")] = 5,
    starter: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a room file for the devices found, and end.")
    ] = None,
) -> None:
    """List the devices, and check the sensors, models, disk, clock, broker and calendar."""
    from appliance.doctor import discovery

    found = discovery.find_devices()
    for device in found:
        print(printable(f"{device.kind:<10}  {device.address}  {device.description}"))
    print("" if found else "No microphone, camera or serial port was found.\n")
    if starter:
        with starter.open("x", encoding="utf-8") as file:
            file.write(discovery.starter_room_file(found))
        print(f"Wrote {starter}. Check which device is whose with `roombox --config {starter} doctor`.")
        return

    from appliance.doctor.checks import Parts, examine
    from appliance.integrations.checks import check_broker, check_calendar
    from appliance.integrations.imu import imu_subscriber

    parts = Parts(
        imu_subscriber=imu_subscriber(context.obj.config),
        prepare_models=_prepare_models,
        check_broker=check_broker,
        check_calendar=check_calendar,
    )
    failures = 0
    for finding in examine(context.obj.library, parts, seconds):
        failures += finding.verdict == "FAIL"
        print(printable(f"{finding.verdict:<4}  {finding.subject}: {finding.result}"), flush=True)
        if finding.remedy:
            print(printable(f"      {finding.remedy}"), flush=True)
    if failures:
        raise RoomboxError(f"{failures} of the checks failed")


@app.command()
def prepare(context: typer.Context) -> None:
    """Fetch the models and build the engines now, so that the first meeting needn't."""
    print(f"The models are ready, on {_prepare_models(context.obj.config)}.")


def _prepare_models(config: "Config") -> str:
    """The import is in here, so that the doctor reports a library that fails to load as one failed check."""
    from appliance.jobs import stages

    return stages.prepare(config)


@app.command()
def wipe(
    context: typer.Context, yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False
) -> None:
    """Delete every meeting, the password, and all else that the box has stored."""
    from appliance.store.wipe import wipe_data

    root = context.obj.data_path
    if not yes:
        if not sys.stdin.isatty():
            raise RoomboxError(f"this deletes every meeting in {root} for good; add --yes if you mean it")
        typer.confirm(f"Delete every meeting in {root} for good?", abort=True)
    wipe_data(root)
    print(f"Wiped {root}.")
