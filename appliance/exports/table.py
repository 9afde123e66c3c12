"""CSV: one row for each utterance. If the meeting has notices, a last column holds them, in the first row."""

import csv
import io

from appliance.meeting import Meeting
from appliance.system.text import one_line

COLUMNS = ["id", "start_s", "end_s", "seat", "speaker", "text", "importance", "in_summary", "marked", "kind"]
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def to_csv(meeting: Meeting) -> str:
    out = io.StringIO()
    out.write("\ufeff")  # Without it Excel reads UTF-8 as the system's code page.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    notices = one_line(" ".join(meeting.notices))
    # Without utterances there is no first row, so the notices follow their heading.
    heading = "notices" if meeting.utterances else f"notices: {notices}"
    writer.writerow([*COLUMNS, heading] if notices else COLUMNS)
    summary = set(meeting.summary)
    writer.writerows(
        [
            utterance.id,
            round(utterance.start_s, 3),
            round(utterance.end_s, 3),
            utterance.seat,
            _cell(meeting.speaker(utterance)),
            _cell(utterance.text),
            utterance.importance,
            int(utterance.id in summary),
            "" if utterance.marked is None else int(utterance.marked),
            utterance.kind or "",
            *(["" if row else _cell(notices)] if notices else []),
        ]
        for row, utterance in enumerate(meeting.utterances)
    )
    return out.getvalue()


def _cell(text: str) -> str:
    """Text that a spreadsheet won't run as a formula."""
    text = one_line(text)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
