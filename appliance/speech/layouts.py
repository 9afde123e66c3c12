"""How the recognisers' families name and arrange their transformer layers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    width: int
    heads: int
    layers: int
    rotary_size: int
    self_norm: str
    cross_norm: str
    encoder_feed_norm: str
    projection: str

    @property
    def head_size(self) -> int:
        return self.width // self.heads

    @property
    def caches(self) -> list[str]:
        """The names under which a decoder takes what it has written so far."""
        return [f"{kind}{layer}" for layer in range(self.layers) for kind in ("keys", "values")]


MOONSHINE = Layout(
    416, 8, 8, 32, "input_layernorm", "post_attention_layernorm", "post_attention_layernorm", "dense"
)


def whisper_layout(width: int, layers: int) -> Layout:
    norms = ("self_attn_layer_norm", "encoder_attn_layer_norm", "final_layer_norm")
    return Layout(width, width // 64, layers, 0, *norms, "out_proj")
