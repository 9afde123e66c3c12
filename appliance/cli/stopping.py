"""Ending a command whose meeting someone deletes, or stops, from elsewhere."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from appliance.errors import StoppedError
from appliance.store import claims
from appliance.store.claims import REQUEST_POLL_S
from appliance.store.layout import STOP
from appliance.store.library import Library


@contextmanager
def until_stopped(library: Library, meeting_id: str) -> Iterator[None]:
    """End the whole process on a request to stop, as a model can't be interrupted. No stage is harmed by that."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(REQUEST_POLL_S):
            if claims.is_requested(library, meeting_id, STOP):
                from rich.console import Console

                Console(file=sys.__stderr__).show_cursor()  # The progress bar hides it.
                print(f"\nroombox: {StoppedError(meeting_id)}", file=sys.__stderr__, flush=True)
                os._exit(1)

    threading.Thread(target=watch, name="stopping", daemon=True).start()
    try:
        yield
    finally:
        done.set()
