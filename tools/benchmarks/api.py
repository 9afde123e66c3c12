"""The JSON API, and the MQTT messages that its requests cause."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from appliance.exports import FORMATS
from appliance.signals.head_events import head_events_due
from tools.benchmarks.inputs import Inputs, Size
from tools.benchmarks.rooms import Room, running, scratch, topic
from tools.benchmarks.timing import PATIENCE_S, ROUNDS, Watch, heading, row, seconds_of, spread, time_each
from tools.servers import until


class Form:
    """A multipart body that is read from the disk as it is sent. niquests would hold it all in memory."""

    def __init__(self, files: Sequence[Path]) -> None:
        boundary = secrets.token_hex()
        self.headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        head = f'\r\n--{boundary}\r\nContent-Disposition: form-data; name="files"; filename="{{}}"\r\n\r\n'
        self._parts = [(head.format(file.name).encode(), file) for file in files]
        self._end = f"\r\n--{boundary}--\r\n".encode()

    def __len__(self) -> int:
        return sum(len(head) + file.stat().st_size for head, file in self._parts) + len(self._end)

    def __iter__(self) -> Iterator[bytes]:
        for head, file in self._parts:
            yield head
            with file.open("rb") as content:
                yield from iter(partial(content.read, 1 << 20), b"")
        yield self._end


def api(inputs: Inputs, size: Size) -> None:
    heading(f"API and MQTT: {size}")
    form = Form(inputs.files(size))
    with scratch() as folder, running(folder) as room:
        began = time.monotonic()
        with Watch(room.box.process.pid, "Uploading and reading") as watch:
            meeting_id = room.http.post("/api/meetings", data=form, headers=form.headers).json()["id"]
            watch.begin("Starting")
            follow(room, watch)
            summary = room.heard.next_message(topic("summary"))
            if size.cameras:
                watch.begin("Heads, after the summary")
                wait_for_heads(room, meeting_id)
        row("From the upload to the summary at the broker", summary.timestamp - began)
        watch.print_stages()
        time_requests(room, meeting_id)
        words = max(
            room.box.library.load(meeting_id).utterances, key=lambda each: len(each.text)
        ).text.split()
        time_each(
            "GET search",
            [partial(room.http.get, "/api/search", params={"q": word}) for word in words[:ROUNDS]],
        )
        erase = partial(room.http.post, f"/api/meetings/{meeting_id}/erase", json={"start_s": 5, "end_s": 10})
        time_published(room, "POST erase, 5 s", [erase], "summary")
        wait_for_heads(room, meeting_id)
        time_published(
            room, "DELETE meeting", [partial(room.http.delete, f"/api/meetings/{meeting_id}")], "event"
        )


def follow(room: Room, watch: Watch) -> None:
    """Until the queue is empty. The box tells its step once a second, so a shorter stage counts to the one before."""
    while jobs := room.http.get("/api/room").json()["processing"]:
        watch.begin(jobs[0]["step"] or watch.stages[-1].name)
        time.sleep(0.2)


def wait_for_heads(room: Room, meeting_id: str) -> None:
    until(lambda: not head_events_due(room.box.library.folder(meeting_id)), "the heads' analysis", PATIENCE_S)


def time_requests(room: Room, meeting_id: str) -> None:
    """Reading and editing a meeting."""
    http, meeting = room.http, f"/api/meetings/{meeting_id}"
    time_each("GET meetings", [partial(http.get, "/api/meetings")] * ROUNDS)
    for part in ("", "/participation", "/heads", *(f"/export.{name}" for name in FORMATS)):
        time_each(f"GET meeting{part}", [partial(http.get, meeting + part)] * 3)
    sound = partial(http.get, f"/meetings/{meeting_id}/media/mix.flac", headers={"Range": "bytes=-100000"})
    time_each("GET the sound's last 100 kB", [sound] * ROUNDS)
    first = f"{meeting}/utterances/{room.box.library.load(meeting_id).utterances[0].id}"
    marks = [partial(http.patch, first, json={"marked": marked}) for marked in (True, False, None)]
    time_published(room, "PATCH an utterance's mark", marks, "summary")


def time_published(room: Room, label: str, actions: Sequence[Callable[[], object]], name: str) -> None:
    """Rows for how long the actions take, and for how soon after its start each one's message is at the broker."""
    answered, published = [], []
    for action in actions:
        room.heard.forget()
        began = time.monotonic()
        answered.append(seconds_of(action))
        published.append(room.heard.next_message(topic(name), PATIENCE_S).timestamp - began)
    spread(label, answered)
    spread(f"    until its {name} is at the broker", published)
