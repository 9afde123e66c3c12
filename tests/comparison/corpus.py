"""A tiny corpus in the official layout of AMI's annotations, and meetings made in memory."""

import numpy as np

from tools.comparison.meetings import Observed
from tools.corpora.labels import LabelledMeeting, Word

# Agent: headset and camera, crossed as in AMI's own index.
PLACES = {"A": (0, 4), "B": (1, 2), "C": (2, 3), "D": (3, 1)}
TALK = ["the", "remote", "button", "is", "yellow", "and", "that", "costs", "you", "think"]


def write_xml(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<nite:root xmlns:nite="http://nite.sourceforge.net/">{body}</nite:root>')


def invent(name, count=40, word=None):
    """One-word utterances of 0.5 s, one a second. Only `word`, if given, betrays the important ones."""
    chance = np.random.default_rng(list(name.encode()))
    important = chance.random(count) < 0.4
    seats = chance.permutation(count) % 4
    words = [
        Word(int(seat), n, n + 0.5, word if word and marked else str(chance.choice(TALK)), bool(marked))
        for n, (seat, marked) in enumerate(zip(seats, important, strict=True))
    ]
    return LabelledMeeting(name, "ami", name[:6], words)


def planted(name, signal, rate, usual, telling, count=60, shape=()):
    """A meeting in which every seat's signal takes the telling value during the important utterances."""
    meeting = invent(name, count)
    stream = np.full((count * rate, *shape), usual, np.float32)
    for word in meeting.words:
        if word.important:
            stream[round(word.start_s * rate) : round(word.end_s * rate)] = telling
    return Observed.of(meeting, [{signal: stream} for _ in PLACES])


def write_corpus(corpora, meetings):
    ami = corpora / "ami"
    for meeting in meetings:
        for seat, agent in enumerate(PLACES):
            body = "".join(
                f'<w nite:id="w{n}" starttime="{word.start_s}" endtime="{word.end_s}">{word.text}</w>'
                for n, word in enumerate(meeting.words)
                if word.seat == seat
            )
            write_xml(ami / f"words/{meeting.name}.{agent}.words.xml", body)
        chosen = [n for n, word in enumerate(meeting.words) if word.important]
        acts = "".join(f'<dact nite:id="d{n}"><nite:child href="x#id(w{n})"/></dact>' for n in chosen)
        write_xml(ami / f"dialogueActs/{meeting.name}.A.dialog-act.xml", acts)
        links = "".join(f'<nite:child href="x#id(d{n})"/>' for n in chosen)
        write_xml(ami / f"extractive/{meeting.name}.extsumm.xml", f"<extsumm>{links}</extsumm>")
    speakers = "".join(
        f'<speaker nxt_agent="{agent}" channel="{channel}" camera="Closeup{camera}"/>'
        for agent, (channel, camera) in PLACES.items()
    )
    index = "".join(f'<meeting observation="{meeting.name}">{speakers}</meeting>' for meeting in meetings)
    write_xml(ami / "corpusResources/meetings.xml", index)


def rows(output):
    """The printed tables' rows by their first cell; of several, the first."""
    lines = [line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith("|")]
    return {line[0]: line[1:] for line in reversed(lines)}


def value(cell):
    return float(cell.split()[0])
