"""The nonverbal input: who spoke when, around each utterance, for the speaker and for the others.

After the SP/OT and PR features of Nihei and Nakano (4.1.1, 4.1.2). The others are always taken together,
so the features mean the same for any number of people. Each is scaled to lie within about -3 to 3.
"""

from collections.abc import Sequence

import numpy as np

from appliance.meeting import Utterance

WINDOWS_S = (2, 8, 30, 120)
TIMING_FEATURES = 20 + 6 * len(WINDOWS_S)


def timing_features(utterances: Sequence[Utterance]) -> np.ndarray:
    """(TIMING_FEATURES, utterances), for utterances in order of start."""
    start = np.array([utterance.start_s for utterance in utterances])
    end = np.array([utterance.end_s for utterance in utterances])
    start, end = start - start[0], end - start[0]
    _, speaker = np.unique([utterance.seat for utterance in utterances], return_inverse=True)
    length = np.maximum(end - start, 0.05)
    total_s = max(end.max(), 1)

    # The spans: the utterance itself, the moment before it, then each window before and after.
    spans = [(start, start + length), (start - 0.2, start)]
    spans += [span for size in WINDOWS_S for span in ((start - size, start), (end, end + size))]
    own, everyone, own_starts = np.zeros((3, len(spans), len(start)))
    own_gap_before, own_gap_after, turn_before, turn_after = np.zeros((4, len(start)))
    for each in range(speaker.max() + 1):
        mine = speaker == each
        talk = _talk_time(start[mine], end[mine], spans)
        everyone += talk
        own[:, mine] = talk[:, mine]
        own_starts[:, mine] = _starts(start[mine], spans)[:, mine]
        gaps = np.maximum(start[mine][1:] - end[mine][:-1], 0)
        own_gap_before[mine], own_gap_after[mine] = np.r_[60, gaps], np.r_[gaps, 60]
        turn_before[mine], turn_after[mine] = _rest_of_turn(length[mine], gaps)
    sizes = np.array([stop - begin for begin, stop in spans])
    others = np.minimum((everyone - own) / sizes, 1.5)
    others_starts = _starts(start, spans) - own_starts

    talk_s = np.bincount(speaker, length)
    share = talk_s / talk_s.sum()
    heard_until = np.r_[0, np.maximum.accumulate(end)[:-1]]
    features = [
        np.log(length),
        np.minimum(length, 15) / 5,
        2 * np.searchsorted(np.sort(length), length) / len(length) - 1,
        np.log1p(own_gap_before) - 1.5,
        np.log1p(own_gap_after) - 1.5,
        np.arcsinh(start - heard_until),
        np.arcsinh(np.r_[start[1:], total_s] - end),
        np.r_[False, speaker[1:] == speaker[:-1]],
        np.r_[speaker[1:] == speaker[:-1], False],
        np.log1p(turn_before) / 1.5,
        np.log1p(turn_after) / 1.5,
        2 * others[0],
        others[1],
        np.log1p(others_starts[0]),
        (talk_s / talk_s.max())[speaker] * 2 - 1,
        np.log(share / (share**2).sum())[speaker],
        np.full(len(start), len(talk_s) == 1),
        2 * start / total_s - 1,
        2 * np.exp(-start / 120),
        2 * np.exp((end - total_s) / 120),
        *(3 * own[2:] / sizes[2:] - 1),
        *(3 * others[2:] - 1),
        *np.log1p(10 * others_starts[2:] / sizes[2:]) - 1,
    ]
    return np.clip(np.array(features, np.float32), -3, 3)


def _talk_time(start: np.ndarray, end: np.ndarray, spans: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Seconds of one person's talk inside each span."""
    end = np.minimum(end, np.r_[start[1:], np.inf])
    done = np.cumsum(end - start)
    edges, talked = np.c_[start, end].ravel(), np.c_[done - (end - start), done].ravel()
    return np.array(
        [np.interp(stop, edges, talked) - np.interp(begin, edges, talked) for begin, stop in spans]
    )


def _starts(start: np.ndarray, spans: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    return np.array([np.searchsorted(start, stop) - np.searchsorted(start, begin) for begin, stop in spans])


def _rest_of_turn(length: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Seconds of talk before and after each utterance, up to the speaker's nearest pause of 2 s."""
    turn = np.cumsum(np.r_[0, gaps > 2])
    totals = np.bincount(turn, length)
    before = np.maximum(np.cumsum(length) - length - (np.cumsum(totals) - totals)[turn], 0)
    return before, np.maximum(totals[turn] - before - length, 0)
