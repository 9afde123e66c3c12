"""Choosing what runs the networks: TensorRT, then ONNX Runtime on CUDA, then on the CPU."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from appliance.config.processing import InferenceSettings
from appliance.inference.engine import BackendError, Engine, Precision, Shapes
from appliance.inference.hub import ModelFiles, cache_folder
from appliance.inference.onnx_runtime import OnnxRuntimeEngine, require_cuda

log = logging.getLogger(__name__)
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Loader = Callable[[Path, Shapes], Engine]


@dataclass(frozen=True)
class Backend:
    files: ModelFiles
    gpu_loaders: list[Loader]
    """In order of preference."""
    required: bool
    """Whether the user asked for the GPU back end, so that its failure is an error."""

    def load(self, graph: Path | Callable[[Precision], Path], shapes: Shapes, threads: int = 1) -> Engine:
        """An engine on the best back end that takes the graph. `threads` applies on the CPU."""
        for loader in self.gpu_loaders:
            try:
                return loader(graph if isinstance(graph, Path) else graph("float16"), shapes)
            except BackendError as error:
                if self.required:
                    raise
                log.warning("%s; trying the next", error)
        return self.load_on_cpu(graph if isinstance(graph, Path) else graph("int8"), threads)

    def load_on_cpu(self, graph: Path, threads: int = 1) -> Engine:
        """For networks that run as many small steps, where copies to a GPU would cost more than they save."""
        return OnnxRuntimeEngine(graph, threads=threads)


def open_backend(settings: InferenceSettings) -> Backend:
    loaders = []
    for name, find in (("tensorrt", _find_tensorrt), ("cuda", _find_cuda)):
        if settings.backend in (name, "auto"):
            try:
                loaders.append(find())
            except BackendError:
                if settings.backend == name:
                    raise
    return Backend(ModelFiles(settings.model_folder), loaders, required=settings.backend != "auto")


def _find_tensorrt() -> Loader:
    try:
        from appliance.inference.tensor_rt import Gpu, TensorRtEngine

        gpu = Gpu()
    except (ImportError, OSError, RuntimeError) as error:  # RuntimeError means that there is no driver.
        raise BackendError("tensorrt", error) from error
    return partial(TensorRtEngine, gpu=gpu, cache=cache_folder() / "engines")


def _find_cuda() -> Loader:
    require_cuda()
    return lambda graph, shapes: OnnxRuntimeEngine(graph, cuda=True)
