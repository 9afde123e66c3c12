"""Building TensorRT plans (serialised engines), and the cache that keeps them."""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from appliance.inference.engine import BackendError, Shapes
from appliance.system.files import replacing

log = logging.getLogger(__name__)
Loaded = TypeVar("Loaded")
_DIGEST_BYTES = 32


@cache
def logger(trt: ModuleType) -> Any:
    """TensorRT keeps the first logger that it is given, so there is one, and it lives as long as the process."""
    return trt.Logger(trt.Logger.ERROR)


def build_plan(
    trt: ModuleType, graph: bytes, shapes: Shapes, adjust: Callable[[Any], None] | None = None
) -> bytes:
    """Precision comes from the graph's own types and Q/DQ nodes. `adjust` may change the builder's settings."""
    builder = trt.Builder(logger(trt))
    flags = trt.NetworkDefinitionCreationFlag
    typed = hasattr(flags, "STRONGLY_TYPED")
    network = builder.create_network(1 << int(flags.STRONGLY_TYPED if typed else flags.EXPLICIT_BATCH))
    parser = trt.OnnxParser(network, logger(trt))
    if not parser.parse(_unpack_weights(graph)):
        raise BackendError("tensorrt", "; ".join(str(parser.get_error(n)) for n in range(parser.num_errors)))
    config = builder.create_builder_config()
    if not typed:  # TensorRT 8 must be allowed each precision that the graph uses.
        layers = [network.get_layer(n) for n in range(network.num_layers)]
        if any(layer.type == trt.LayerType.QUANTIZE for layer in layers):
            config.set_flag(trt.BuilderFlag.INT8)
        if any(layer.get_output(0).dtype == trt.float16 for layer in layers):
            config.set_flag(trt.BuilderFlag.FP16)
    profile = builder.create_optimization_profile()
    for name, shape in shapes.items():
        profile.set_shape(name, *shape)
    config.add_optimization_profile(profile)
    if adjust:
        adjust(config)
    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise BackendError("tensorrt", "the engine build failed; TensorRT's log says why")
    return bytes(plan)


def _unpack_weights(graph: bytes) -> bytes:
    """A graph whose weights are merely stored in 8 bits gets them as floats.

    TensorRT takes any DequantizeLinear as a call for INT8 arithmetic, which older versions can't do for weights alone.
    """
    import onnx
    from onnx import numpy_helper

    model = onnx.load_from_string(graph)
    nodes, constants = model.graph.node, {tensor.name: tensor for tensor in model.graph.initializer}
    if any(node.op_type == "QuantizeLinear" for node in nodes):
        return graph
    for node in [node for node in nodes if node.op_type == "DequantizeLinear"]:
        integers, scales = (numpy_helper.to_array(constants[name]) for name in node.input[:2])
        weights = integers * (scales if onnx.helper.get_node_attr_value(node, "axis") else scales[:, None])
        constants[node.input[0]].CopyFrom(numpy_helper.from_array(weights, node.output[0]))
        nodes.remove(node)
    return model.SerializeToString()


def plan_path(folder: Path, graph: bytes, shapes: Shapes, version: str, gpu: str) -> Path:
    """Named by everything that a plan depends on, so a stale one is never found."""
    key = hashlib.sha256(graph)
    key.update(repr((sorted(shapes.items()), version, gpu)).encode())
    return folder / f"{key.hexdigest()[:32]}.plan"


def cached_plan(path: Path, build: Callable[[], bytes], load: Callable[[bytes], Loaded | None]) -> Loaded:
    """Load the plan at `path`, building it first if it is missing, damaged or refused.

    The file starts with the plan's digest: TensorRT runs damaged weights without noticing.
    """
    if path.exists():
        stored = path.read_bytes()
        digest, plan = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        if hashlib.sha256(plan).digest() == digest and (loaded := load(plan)) is not None:
            return loaded
    log.info("Building a TensorRT engine. This happens once, and can take minutes.")
    plan = build()
    if (loaded := load(plan)) is None:
        raise BackendError("tensorrt", "it refused the engine that it had just built")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(hashlib.sha256(plan).digest() + plan)
    return loaded
