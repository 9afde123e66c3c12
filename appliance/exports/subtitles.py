"""WebVTT and SubRip: one cue for each utterance that has text."""

import html
import re
from collections.abc import Iterator

from appliance.meeting import Meeting
from appliance.text import one_line

# SubRip has no escapes. An invisible word joiner keeps a player from taking text for a tag or a time line.
_SUBRIP_MARKUP = re.compile(r"<(?=[/\w])|\{(?=\\)|--(?=>)")


def to_vtt(meeting: Meeting) -> str:
    cues = (
        f"{head}\n<v {_vtt_text(name)}>{_vtt_text(text)}</v>\n" for head, name, text in _cues(meeting, ".")
    )
    return "\n".join(["WEBVTT\n", *cues])


def to_srt(meeting: Meeting) -> str:
    return "".join(
        head + "\n" + _SUBRIP_MARKUP.sub("\\g<0>\u2060", f"{name}: {text}") + "\n\n"
        for head, name, text in _cues(meeting, ",")
    )


def _vtt_text(text: str) -> str:
    """Many readers obey SubRip's position tags in WebVTT too."""
    return html.escape(text, quote=False).replace("{\\", "&#123;\\")


def _cues(meeting: Meeting, decimal_mark: str) -> Iterator[tuple[str, str, str]]:
    """Each cue's number and times, speaker and text."""

    def stamp(milliseconds: int) -> str:
        seconds, rest = divmod(milliseconds, 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal_mark}{rest:03}"

    spoken = ((utterance, text) for utterance in meeting.utterances if (text := one_line(utterance.text)))
    for number, (utterance, text) in enumerate(spoken, 1):
        start = round(utterance.start_s * 1000)
        end = max(round(utterance.end_s * 1000), start + 1)
        yield f"{number}\n{stamp(start)} --> {stamp(end)}", one_line(meeting.speaker(utterance)), text
