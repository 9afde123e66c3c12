"""The speech networks' graphs in the cache. What builds them takes 0.6 s to import, and is seldom needed."""

from pathlib import Path
from typing import Literal

from appliance.inference.backends import Backend
from appliance.inference.engine import Precision

Network = Literal[
    "moonshine_encoder", "moonshine_decoder", "whisper_encoder", "whisper_decoder", "voice_detector"
]
_RECIPE = ["inference/graph.py", "speech/graphs.py", "speech/layouts.py", "speech/recognisers.py"]


def derived_graph(
    backend: Backend, network: Network, source: Path, precision: Precision, *options: object, size: str = ""
) -> Path:
    """`network` is the function in `graphs` that builds it from the published weights in `source`."""

    def build() -> bytes:
        from appliance.speech import graphs

        return getattr(graphs, network)(source, precision, *options)

    name = f"{network.replace('_', f'-{size}-' if size else '-')}-{precision}"
    return backend.files.derived(name, source, _RECIPE, build)
