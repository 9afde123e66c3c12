"""The transcript's HTML. A template takes several times as long over a long meeting's thousands of lines."""

from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from appliance.meeting import Meeting, Utterance, clock
from appliance.web.paragraphs import paragraphs

PERSON_COLOURS = 12
# The browser lays out only the groups that are on the screen.
LINES_PER_GROUP = 40
_MARKS = {None: "", True: ' data-marked="true"', False: ' data-marked="false"'}


def colour(seat: int) -> str:
    """The class that gives a person their colour."""
    return f"c{seat % PERSON_COLOURS}"


def transcript_html(meeting: Meeting) -> Markup:
    """static/utterances.js reads the meeting back from these lines."""
    names = {person.seat: escape(person.name) for person in meeting.participants}
    groups: list[list[str]] = []
    lines = LINES_PER_GROUP
    for paragraph in paragraphs(meeting.utterances):
        if lines >= LINES_PER_GROUP:
            groups.append([])
            lines = 0
        groups[-1].append(_paragraph(paragraph, names))
        lines += len(paragraph)
    return Markup("\n".join(f'<div class="group">{"".join(group)}</div>' for group in groups))


def _paragraph(utterances: Sequence[Utterance], names: dict[int, str]) -> str:
    first = utterances[0]
    lines = " ".join(
        _line(each, None if each.seat == first.seat else names[each.seat]) for each in utterances
    )
    return (
        f'<div class="paragraph {colour(first.seat)}">'
        f'<a href="#t={first.start_s:.3f}" tabindex="-1">{clock(first.start_s)}</a>'
        f'<b>{names[first.seat]}</b><p dir="auto">{lines}</p></div>'
    )


def _line(line: Utterance, interjector: str | None) -> str:
    """An interjection names its own speaker. The text is always the element's last node."""
    kind, name = (
        (f" interjection {colour(line.seat)}", f"<b>{interjector}: </b>") if interjector else ("", "")
    )
    return (
        f'<span class="line{kind}" '
        f'data-is="{line.id} {line.seat} {line.start_s:.3f} {line.end_s:.3f} {line.importance}"'
        f"{_MARKS[line.marked]}>{name}{escape(line.text)}</span>"
    )
