"""What a reader must know about a recording before trusting its transcript and minutes."""

from appliance.meeting import clock
from appliance.recording.folder import Recording


def recording_notices(recording: Recording) -> list[str]:
    return [
        f"{gap.sensor} is missing from {clock(gap.start_s)} to {clock(gap.end_s)}."
        for gap in recording.gaps
        if gap.sensor
    ]
