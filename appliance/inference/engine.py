"""The interface through which every network is run, whatever the back end."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

import numpy as np

from appliance.errors import RoomboxError

Precision = Literal["int8", "float16", "float32"]

MAX_VARIABLE_FACTOR = 64
"""The largest magnitude allowed in the right factor of an 8-bit product, unless that factor is a constant.

x86 processors without VNNI add two products of bytes in 16 bits, and 2 * 255 * 64 just fits. ONNX Runtime avoids
the overflow only for constants.
"""


class ShapeRange(NamedTuple):
    smallest: tuple[int, ...]
    usual: tuple[int, ...]
    largest: tuple[int, ...]


Shapes = Mapping[str, ShapeRange]
"""The range of each input whose shape varies. TensorRT builds an engine for it."""


class Engine(Protocol):
    backend: str
    """What really runs the graph: tensorrt, cuda or cpu."""

    def run(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        """The outputs in the graph's order. Safe from any thread."""


class BackendError(RoomboxError):
    def __init__(self, backend: str, cause: object) -> None:
        super().__init__(f"the {backend} back end can't run here: {cause}")
