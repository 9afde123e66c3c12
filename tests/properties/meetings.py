"""Arbitrary meetings. Times are whole milliseconds, which is what the exports keep."""

from hypothesis import settings
from hypothesis import strategies as st

from appliance.meeting import Meeting, Participant, Utterance

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)

_PIECES = [*"ab <>&;:/-=\n\r\t\x00\"',{\\あ😀\u2028", "-->", "<b>", "&amp;", "{\\an8}", "00:01", "NOTE"]
awkward_text = st.lists(st.sampled_from(_PIECES), max_size=8).map(lambda pieces: f"x{''.join(pieces)}x")
plain_text = st.lists(
    st.sampled_from(["we", "launch", "in", "March", "cases", "cost", "ten"]), max_size=8
).map(" ".join)
NAMES = ["Chair", "Anne-Marie de Vries", "議長", "R&D <2>"]


@st.composite
def meetings(draw, texts=awkward_text, names=NAMES, gap_ms=4_000_000):
    start_ms, utterances = 0, []
    for number in range(1, draw(st.integers(1, 12)) + 1):
        start_ms += draw(st.integers(1, 3000) | st.integers(1, gap_ms))
        utterance = Utterance(
            id=number,
            seat=draw(st.integers(0, len(names) - 1)),
            start_s=start_ms / 1000,
            end_s=(start_ms + draw(st.integers(1, 15_000))) / 1000,
            text=draw(texts),
            importance=draw(st.integers(0, 100)) / 100,
            marked=draw(st.sampled_from([None, None, None, True, False])),
        )
        utterances.append(utterance)
    return Meeting(
        id="m",
        title="Plan",
        status="ready",
        started_at="2026-03-02T10:00:00+09:00",
        participants=[Participant(seat, name) for seat, name in enumerate(names)],
        utterances=utterances,
        summary=sorted(draw(st.sets(st.integers(1, len(utterances))))),
    )
