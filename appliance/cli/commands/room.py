"""Commands that record, run the appliance, and look after the box."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from appliance.capture.control import send
from appliance.cli.context import JsonFlag, print_json, printable, progress_bar
from appliance.errors import RoomboxError
from appliance.meeting import clock

if TYPE_CHECKING:
    from appliance.config import Config

app = typer.Typer()

Title = Annotated[str | None, typer.Option(help="By default, the date and time.")]
Private = Annotated[bool, typer.Option("--private", help="Publish nothing of what is said.")]


@app.command()
def record(
    context: typer.Context,
    seconds: Annotated[float | None, typer.Option(min=0.1, help="By default, until Ctrl-C.")] = None,
    title: Title = None,
    private: Private = False,
    as_json: JsonFlag = False,
) -> None:
    """Record one meeting in the foreground, then process it."""
    from appliance import service
    from appliance.jobs.follower import Follower
    from appliance.store import claims, meetings

    library = context.obj.library
    with Follower(library) as follower:
        meeting_id = service.record(library, follower, title, private, seconds)
        with progress_bar() as progress:
            while not follower.finished(0.25):
                if (meeting := meetings.info(library.db, meeting_id)).step:
                    progress(meeting.step or "", meeting.progress)

    from appliance.cli.held import print_held
    from appliance.cli.report import deliver, report
    from appliance.jobs.tasks import analyse_heads_and_compact, recover_recordings

    with claims.claim_stored(library, meeting_id, wait=True):
        if not meetings.info(library.db, meeting_id).scored:  # The follower has failed.
            from appliance.jobs import stages

            with progress_bar() as progress:
                stages.process(library, meeting_id, progress)
        report(library, meeting_id, as_json=as_json)
        analyse_heads_and_compact(library.folder(meeting_id), library.config)
    if recover_recordings(library):
        service.check_calendar(library)
        deliver(library)
    if not as_json:
        print_held(library)


@app.command()
def run(context: typer.Context) -> None:
    """Be the appliance: recorder, worker, page, MQTT and calendar."""
    from appliance import service

    service.run(context.obj.library)


@app.command()
def start(
    context: typer.Context, title: Title = None, private: Private = False, as_json: JsonFlag = False
) -> None:
    """Have the running appliance start recording."""
    _show(send(context.obj.data_path, "start", title=title, private=private), as_json)


@app.command()
def pause(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Go off the record: nothing is stored until `resume`."""
    _show(send(context.obj.data_path, "pause"), as_json)


@app.command()
def resume(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Go back on the record."""
    _show(send(context.obj.data_path, "resume"), as_json)


@app.command()
def stop(context: typer.Context, as_json: JsonFlag = False) -> None:
    """End the recording, which is then processed."""
    _show(send(context.obj.data_path, "stop"), as_json)


@app.command()
def status(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Show whether the room is being recorded, and how its sensors are."""
    _show(send(context.obj.data_path, "status"), as_json)


def _show(room: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(room)
        return
    meeting = f"  {room['meeting_id']}  {clock(room['elapsed_s'])}" if room["meeting_id"] else ""
    print(room["state"] + meeting)
    for sensor in room["sensors"]:
        fine = "not checked" if not sensor["checked"] else "ok" if meeting else "not in use"
        print(printable(f"  {sensor['name']}: {sensor['problem'] or fine}"))
    for warning in room["warnings"]:
        print(printable(warning))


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
