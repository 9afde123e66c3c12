"""Reading the cues of a VTT or SRT file, and finding who speaks in each."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from appliance.errors import InputError
from appliance.recording.cues import NOTICE_LABEL, Cue, check_count
from appliance.system.text import one_line, read_text

_MARKUP = re.compile(
    r"</?(?:[biuv]|c|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\an\d\}|\x1b\[[\d;]*m", re.IGNORECASE
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
# Matches a cue's times if text follows them, or if the file was cut off in the middle of them.
_TIMING = re.compile(r"^[\d:.,]+ ?-+>(?=.*\n.| ?[\d:]*\Z)", re.MULTILINE)
# YouTube starts a cue with a line of one space. Anywhere else, such a line stands for an empty one.
_SPACER = re.compile(r"^([\d:.,]+\s?-->.*\n)[^\S\n]+\n(?!(?:\d+\s*\n)?[\d:.,]+\s?-->)", re.MULTILINE)
_LABEL = re.compile(r"(?:>> ?|- )?\[?([^:：!?\"、。\[\]]{1,60}(?:\[.{1,30}?\])?)\]?(?:: |：)(.+)")
_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "du", "la", "le", "of", "van", "von"}
_OPENERS = re.compile(
    r"(action item|agenda|decision|example|first|next|note|remember|second)s?", re.IGNORECASE
)


def read_cues(path: Path) -> list[Cue]:
    captions = sorted(_parse(path), key=lambda each: each.start_time.in_milliseconds())
    cues = [
        Cue(each.start_time.in_milliseconds() / 1000, each.end_time.in_milliseconds() / 1000, name, text)
        for each, lines in zip(captions, _new_lines(captions), strict=True)
        for name, text in _voices(" ".join(lines))
        if text and not text.startswith(NOTICE_LABEL)
    ]
    return cues if not cues or any(cue.name for cue in cues) else _with_labels(cues)


def _parse(path: Path) -> list[webvtt.Caption]:
    text = _SPACER.sub(r"\1", read_text(path).strip())
    text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    timed = len(_TIMING.findall(text))
    check_count(path, timed)
    kind = "vtt" if text.startswith("WEBVTT") else path.suffix.lower().lstrip(".")
    try:
        captions = webvtt.from_buffer(io.StringIO(text), format=kind).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise InputError(path, f"not a valid {kind.upper()} transcript ({error})") from None
    # The parser skips a cue that it can't read, and says nothing.
    if (skipped := timed - sum(bool(each.lines) for each in captions)) > 0:
        raise InputError(path, f"{skipped} of its cues can't be read; check their times and blank lines")
    return captions


def _new_lines(captions: list[webvtt.Caption]) -> list[list[str]]:
    """Each cue's lines. In rolling captions, such as YouTube's, a cue starts by showing the last one's again."""
    shown = [[line for line in each.lines if _plain(line)] for each in captions]
    plain = [list(map(_plain, lines)) for lines in shown]
    again = [0] * len(shown)
    for index, (before, now) in enumerate(pairwise(plain), 1):
        counts = range(min(len(before), len(now), 3), 0, -1)
        again[index] = next((count for count in counts if before[-count:] == now[:count]), 0)
    rolls_on = any(0 < count < len(lines) for count, lines in zip(again, shown, strict=True))
    if not (rolls_on and 2 * sum(map(bool, again)) >= len(shown)):
        return shown
    return [lines[count:] for count, lines in zip(again, shown, strict=True)]


def _voices(markup: str) -> Iterator[tuple[str, str]]:
    """Who says what in one cue."""
    lead, *parts = _VOICE.split(markup)
    said = {"": lead} if not parts else {}
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        said[name] = said.get(name, "" if said else lead) + text
    return ((_plain(name), _plain(text)) for name, text in said.items())


def _plain(markup: str) -> str:
    return " ".join(one_line(html.unescape(_MARKUP.sub("", markup))).split())


def _with_labels(cues: list[Cue]) -> list[Cue]:
    """Take `Name: ` off the cues, if this is a file that labels its speakers so.

    Any sentence may hold a colon, so one cue proves nothing. Either most cues carry a label, as Zoom's do,
    or the first cue does and several labels recur, as where only a change of speaker is labelled.
    """
    matches = [_LABEL.fullmatch(cue.text) for cue in cues]
    counts = Counter(match[1].strip() for match in matches if match)
    throughout = all(matches) and max(counts.values()) > 1
    names = {label for label, count in counts.items() if _is_name(label, likely=throughout or count > 1)}
    labelled = [
        cue._replace(name=match[1].strip(), text=match[2].strip())
        if match and match[1].strip() in names
        else cue
        for cue, match in zip(cues, matches, strict=True)
    ]
    if sum(counts[name] for name in names) * 2 > len(cues):
        return labelled
    if not (labelled[0].name and sum(counts[name] > 1 for name in names) > 1):
        return cues
    for index in range(1, len(cues)):
        labelled[index] = labelled[index]._replace(name=labelled[index].name or labelled[index - 1].name)
    return labelled


def _is_name(label: str, *, likely: bool) -> bool:
    words = re.sub(r"\(.*?\)", "", label).split()
    capitalised = all(not word[0].islower() or word in _PARTICLES for word in words)
    fits = 0 < len(words) <= 6 and (capitalised or (likely and len(words) <= 3))
    return fits and not _OPENERS.fullmatch(label)
