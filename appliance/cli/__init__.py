"""The `roombox` command."""

import importlib
import logging
import os
import pkgutil
import sqlite3
import sys
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from appliance.cli import commands
from appliance.cli.context import Options
from appliance.errors import RoomboxError
from appliance.system import faults

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)


@app.callback()
def options(
    context: typer.Context,
    config: Annotated[
        Path | None, typer.Option(envvar="ROOMBOX_CONFIG", metavar="FILE", help="The room file.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(envvar="ROOMBOX_DATA", metavar="DIR", help="The data folder [~/.local/share/roombox]."),
    ] = None,
) -> None:
    """Record meetings and find what mattered in them, on this machine."""
    context.obj = Options(config, data or platformdirs.user_data_path("roombox"))


def main() -> None:
    os.umask(0o077)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # NumPy's idle BLAS threads spin, and take the cores from the networks.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="%(levelname)s: %(message)s")
    logging.getLogger("appliance").setLevel(logging.INFO)
    try:
        app(prog_name="roombox")
    except (RoomboxError, OSError) as error:
        sys.exit(f"roombox: {error}")
    except sqlite3.Error as error:
        sys.exit(f"roombox: {faults.explain(error)}")
