"""Time each network on every back end that loads here, copies to and from the GPU included."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from appliance.analysis.importance import SHAPES
from appliance.config.processing import BackendName, InferenceSettings
from appliance.inference.backends import Backend, open_backend
from appliance.inference.engine import BackendError, Engine, Precision, ShapeRange, Shapes
from appliance.inference.hub import SHIPPED
from appliance.meeting import SAMPLE_RATE
from appliance.speech import layouts, voice
from appliance.speech.derived import derived_graph
from appliance.speech.recognisers import MOONSHINE, WHISPER, Moonshine, Whisper

CPU_THREADS = 2


def graphs(backend: Backend) -> Iterator[tuple[str, Path | Callable[[Precision], Path], Shapes]]:
    for name, shapes in SHAPES.items():
        yield name, SHIPPED / name, shapes
    whisper = WHISPER["base"]
    detector = backend.files.fetch(voice.MODEL) / voice.MODEL.files[0]
    derived = partial(derived_graph, backend)
    yield "Moonshine's encoder", partial(derived, "moonshine_encoder", MOONSHINE), Moonshine.shapes
    yield "Whisper's encoder", partial(derived, "whisper_encoder", whisper, size="base"), Whisper.shapes
    yield (
        "Moonshine's decoder",
        lambda precision: derived("moonshine_decoder", MOONSHINE, precision, Moonshine.LISTENING_HEADS),
        step_shapes(layouts.MOONSHINE, batch=16, frames=330, past=16),
    )
    yield (
        "Voice detection",
        lambda precision: (
            derived("voice_detector", voice.MODEL, precision) if precision == "int8" else detector
        ),
        {"input_values": ShapeRange(*[(1, 1, 10 * SAMPLE_RATE)] * 3)},
    )


def step_shapes(layout: layouts.Layout, batch: int, frames: int, past: int) -> Shapes:
    shapes = {
        "memory": (batch, frames, layout.width),
        "turned": (batch, layout.width, frames),
        "scales": (batch, 1, layout.width),
        "mask": (batch, 1, frames),
        "tokens": (batch,),
        "position": (1,),
        **dict.fromkeys(layout.caches, (batch, layout.heads, past, layout.head_size)),
    }
    return {name: ShapeRange(shape, shape, shape) for name, shape in shapes.items()}


def milliseconds(engine: Engine, shapes: Shapes) -> float:
    memory = np.int8 if engine.backend == "cpu" else np.float32
    kinds = {"tokens": np.int32, "position": np.int32, "memory": memory, "turned": memory}
    random = np.random.default_rng(0)
    inputs = {
        name: random.uniform(1, 9, shape.usual).astype(kinds.get(name, np.float32))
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
            backend = open_backend(InferenceSettings(backend=name))
        except BackendError as error:
            print(error)
            continue
        for network, graph, shapes in graphs(backend):
            try:
                result = f"{milliseconds(backend.load(graph, shapes, CPU_THREADS), shapes):8.2f} ms"
            except BackendError as error:
                result = str(error)
            print(f"{name:<9}{network:<22}{next(iter(shapes.values())).usual!s:<18}{result}", flush=True)
