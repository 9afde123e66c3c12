"""Moonshine (Jeffries et al., 2024) for English, and Whisper (Radford et al., 2022) for any language."""

import json
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from appliance.inference.backends import CORES, Backend
from appliance.inference.engine import Precision, ShapeRange, Shapes
from appliance.inference.hub import HubModel
from appliance.meeting import SAMPLE_RATE
from appliance.speech import layouts
from appliance.speech.decoding import Batch, Decoded, greedy
from appliance.speech.derived import derived_graph
from appliance.speech.mel import log_mel
from appliance.speech.packing import Window, pack, share_out
from appliance.speech.segments import Clip

MOONSHINE = HubModel(
    "onnx-community/moonshine-base-ONNX",
    "b1e9b6aae3c3c7298f10c3798393fdf38e8fbbad",
    ("onnx/encoder_model.onnx", "onnx/decoder_model_merged.onnx", "tokenizer.json"),
)
_WHISPER_FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
WHISPER = {
    "base": HubModel("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb", _WHISPER_FILES),
    "small": HubModel("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d", _WHISPER_FILES),
}
_LARGEST_BATCH = 32
# The decoder is made to write something. Real words score about -2 at worst, and its answer to noise -8 or less.
_NO_WORDS = -4
# Moonshine writes some windows without capitals. These words have one whatever they mean.
_CAPITALISED = re.compile(
    r"\b(i(?!\.\w)|(mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|january|february|april|june|july|september|october|november|december)\b"
)


Encoded = tuple[Window, np.ndarray]


@dataclass(frozen=True)
class Heard:
    window: Window
    texts: list[str]
    """One for each of the window's clips."""
    confidence: float


def with_capitals(text: str) -> str:
    return _CAPITALISED.sub(lambda word: word[0].capitalize(), text)


