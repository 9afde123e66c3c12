"""What each sensor missed, worked out from its takes, so that a crash can't hide a gap."""

from collections.abc import Iterable, Iterator

from appliance.meeting import Span
from appliance.recording.folder import NO_DATA, ONLY_ZEROS, Gap, Kind
from appliance.recording.journal import Journal, Track

PAUSED = "paused"
# A shorter wait between two packets is normal for the sensor.
MIN_GAP_S: dict[Kind, float] = {"microphone": 0.015, "camera": 1.5, "imu": 1.0}
# Next to the start, the end or a pause, this much may be missing: sensors take a moment to start and stop.
EDGE_S: dict[Kind, float] = {"microphone": 0.5, "camera": 3.0, "imu": 3.0}


class Coverage:
    """The spans for which a stream has data."""

    def __init__(self, min_gap_s: float) -> None:
        self.spans: list[Span] = []
        self._min_gap_s = min_gap_s

    def add(self, start_s: float, end_s: float) -> None:
        if self.spans and start_s - self.spans[-1].end_s <= self._min_gap_s:
            self.spans[-1] = Span(self.spans[-1].start_s, max(end_s, self.spans[-1].end_s))
        else:
            self.spans.append(Span(start_s, end_s))


def pauses(journal: Journal, duration_s: float) -> list[Gap]:
    return [
        _gap(pause.start_s, min(pause.end_s or duration_s, duration_s), PAUSED)
        for pause in journal.pauses
        if pause.start_s < duration_s
    ]


def missing(
    covered: Iterable[Span], journal: Journal, duration_s: float, track: Track, channel: int = 0
) -> list[Gap]:
    """The parts of the meeting, outside its pauses, that are not covered."""
    paused = [Span(gap.start_s, gap.end_s) for gap in pauses(journal, duration_s)]
    edges = {0.0, duration_s, *(moment for span in paused for moment in (span.start_s, span.end_s))}
    return [
        _of_sensor(_gap(start_s, end_s, NO_DATA), track, channel)
        for start_s, end_s in _holes([*covered, *paused], duration_s)
        if end_s - start_s > (EDGE_S[track.kind] if {start_s, end_s} & edges else MIN_GAP_S[track.kind])
    ]


def zeros(spans: Iterable[Span], min_s: float, track: Track, channel: int) -> list[Gap]:
    return [
        _of_sensor(_gap(max(span.start_s, 0), span.end_s, ONLY_ZEROS), track, channel)
        for span in spans
        if span.end_s - span.start_s >= min_s
    ]


def _holes(spans: list[Span], duration_s: float) -> Iterator[tuple[float, float]]:
    reached_s = 0.0
    for start_s, end_s in [*sorted((span.start_s, span.end_s) for span in spans), (duration_s, duration_s)]:
        if min(start_s, duration_s) > reached_s:
            yield reached_s, min(start_s, duration_s)
        reached_s = max(reached_s, end_s)


def _gap(start_s: float, end_s: float, cause: str) -> Gap:
    return Gap(start_s=round(start_s, 3), end_s=round(end_s, 3), cause=cause)


def _of_sensor(gap: Gap, track: Track, channel: int) -> Gap:
    """`channel` counts the device's own channels. In the recording, a microphone's has its seat's number."""
    owner = {"channel" if track.kind == "microphone" else "seat": track.seats[channel]}
    return gap.model_copy(update={"sensor": track.names[channel], "kind": track.kind, **owner})
