"""The models that `speech.model` chooses between."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from appliance.inference.backends import Backend
from appliance.speech.recognisers import whisper
from appliance.speech.recognisers.moonshine import Moonshine
from appliance.speech.recognisers.protocol import LanguageIdentifier, Recogniser


@dataclass(frozen=True)
class SpeechModel:
    """Each field loads a model, given the back end and threads to work in. One that is named twice loads once."""

    english: Callable[[Backend, Executor], Recogniser]
    other_languages: Callable[[Backend, Executor], Recogniser]
    identifier: Callable[[Backend, Executor], LanguageIdentifier]


_WHISPER_BASE, _WHISPER_SMALL = (partial(whisper.Whisper, size) for size in (whisper.BASE, whisper.SMALL))
MODELS = {
    "base": SpeechModel(Moonshine, _WHISPER_BASE, _WHISPER_BASE),
    "small": SpeechModel(_WHISPER_SMALL, _WHISPER_SMALL, _WHISPER_SMALL),
}
