"""The speech networks' graphs in the cache. What builds them takes 0.6 s to import, and is seldom needed."""

from pathlib import Path
from typing import Literal

from appliance.inference.backends import Backend
from appliance.inference.derived import DerivedGraph
from appliance.inference.engine import Precision
from appliance.inference.hub import HubModel

Network = Literal[
    "moonshine_encoder", "moonshine_decoder", "whisper_encoder", "whisper_decoder", "voice_detector"
]
_CODE = tuple(Path(__file__).with_name(name) for name in ("graphs.py", "layouts.py", "recognisers.py"))


def derived_graph(
    backend: Backend,
    network: Network,
    model: HubModel,
    precision: Precision,
    *options: object,
    size: str = "",
) -> Path:
    """`network` is the function in `graphs` that builds it from the model's published weights."""

    def build(source: Path, precision: Precision) -> bytes:
        from appliance.speech import graphs

        return getattr(graphs, network)(source, precision, *options)

    name = network.replace("_", f"-{size}-" if size else "-")
    weights = model.files[1 if network == "moonshine_decoder" else 0]
    return DerivedGraph(name, model, weights, build, _CODE).path(backend.files, precision)
