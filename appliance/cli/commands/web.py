"""Commands that serve the page and set its password."""

import sys

import typer

app = typer.Typer()


@app.command()
def serve(context: typer.Context) -> None:
    """Serve the page, process uploads and deliver summaries, without recording."""
    from appliance import service

    service.serve(context.obj.library, lambda url: print(f"Serving at {url}", flush=True))


@app.command()
def password(context: typer.Context) -> None:
    """Set the administrator's password, from a prompt or a line of standard input."""
    from appliance.store import access

    if sys.stdin.isatty():
        chosen = typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        chosen = sys.stdin.readline().rstrip("\r\n")
    library = context.obj.library
    access.set_password(library.db, chosen)
    library.log_access("set password")
    print("The password is set. Anyone who had signed in with the old one is signed out.", file=sys.stderr)
