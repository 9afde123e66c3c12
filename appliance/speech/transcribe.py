"""The channels' audio becomes utterances, in batches of a few minutes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from appliance.config.processing import SpeechSettings
from appliance.inference.backends import CORES, Backend
from appliance.meeting import SAMPLE_RATE, Progress, Utterance
from appliance.recording.audio import read_audio
from appliance.speech.channels.crosstalk import BLOCK_S, Separator
from appliance.speech.clips import Clip
from appliance.speech.languages import open_router
from appliance.speech.recognisers.protocol import Recognition
from appliance.speech.speakers.segments import Segmenter
from appliance.speech.speakers.voice_activity import VoiceDetector
from appliance.speech.utterances import utterance_of

BLOCKS_PER_BATCH = 3
# With two, an encoder-decoder model encodes one batch while it decodes the one before.
_BATCHES_AT_ONCE = 2


def transcribe(
    files: Sequence[Path], duration_s: float, settings: SpeechSettings, backend: Backend, progress: Progress
) -> list[Utterance]:
    """`files` has each channel's audio. Where no word is recognised, the text is empty."""

    def reached(done_s: float) -> None:
        progress("Transcribing", done_s / max(duration_s, done_s, 1e-9))

    progress("Transcribing", 0)
    return transcribe_blocks(read_audio(files, BLOCK_S), len(files), settings, backend, reached)


def transcribe_blocks(
    blocks: Iterable[np.ndarray],
    channels: int,
    settings: SpeechSettings,
    backend: Backend,
    reached: Callable[[float], None],
) -> list[Utterance]:
    """Takes blocks of BLOCK_S as they come. The result doesn't depend on how fast they do."""
    utterances: list[Utterance] = []
    running: deque[tuple[float, Future[list[Recognition]]]] = deque()

    def collect_oldest() -> list[Recognition]:
        end_s, future = running.popleft()
        for recognition in future.result():
            for clip, words in zip(recognition.window.clips, recognition.words, strict=True):
                utterances.append(utterance_of(clip, words, end_s))
        reached(end_s)
        return future.result()

    with (
        ThreadPoolExecutor(CORES) as pool,
        ThreadPoolExecutor(1) as segmenting,
        ThreadPoolExecutor(_BATCHES_AT_ONCE) as recognising,
    ):
        batches = _batches(blocks, channels, backend, pool)
        coming = segmenting.submit(next, batches, None)
        router = open_router(settings, backend, pool)
        while batch := coming.result():
            coming = segmenting.submit(next, batches, None)
            end_s, clips = batch
            earlier = collect_oldest() if len(running) == _BATCHES_AT_ONCE else []
            running.append((end_s, recognising.submit(router.recognise, router.assign(clips, earlier))))
        while running:
            collect_oldest()
    return utterances


def prepare_speech(settings: SpeechSettings, backend: Backend) -> None:
    """Download, build and load the models that the settings need."""
    with ThreadPoolExecutor(1) as pool:
        VoiceDetector(backend, pool)
        open_router(settings, backend, pool)


def _batches(
    blocks: Iterable[np.ndarray], channels: int, backend: Backend, pool: Executor
) -> Iterator[tuple[float, list[Clip]]]:
    """The time at which each batch ends, and the clips that are complete by then."""
    separator, detector = Separator(channels), VoiceDetector(backend, pool)
    segmenters = [Segmenter(channel) for channel in range(channels)]
    clips: list[Clip] = []
    samples = 0
    for number, block in enumerate(blocks, 1):
        samples += block.shape[1]
        separated = separator.separate(block)
        rows = zip(segmenters, separated.sound, detector.speaking(separated), separated.levels, strict=True)
        for segmenter, sound, speaking, levels in rows:
            clips += segmenter.feed(sound, speaking, levels)
        if number % BLOCKS_PER_BATCH == 0 and block.shape[1] == BLOCK_S * SAMPLE_RATE:
            yield samples / SAMPLE_RATE, clips
            clips = []
    yield samples / SAMPLE_RATE, clips + [clip for segmenter in segmenters for clip in segmenter.finish()]
