"""Printing the meetings whose minutes are held."""

from appliance.cli.context import printable
from appliance.store import holds
from appliance.store.library import Library


def print_held(library: Library) -> bool:
    """Print each held meeting with its reason, and return whether there are any."""
    meetings = holds.awaiting_answer(library.db)
    for meeting in meetings:
        print(printable(f"Held: {meeting.id}  {meeting.title}"))
        print(f"  {meeting.hold}")
    if meetings:
        print("Decide with `roombox held --publish ID` or `roombox held --keep-private ID`.")
    return bool(meetings)
