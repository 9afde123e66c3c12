"""Time each network on every back end that loads here, copies to and from the GPU included."""

import statistics
import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from appliance.analysis.importance import SHAPES
from appliance.config.processing import BackendName, InferenceSettings
from appliance.inference.backends import Backend, open_backend
from appliance.inference.engine import BackendError, Engine, Shapes
from appliance.inference.hub import SHIPPED, HubModel
from appliance.speech.derived import Network, derived_graph
from appliance.speech.recognisers import MOONSHINE, WHISPER, Moonshine, Whisper

CPU_THREADS = 2


def engines(backend: Backend) -> Iterator[tuple[str, Engine, Shapes]]:
    for name, shapes in SHAPES.items():
        yield name, backend.load(SHIPPED / name, shapes, CPU_THREADS), shapes
    encoders: list[tuple[Network, str, HubModel, Shapes]] = [
        ("moonshine_encoder", "", MOONSHINE, Moonshine.shapes),
        ("whisper_encoder", "base", WHISPER["base"], Whisper.shapes),
    ]
    for name, size, model, shapes in encoders:
        graph = partial(derived_graph, backend, name, backend.files.fetch(model) / model.files[0], size=size)
        yield name, backend.load(graph, shapes, CPU_THREADS), shapes


def milliseconds(engine: Engine, shapes: Shapes) -> float:
    random = np.random.default_rng(0)
    inputs = {
        name: random.integers(1, 9999, shape.usual, np.int32)
        if name == "tokens"
        else random.random(shape.usual, np.float32)
        for name, shape in shapes.items()
    }
    times = []
    for _ in range(15):
        began = time.perf_counter()
        engine.run(inputs)
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def networks() -> None:
    print("\nNetworks")
    names: tuple[BackendName, ...] = ("tensorrt", "cuda", "cpu")
    for name in names:
        try:
            for network, engine, shapes in engines(open_backend(InferenceSettings(backend=name))):
                size = next(iter(shapes.values())).usual
                print(
                    f"{engine.backend:<9}{network:<22}{size!s:<16}{milliseconds(engine, shapes):8.2f} ms",
                    flush=True,
                )
        except BackendError as error:
            print(error)
