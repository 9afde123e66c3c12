"""Commands that serve the page and set its password."""

import sys
from contextlib import ExitStack

import typer

app = typer.Typer()


@app.command()
def serve(context: typer.Context) -> None:
    """Serve the page, process uploads and deliver summaries, without recording."""
    from appliance.integrations.calendar.fetched import FetchedCalendar
    from appliance.integrations.link import MqttLink
    from appliance.jobs.worker import Worker
    from appliance.service import stop_signals
    from appliance.web.server import WebServer

    library = context.obj.library
    with ExitStack() as stack:
        stopping = stack.enter_context(stop_signals())
        calendar = stack.enter_context(FetchedCalendar(library, None)) if library.config.calendar else None
        server = stack.enter_context(WebServer(library, None, calendar))
        stack.enter_context(Worker(library))
        if library.config.mqtt is not None:
            stack.enter_context(MqttLink(library, None))
        print(f"Serving at {server.url}", flush=True)
        stopping.wait()


@app.command()
def password(context: typer.Context) -> None:
    """Set the administrator's password, from a prompt or a line of standard input."""
    from appliance.store import access, access_log

    if sys.stdin.isatty():
        chosen = typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        chosen = sys.stdin.readline().rstrip("\r\n")
    db = context.obj.library.db
    access.set_password(db, chosen)
    access_log.record(db, "set password")
    print("The password is set. Anyone who had signed in with the old one is signed out.", file=sys.stderr)
