"""WebVTT and SubRip: one cue for each utterance that has text, after the meeting's notices."""

import html
import re

from appliance.meeting import Meeting
from appliance.recording.cues import NOTICE_LABEL, Cue
from appliance.system.text import one_line

# How long a player shows each notice of a SubRip file.
NOTICE_S = 6
# SubRip has no escapes. An invisible word joiner keeps a player from taking text for a tag or a time line.
_SUBRIP_MARKUP = re.compile(r"<(?=[/\w])|\{(?=\\)|--(?=>)")


def to_vtt(meeting: Meeting) -> str:
    notes = (f"NOTE {_without_markup(one_line(notice))}\n" for notice in meeting.notices)
    cues = (
        f"{_head(number, cue, '.')}\n<v {_vtt_text(cue.name)}>{_vtt_text(cue.text)}</v>\n"
        for number, cue in enumerate(_spoken(meeting), 1)
    )
    return "\n".join(["WEBVTT\n", *notes, *cues])


def to_srt(meeting: Meeting) -> str:
    """SubRip has no comments, so the notices are its first cue."""
    cues = [cue._replace(text=f"{cue.name}: {cue.text}") for cue in _spoken(meeting)]
    if meeting.notices:
        text = one_line(" ".join([NOTICE_LABEL, *meeting.notices]))
        cues.insert(0, Cue(0, NOTICE_S * len(meeting.notices), "", text))
    return "".join(
        f"{_head(number, cue, ',')}\n{_without_markup(cue.text)}\n\n" for number, cue in enumerate(cues, 1)
    )


def _without_markup(text: str) -> str:
    return _SUBRIP_MARKUP.sub("\\g<0>\u2060", text)


def _vtt_text(text: str) -> str:
    """Many readers obey SubRip's position tags in WebVTT too."""
    return html.escape(text, quote=False).replace("{\\", "&#123;\\")


def _spoken(meeting: Meeting) -> list[Cue]:
    return [
        Cue(utterance.start_s, utterance.end_s, one_line(meeting.speaker(utterance)), text)
        for utterance in meeting.utterances
        if (text := one_line(utterance.text))
    ]


def _head(number: int, cue: Cue, decimal_sign: str) -> str:
    """A cue's number and times."""

    def stamp(milliseconds: int) -> str:
        seconds, rest = divmod(milliseconds, 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal_sign}{rest:03}"

    start = round(cue.start_s * 1000)
    end = max(round(cue.end_s * 1000), start + 1)
    return f"{number}\n{stamp(start)} --> {stamp(end)}"
