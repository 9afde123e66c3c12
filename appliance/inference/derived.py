"""Graphs that are built on the device from published weights, and the cache that keeps them."""

import hashlib
import logging
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from appliance.inference.engine import Precision
from appliance.inference.hub import HubModel, ModelFiles, cache_folder
from appliance.system.files import replacing

log = logging.getLogger(__name__)
_SHARED_CODE = Path(__file__).with_name("graph.py")


@dataclass(frozen=True)
class DerivedGraph:
    name: str
    model: HubModel
    weights_file: str
    build: Callable[[Path, Precision], bytes]
    """Takes the weights' file and gives the graph."""
    code: tuple[Path, ...]
    """The modules that decide what `build` gives."""

    def path(self, files: ModelFiles, precision: Precision) -> Path:
        """The cached graph. It is built first if it is missing or damaged, or its weights or code have changed."""
        key = hashlib.sha256(files.version(self.model, self.weights_file).encode())
        for module in (_SHARED_CODE, *self.code):
            key.update(module.read_bytes())
        folder, name = cache_folder() / "graphs", f"{self.name}-{precision}"
        prefix = f"{name}-{key.hexdigest()[:16]}"
        # A file's name ends with its checksum, because damaged weights would load and run without an error.
        for cached in list(folder.glob(f"{name}-*.onnx")):
            if cached.name.startswith(prefix) and cached.stem.endswith(f"{_checksum(cached):08x}"):
                return cached
            cached.unlink(missing_ok=True)
        log.info("Preparing %s. This happens once.", name)
        graph = files.read(self.model, self.weights_file, lambda weights: self.build(weights, precision))
        path = folder / f"{prefix}-{zlib.crc32(graph):08x}.onnx"
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(graph)
        return path


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as content:
        while block := content.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum
