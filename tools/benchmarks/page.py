"""The page, in Chromium."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from playwright.sync_api import Browser, ViewportSize, sync_playwright

from tools.benchmarks.api import wait_for_heads
from tools.benchmarks.inputs import Inputs, Size
from tools.benchmarks.rooms import running, scratch
from tools.benchmarks.timing import PATIENCE_S, ROUNDS, Watch, heading, row, spread, time_each

WINDOW: ViewportSize = {"width": 1440, "height": 900}

# The time from the start of navigation until the frame after the scripts have run, and that after the
# minutes, which a long meeting fetches by itself, have come.
WATCH_READY = """
const changed = name => new Promise(resolve => new MutationObserver(() => {
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, {subtree: true, attributeFilter: [name]}));
const minutes = changed("data-pending");
window.times = changed("data-ready").then(async usable =>
    [usable, document.querySelector("[data-pending]") ? await minutes : usable]);
"""
# The time from each move of the slider until its frame has been drawn: big jumps, then a drag.
MOVE_SLIDER = """async () => {
    const slider = document.getElementById("importance"), times = [];
    for (const value of [90, 0, 50, 0, 10, 99, 0, ...Array.from({length: 40}, (_, step) => 2 * step + 1)]) {
        await new Promise(resolve => setTimeout(resolve, 80));
        const start = performance.now();
        slider.value = value;
        slider.dispatchEvent(new Event("input"));
        await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
        times.push(performance.now() - start);
    }
    return times;
}"""
# The time from a key press or a form's submission until the frame that shows the saved edit.
EDIT = """async (text) => {
    const key = key => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    const form = document.querySelector("#correct form");
    if (text) {
        key("e");
        form.elements.text.value = text;
    }
    const start = performance.now();
    if (text) form.requestSubmit();
    else key("i");
    await new Promise(resolve => document.addEventListener("refresh", resolve, {once: true}));
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-headless-shell")
        ) as browser,
    ):
        yield browser


def page(inputs: Inputs, size: Size) -> None:
    heading(f"Page: {size}")
    files = inputs.files(size)
    with scratch() as folder, running(folder) as room, chromium() as browser:
        tab = browser.new_page(viewport=WINDOW, base_url=room.box.url)
        tab.set_default_timeout(1000 * PATIENCE_S)
        tab.goto("/")
        tab.click("[data-opens=upload]")
        tab.set_input_files("#upload [name=files]", files)
        with Watch(room.box.process.pid, "Uploading and reading") as watch:
            tab.locator("#upload").get_by_role("button", name="Upload", exact=True).click()
            tab.wait_for_url("**/meetings/*")
            watch.begin("Processing, until the page shows it")
            tab.wait_for_selector("[data-ready]")
        seconds = sum(stage.seconds for stage in watch.stages)
        row("From the upload until the meeting is shown", seconds, watch.processor_s, watch.peak_mb)
        watch.print_stages()
        meeting_id = tab.url.rpartition("/")[2]
        tab.goto("/")
        wait_for_heads(room, meeting_id)
        time_meeting(browser, f"{room.box.url}/meetings/{meeting_id}", size.minutes * 60)
        time_each("The list of meetings", [partial(tab.goto, "/")] * ROUNDS)
        time_each("Search", [partial(tab.goto, f"/search?q={word}") for word in inputs.words()[:ROUNDS]])


def time_meeting(browser: Browser, address: str, duration_s: float) -> None:
    """It is opened at its middle, each time with an empty cache."""
    loads = []
    for _ in range(ROUNDS):
        with browser.new_context(viewport=WINDOW) as context:
            tab = context.new_page()
            tab.add_init_script(WATCH_READY)
            tab.goto(f"{address}#t={duration_s / 2:.0f}")
            loads.append(tab.evaluate("window.times"))
            if len(loads) == ROUNDS:
                moves = tab.evaluate(MOVE_SLIDER)
    spread("The meeting is usable", [usable / 1000 for usable, _ in loads])
    spread("Its minutes are shown", [minutes / 1000 for _, minutes in loads])
    spread("A move of the slider is drawn", [move / 1000 for move in moves])


def time_editing(browser: Browser, address: str, duration_s: float) -> None:
    """The line at the meeting's middle is marked and corrected, and left with its own text."""
    with browser.new_context(viewport=WINDOW) as context:
        tab = context.new_page()
        tab.goto(f"{address}#t={duration_s / 2:.0f}")
        tab.wait_for_selector("[data-ready] #notes:not([data-pending])", state="attached")
        text = tab.locator(".line.current").evaluate("line => line.lastChild.data")
        spread("A mark is saved and shown", [tab.evaluate(EDIT, None) / 1000 for _ in range(4)])
        texts = [f"{text} one", f"{text} two", text]
        spread("A correction is saved and shown", [tab.evaluate(EDIT, each) / 1000 for each in texts])