class Recogniser:
    """What both models share: pack, encode, decode in batches, share out."""

    window_s: float
    frame_samples: int
    tokens_per_s: float
    shapes: Shapes
    layout: layouts.Layout
    end: int
    banned: list[int]

    def __init__(
        self,
        model: HubModel,
        encoder: Callable[[Precision], Path],
        decoder: Path,
        backend: Backend,
        pool: Executor,
    ) -> None:
        self._pool = pool
        self._encoder = backend.load(encoder, self.shapes)
        self._decoder = backend.load_on_cpu(decoder)
        # Meanwhile the next stretch is encoded.
        self._decoding_cores = max(1, CORES // 2) if self._encoder.backend == "cpu" else CORES
        self._files, self._model = backend.files, model

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        """Read at first use, since telling the language doesn't need it."""
        return self._files.read(self._model, "tokenizer.json", lambda path: Tokenizer.from_file(str(path)))

    def encode(self, clips: Sequence[Clip]) -> list[Encoded]:
        windows = sorted(pack(clips, self.window_s), key=lambda window: -window.seconds)
        memories = self._pool.map(lambda window: self._encode(self._features(window.sound())), windows)
        return list(zip(windows, memories, strict=True))

    def decode(self, encoded: Sequence[Encoded], language: str) -> list[Heard]:
        # As few batches as keep the decoder's cores busy, since each step of each reads all the weights.
        count = min(
            len(encoded), self._decoding_cores * -(-len(encoded) // (self._decoding_cores * _LARGEST_BATCH))
        )

        def write(rows: np.ndarray) -> list[Heard]:
            windows, memories = zip(*(encoded[row] for row in rows), strict=True)
            limits = [min(round(window.seconds * self.tokens_per_s) + 4, 440) for window in windows]
            prompts = np.tile(self._prompt(language), (len(windows), 1))
            batch = Batch(self._decoder, self.layout, memories)
            return list(map(self._heard, windows, greedy(batch, prompts, limits, self.end, self.banned)))

        batches = np.array_split(range(len(encoded)), count) if encoded else []  # Like lengths end together.
        with ThreadPoolExecutor(self._decoding_cores) as threads:  # The pool's queue is full of encoding.
            return [heard for batch in threads.map(write, batches) for heard in batch]

    def _heard(self, window: Window, decoded: Decoded) -> Heard:
        texts = share_out(window, decoded, self.frame_samples, self._tokenizer.decode)
        confidence = decoded.confidence()
        return Heard(window, texts if confidence > _NO_WORDS else [""] * len(texts), confidence)

    def _encode(self, features: np.ndarray) -> np.ndarray:
        return self._encoder.run({"sound": features})[0]

    def _features(self, sound: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _prompt(self, language: str) -> list[int]:
        raise NotImplementedError


class Moonshine(Recogniser):
    window_s = 8
    frame_samples = 384
    tokens_per_s = 8
    shapes = {"sound": ShapeRange((SAMPLE_RATE // 4,), (10 * SAMPLE_RATE,), (16 * SAMPLE_RATE,))}  # noqa: RUF012
    layout = layouts.MOONSHINE
    end = 2
    # The (layer, head) pairs that put over 80% of their attention on the word being written, on AMI's ES2002a.
    LISTENING_HEADS = ((4, 2), (5, 3), (5, 5), (5, 6), (6, 0), (6, 1), (6, 4))

    def __init__(self, backend: Backend, pool: Executor) -> None:
        self.banned = [0, 1]
        super().__init__(
            MOONSHINE,
            partial(derived_graph, backend, "moonshine_encoder", MOONSHINE),
            derived_graph(backend, "moonshine_decoder", MOONSHINE, "int8", self.LISTENING_HEADS),
            backend,
            pool,
        )

    def _heard(self, window: Window, decoded: Decoded) -> Heard:
        heard = super()._heard(window, decoded)
        return replace(heard, texts=list(map(with_capitals, heard.texts)))

    def _features(self, sound: np.ndarray) -> np.ndarray:
        return sound

    def _prompt(self, language: str) -> list[int]:
        return [1]


class Whisper(Recogniser):
    window_s = 28
    frame_samples = 320
    tokens_per_s = 15
    shapes = {"sound": ShapeRange((80, 100), (80, 3000), (80, 3000))}  # noqa: RUF012

    def __init__(self, size: str, backend: Backend, pool: Executor) -> None:
        model = WHISPER[size]
        config, self._rules = (
            backend.files.read(model, name, lambda path: json.loads(path.read_bytes()))
            for name in _WHISPER_FILES[1:3]
        )
        self.languages = {name.strip("<|>"): token for name, token in self._rules["lang_to_id"].items()}
        self.layout = layouts.whisper_layout(config["d_model"], config["encoder_layers"])
        self.end = self._rules["eos_token_id"]
        self.banned = [*self._rules["suppress_tokens"], *range(self.end + 1, config["vocab_size"])]
        super().__init__(
            model,
            partial(derived_graph, backend, "whisper_encoder", model, size=size),
            derived_graph(
                backend, "whisper_decoder", model, "int8", self._rules["alignment_heads"], size=size
            ),
            backend,
            pool,
        )

    def identify(self, windows: Sequence[Window]) -> list[dict[str, float]]:
        """For each window, the probability of every language."""

        def chances(window: Window) -> dict[str, float]:
            # A third of Whisper's usual 30 s is enough to tell the language, at a fifth of the cost.
            memory = self._encode(log_mel(window.sound()[: 9 * SAMPLE_RATE], 10))
            logits, _ = Batch(self._decoder, self.layout, [memory]).step(
                [self._rules["decoder_start_token_id"]]
            )
            odds = np.exp(logits[0, list(self.languages.values())] - logits.max())
            return dict(zip(self.languages, (odds / odds.sum()).tolist(), strict=True))

        return list(self._pool.map(chances, windows))

    def _features(self, sound: np.ndarray) -> np.ndarray:
        return log_mel(sound, 30)

    def _prompt(self, language: str) -> list[int]:
        rules = self._rules
        task = rules["task_to_id"]["transcribe"]
        return [
            rules["decoder_start_token_id"],
            self.languages[language],
            task,
            rules["no_timestamps_token_id"],
        ]
