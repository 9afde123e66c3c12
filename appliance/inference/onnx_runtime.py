"""The Engine on ONNX Runtime, on the CPU or CUDA."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnxruntime

from appliance.inference.engine import BackendError

CUDA = "CUDAExecutionProvider"
_PROCESSOR = Path("/proc/cpuinfo")
_VNNI = _PROCESSOR.exists() and "vnni" in _PROCESSOR.read_text()
onnxruntime.disable_telemetry_events()


class OnnxRuntimeEngine:
    def __init__(self, graph: Path, *, cuda: bool = False, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Shapes change with every call, so memory planned for one call would be kept and never reused.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Run Q/DQ nodes as written, as TensorRT does; the fused integer kernels round differently.
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        # Keeps 8-bit products with constants exact on x86 without VNNI. With VNNI it would only slow them down.
        options.add_session_config_entry("session.x64quantprecision", "0" if _VNNI else "1")
        if cuda:
            require_cuda()
            onnxruntime.preload_dlls()
        providers = [(CUDA, {"cudnn_conv_algo_search": "HEURISTIC"})] if cuda else ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(graph, options, providers)
        self._session.disable_fallback()
        # A provider that fails to load is dropped with no error, so only the session knows.
        if cuda and CUDA not in self._session.get_providers():
            raise BackendError("cuda", "ONNX Runtime could not load CUDA, cuDNN or the GPU")
        self.backend = "cuda" if cuda else "cpu"

    def run(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return self._session.run(None, inputs)


def require_cuda() -> None:
    if CUDA not in onnxruntime.get_available_providers():
        raise BackendError("cuda", "this is the CPU build of ONNX Runtime, not onnxruntime-gpu")
