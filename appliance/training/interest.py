"""Fitting the video stream of the group-interest HMM to a room's own ratings."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.analysis.interest.detector import Detector
from appliance.analysis.interest.find import room_frames, with_prosody
from appliance.analysis.interest.group import ROOM_WEIGHTS, RoomInterest
from appliance.analysis.interest.hmm import Stream
from appliance.analysis.interest.spots import interval_levels
from appliance.analysis.interest.talk import talk_of
from appliance.analysis.room_model import MODELS
from appliance.errors import MeetingBusyError, NoSuchMeetingError
from appliance.meeting import INTERVAL_S
from appliance.recording.folder import Recording
from appliance.signals.extract import read_signals
from appliance.store import claims, edits, found, interest
from appliance.store.library import Library
from appliance.system.files import replacing
from appliance.training.comparison import auroc
from appliance.transcript.overlay import edited

log = logging.getLogger(__name__)

# Ratings run from 1 to 5, and 3 is neutral.
HIGH = 4
# Each meeting is judged by a model fitted to the others, so both classes must be in several.
MEETINGS, INTERVALS = 3, 20
FOLDS = 3
STATES = 2
AUDIO_WEIGHTS = (0.9, 0.7, 0.5, 0.3, 0.1)
# The share of resamplings of the rated intervals in which the room's model must beat the shipped one
# and chance. It is high because the best of several ways of fusing is taken.
CONFIDENCE = 0.99


@dataclass(frozen=True)
class Rated:
    audio: np.ndarray
    video: np.ndarray
    shipped: np.ndarray
    """The levels without a model of the room's own."""
    high: np.ndarray
    """For each interval: 1, 0, or NaN if it has no rating."""


def fit_room_interest(library: Library) -> str | None:
    """Adopt a model of the room's own if it beats the shipped one. Says what it did, if anything is rated."""
    meeting_ids = interest.rated_meetings(library.db)
    if not meeting_ids:
        return None
    if not library.config.interest.voice_and_video:
        return "Group interest: the ratings are not used, because interest.voice_and_video is off."
    detector = Detector.shipped()
    assert detector.audio is not None
    meetings = [rated for each in meeting_ids if (rated := _read(library, each, detector))]
    counts = np.array([[(each.high == value).sum() for value in (1, 0)] for each in meetings]).reshape(-1, 2)
    if counts.sum(axis=0).min() < INTERVALS or counts.all(axis=1).sum() < MEETINGS:
        high, neutral = counts.sum(axis=0)
        return (
            f"Group interest: it needs {INTERVALS} intervals rated {HIGH} or more and as many rated lower, "
            f"with both kinds in {MEETINGS} meetings that have close-ups or IMUs. "
            f"It has {high:.0f} and {neutral:.0f}, with both in {counts.all(axis=1).sum()}."
        )

    meetings.sort(key=lambda each: not ((each.high == 1).any() and (each.high == 0).any()))
    labels = np.concatenate([each.high for each in meetings])
    rated = ~np.isnan(labels)
    labels, shipped = labels[rated] == 1, np.concatenate([each.shipped for each in meetings])[rated]
    tried = {weight: levels[rated] for weight, levels in _cross_validate(meetings, detector.audio).items()}
    weight = max(tried, key=lambda each: auroc(labels, tried[each]))
    draws = np.random.default_rng(0).integers(len(labels), size=(300, len(labels)))
    wins = np.mean(
        [auroc(labels[n], tried[weight][n]) > max(auroc(labels[n], shipped[n]), 0.5) for n in draws]
    )
    figures = f"AUROC {auroc(labels, tried[weight]):.2f} against the shipped {auroc(labels, shipped):.2f}"
    if wins < CONFIDENCE:
        return f"Group interest: nothing changes, as video doesn't clearly help ({figures})."
    (library.root / MODELS).mkdir(exist_ok=True)
    with replacing(library.root / MODELS / ROOM_WEIGHTS) as draft:
        model = RoomInterest(stream=_fit(meetings, early=weight is None), audio_weight=weight)
        draft.write_text(model.model_dump_json(), encoding="utf-8")
    fusion = "early fusion" if weight is None else f"an audio weight of {weight}"
    return f"Group interest: the room's own model is now used, with {fusion} ({figures})."


def _read(library: Library, meeting_id: str, detector: Detector) -> Rated | None:
    """None unless the meeting has speech, and some head was seen."""
    db, folder = library.db, library.folder(meeting_id)
    try:
        with claims.claim_stored(library, meeting_id):
            recording, made = Recording.load(folder), edits.load(db, meeting_id)
            transcript = edited(found.load(db, meeting_id), made)
            talk = talk_of(transcript.utterances, transcript.wordless, round(recording.duration_s, 3))
            if not talk.utterances:
                return None
            signals = read_signals(folder, library.config, made.merged)
            talk = with_prosody(talk, signals)
            involvement = detector.involvement(talk)
            audio, video = room_frames(talk, involvement, signals)
    except (MeetingBusyError, NoSuchMeetingError) as error:
        log.warning("A rated meeting is left out: %s", error)
        return None
    levels, ratings = interval_levels(talk, involvement), interest.ratings(db, meeting_id)
    given = np.array([ratings.get(n * INTERVAL_S, np.nan) for n in range(len(levels))])
    high = np.where(np.isnan(given), np.nan, given >= HIGH)
    return Rated(audio, video, levels, high) if np.isfinite(video).any() else None


def _cross_validate(meetings: Sequence[Rated], audio: Stream) -> dict[float | None, np.ndarray]:
    """For each way of fusing, the levels of all meetings, each from a model that hasn't seen it."""
    rests = [[each for n, each in enumerate(meetings) if n % FOLDS != fold] for fold in range(FOLDS)]
    fitted = {early: [_fit(rest, early=early) for rest in rests] for early in (False, True)}
    return {
        weight: np.concatenate(
            [
                RoomInterest(stream=fitted[weight is None][n % FOLDS], audio_weight=weight).levels(
                    audio, each.audio, each.video
                )
                for n, each in enumerate(meetings)
            ]
        )
        for weight in (*AUDIO_WEIGHTS, None)
    }


def _fit(meetings: Sequence[Rated], *, early: bool) -> Stream:
    from appliance.training.hmm import fit_stream

    frames = [np.c_[each.audio, each.video] if early else each.video for each in meetings]
    return fit_stream(
        frames, [np.repeat(each.high, INTERVAL_S)[: len(each.video)] for each in meetings], STATES
    )
