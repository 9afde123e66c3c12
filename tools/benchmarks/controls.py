"""The recorder's controls through each interface, and how soon `roombox record` captures."""

import subprocess
import time
from collections.abc import Callable
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

from appliance.meeting import SAMPLE_RATE
from appliance.recording.journal import RAW, Journal, has_journal
from appliance.recording.takes import take_paths
from tools.benchmarks.inputs import Inputs
from tools.benchmarks.page import WINDOW, chromium
from tools.benchmarks.rooms import Room, running, scratch, sensors, topic
from tools.benchmarks.timing import PATIENCE_S, heading, row, run
from tools.servers import until
from tools.virtual.box import Box

STATES = {"start": "recording", "pause": "paused", "resume": "recording", "stop": "idle"}


def controls(inputs: Inputs, seats: int, cameras: bool) -> None:
    heading(f"Controls: {seats} seats" + (", cameras and IMUs" if cameras else ""))
    loop = inputs.loop(seats)[: 30 * SAMPLE_RATE]
    with (
        scratch() as folder,
        sensors(folder, loop, cameras=cameras) as tables,
        running(folder, tables) as room,
        chromium() as browser,
    ):
        tab = browser.new_page(viewport=WINDOW)
        tab.goto(room.box.url)
        interfaces: dict[str, Callable[[str], object]] = {
            "Page": partial(click, tab),
            "Command line": lambda command: run(room.box.argv(command)),
            "API": lambda command: room.http.post(f"/api/room/{command}"),
            "MQTT": partial(publish, room),
        }
        for name, give in interfaces.items():
            time_commands(room, name, give)
            tab.close()  # The page comes first; its polling would disturb the others.
    for per_card, wiring in ((8, "up to eight seats a sound card"), (1, "a sound card for each seat")):
        with scratch() as folder, sensors(folder, loop, cameras=cameras, per_card=per_card) as tables:
            row(f"record, until all capture: {wiring}", capturing_after_s(folder, tables))


def time_commands(room: Room, interface: str, give: Callable[[str], object]) -> None:
    """Each command lasts until the broker has the state that it leads to."""
    room.heard.forget()
    for command, state in STATES.items():
        began = time.monotonic()
        give(command)
        while f'"{state}"'.encode() not in (message := room.heard.next_message(topic("state"))).payload:
            pass
        row(f"{interface}: {command}", message.timestamp - began)
        time.sleep(1)
    room.heard.next_message(topic("summary"), PATIENCE_S)
    recordings = room.box.library.recordings
    until(lambda: not any(recordings.glob(f"*/{RAW}")), "the media to be stored", PATIENCE_S)


def click(tab: Page, command: str) -> None:
    tab.locator("#room").get_by_role("button", name=command).click()


def publish(room: Room, command: str) -> None:
    room.heard.publish(
        topic("command"), {"command": command, "sent_at": datetime.now(timezone.utc).isoformat()}
    )


def capturing_after_s(folder: Path, tables: str) -> float:
    """From the launch of `roombox record` until every microphone has stored sound."""
    box = Box(folder, tables)

    def capturing() -> bool:
        return any(
            all(take_paths(meeting / RAW, track.key) for track in Journal.load(meeting).of_kind("microphone"))
            for meeting in filter(has_journal, box.library.recordings.iterdir())
        )

    began = time.monotonic()
    with subprocess.Popen(box.argv("record"), env=box.environment, stderr=subprocess.DEVNULL) as recorder:
        try:
            until(capturing, "every microphone")
            return time.monotonic() - began
        finally:
            recorder.kill()
