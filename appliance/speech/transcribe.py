"""The seats' audio becomes utterances, a stretch of the meeting at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from appliance.config.processing import SpeechSettings
from appliance.inference.backends import CORES, Backend
from appliance.meeting import SAMPLE_RATE, Progress, Utterance
from appliance.recording.audio import read_audio
from appliance.speech.crosstalk import Separator
from appliance.speech.frames import FRAME_S
from appliance.speech.languages import Listener, Prepared
from appliance.speech.recognisers import Heard
from appliance.speech.segments import Clip, Cutter
from appliance.speech.voice import VoiceDetector

# A block is what crosstalk is judged on, and a whole number of frames. A stretch is recognised in one batch.
BLOCK_S = 60
BLOCKS_PER_STRETCH = 3


def transcribe(
    files: Sequence[Path], duration_s: float, settings: SpeechSettings, backend: Backend, progress: Progress
) -> list[Utterance]:
    """`files` has each seat's audio. Where no word is recognised, the text is empty."""

    def reached(done_s: float) -> None:
        progress("Transcribing", done_s / max(duration_s, done_s, 1e-9))

    progress("Transcribing", 0)
    return transcribe_blocks(read_audio(files, BLOCK_S), len(files), settings, backend, reached)


def transcribe_blocks(
    blocks: Iterable[np.ndarray],
    seats: int,
    settings: SpeechSettings,
    backend: Backend,
    reached: Callable[[float], None],
) -> list[Utterance]:
    """Takes blocks of BLOCK_S as they come. The result doesn't depend on how fast they do."""
    # One stretch is cut, the one before it encoded, and those before that written, all at once.
    with ThreadPoolExecutor(CORES) as pool, ThreadPoolExecutor(1) as cutter, ThreadPoolExecutor(2) as writers:
        stretches = _stretches(blocks, seats, backend, pool)
        coming = cutter.submit(next, stretches, None)
        listener = Listener(settings, backend, pool)

        def write(done_s: float, prepared: Prepared) -> tuple[list[Utterance], set[int]]:
            written, switched = listener.write(prepared)
            return [each for heard in written for each in _utterances(heard, done_s)], switched

        writings: list[Future[tuple[list[Utterance], set[int]]]] = []
        while stretch := coming.result():
            coming = cutter.submit(next, stretches, None)
            done_s, clips = stretch
            switched = writings[-2].result()[1] if len(writings) > 1 else set()
            writings.append(writers.submit(write, done_s, listener.prepare(clips, switched)))
            reached(done_s)
        return [utterance for writing in writings for utterance in writing.result()[0]]


def _utterances(heard: Heard, until_s: float) -> Iterator[Utterance]:
    for clip, text in zip(heard.window.clips, heard.texts, strict=True):
        yield Utterance(
            seat=clip.seat,
            start_s=clip.start_s,
            end_s=min(clip.end_s, round(until_s, 3)),
            text=text if any(map(str.isalnum, text)) else "",
        )


def prepare_speech(settings: SpeechSettings, backend: Backend) -> None:
    with ThreadPoolExecutor(1) as pool:
        VoiceDetector(backend, pool)
        Listener(settings, backend, pool)


def seat_cues(
    cues: Sequence[Utterance], files: Sequence[Path], duration_s: float, backend: Backend, progress: Progress
) -> list[Utterance]:
    """Give each cue of a transcript without names to the seat that spoke most during it."""
    votes = np.zeros((len(cues), len(files)))
    spans = np.array([(cue.start_s, cue.end_s + FRAME_S) for cue in cues])
    with ThreadPoolExecutor(CORES) as pool:
        separator = Separator(len(files), VoiceDetector(backend, pool))
        for number, block in enumerate(map(separator.separate, read_audio(files, BLOCK_S))):
            # Loudness decides only where the detector heard nobody.
            evidence = block.speaking + 1e-3 * block.levels / (block.levels.sum(axis=0) + 1e-12)
            totals = np.pad(np.cumsum(evidence, axis=1), ((0, 0), (1, 0)))
            first, last = np.clip((spans.T - number * BLOCK_S) / FRAME_S, 0, evidence.shape[1]).astype(int)
            votes += (totals[:, last] - totals[:, first]).T
            progress("Finding speakers", min(1, (number + 1) * BLOCK_S / duration_s))
    return [replace(cue, seat=int(seat)) for cue, seat in zip(cues, votes.argmax(axis=1), strict=True)]


def _stretches(
    blocks: Iterable[np.ndarray], seats: int, backend: Backend, pool: Executor
) -> Iterator[tuple[float, list[Clip]]]:
    """Each stretch's end, and the clips that are complete by then."""
    separator = Separator(seats, VoiceDetector(backend, pool))
    cutters = [Cutter(seat) for seat in range(seats)]
    clips: list[Clip] = []
    samples = 0
    for number, block in enumerate(blocks, 1):
        samples += block.shape[1]
        separated = separator.separate(block)
        clips += [clip for cutter in cutters for clip in cutter.feed(separated)]
        if number % BLOCKS_PER_STRETCH == 0 and block.shape[1] == BLOCK_S * SAMPLE_RATE:
            yield samples / SAMPLE_RATE, clips
            clips = []
    yield samples / SAMPLE_RATE, clips + [clip for cutter in cutters for clip in cutter.finish()]
