"""A torch module becomes an INT8 graph of the form that TensorRT takes."""

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from appliance.inference.graph import OPSET

Sample = Mapping[str, np.ndarray]
"""A module's inputs by name, in the order in which it takes them."""
Axes = Mapping[str, Mapping[int, str]]
"""For each input, and for "output": the axes whose size varies, with their names."""


class _Samples(CalibrationDataReader):
    def __init__(self, samples: Sequence[Sample]) -> None:
        self._left = iter(samples)

    def get_next(self) -> Sample | None:
        return next(self._left, None)


def export_float(module: torch.nn.Module, sample: Sample, axes: Axes, target: Path) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # The newer exporter can't write this opset.
        torch.onnx.export(
            module.eval(),
            tuple(map(torch.tensor, sample.values())),
            target,
            input_names=list(sample),
            output_names=["output"],
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )


def export_int8(module: torch.nn.Module, samples: Sequence[Sample], axes: Axes, target: Path) -> None:
    """Every convolution gets symmetric INT8 inputs, ranged by the samples, and per-channel INT8 weights."""
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / "float.onnx"
        export_float(module, samples[0], axes, plain)
        quantize_static(
            plain,
            target,
            _Samples(samples),
            quant_format=QuantFormat.QDQ,
            op_types_to_quantize=["Conv"],
            per_channel=True,
            activation_type=QuantType.QInt8,
            weight_type=QuantType.QInt8,
            extra_options={
                "ActivationSymmetric": True,
                "WeightSymmetric": True,
                "QuantizeBias": False,
                "OpTypesToExcludeOutputQuantization": ["Conv"],
            },
        )
    onnx.checker.check_model(target)
