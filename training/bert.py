"""BERT's layers in torch, under the names that its weight files use."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

TEACHER = "intfloat/e5-small-v2"
TEACHER_REVISION = "ffb93f3bd4047442299a41ebb6fa998a38507c52"
TRUNK_LAYERS = 6
WIDTH, HEADS = 384, 12
_PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "norm": "output.LayerNorm",
}


@cache
def pretrained(name: str = TEACHER, revision: str = TEACHER_REVISION) -> dict[str, Tensor]:
    return load_file(Path(hf_hub_download(name, "model.safetensors", revision=revision)))


def half_precision() -> torch.autocast:
    """Three times as fast on a processor that has bfloat16, and sixty times as slow without."""
    return torch.autocast("cpu", torch.bfloat16, torch.ops.mkldnn._is_mkldnn_bf16_supported())


class Layer(nn.Module):
    def __init__(self, dropout: float = 0.0, epsilon: float = 1e-12) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.mix_norm, self.norm = nn.LayerNorm(WIDTH, epsilon), nn.LayerNorm(WIDTH, epsilon)
        self.dropout = nn.Dropout(dropout)

    def load(self, weights: dict[str, Tensor], prefix: str) -> "Layer":
        self.load_state_dict({own: weights[f"{prefix}.{theirs}"] for own, theirs in _names()})
        return self

    def parts(self, prefix: str) -> list[tuple[str, nn.Module]]:
        return [(f"{prefix}.{theirs}", getattr(self, own)) for own, theirs in _PARTS.items()]

    def saved(self, prefix: str) -> dict[str, Tensor]:
        return {f"{prefix}.{theirs}": self.get_parameter(own).detach() for own, theirs in _names()}

    def forward(self, hidden: Tensor, bias: Tensor, earlier: Tensor | None = None) -> Tensor:
        """`bias` is added to attention's scores. `earlier` tokens are attended to, not updated."""
        seen = hidden if earlier is None else torch.cat([earlier, hidden], 1)
        query, key, value = (
            by_head(part, HEADS) for part in (self.query(hidden), self.key(seen), self.value(seen))
        )
        scores = query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5
        return self.finish(hidden, ((scores + bias).softmax(-1) @ value).transpose(1, 2).flatten(2))

    def finish(self, hidden: Tensor, attended: Tensor) -> Tensor:
        hidden = self.mix_norm(hidden + self.dropout(self.mix(attended)))
        return self.norm(hidden + self.dropout(self.narrow(functional.gelu(self.widen(hidden)))))


def _names() -> list[tuple[str, str]]:
    return [
        (f"{own}.{kind}", f"{theirs}.{kind}")
        for own, theirs in _PARTS.items()
        for kind in ("weight", "bias")
    ]


def by_head(values: Tensor, heads: int) -> Tensor:
    return values.unflatten(-1, (heads, -1)).transpose(-3, -2)


def teacher_layers(numbers: Iterable[int], dropout: float = 0.0) -> nn.ModuleList:
    return nn.ModuleList(Layer(dropout).load(pretrained(), f"encoder.layer.{n}") for n in numbers)


def padding_bias(present: Tensor) -> Tensor:
    return torch.where(present, 0.0, -1e4)[:, None, None, :]


def padded(rows: Iterable[Tensor], value: float = 0) -> Tensor:
    return nn.utils.rnn.pad_sequence(list(rows), batch_first=True, padding_value=value)


class Trunk:
    """The teacher's embeddings and first layers, which are never trained."""

    def __init__(self) -> None:
        self._layers = teacher_layers(range(TRUNK_LAYERS))

    @torch.no_grad()
    def __call__(self, ids: Tensor, present: Tensor) -> Tensor:
        word, position, kind, scale, shift = (
            pretrained()[f"embeddings.{name}"]
            for name in (
                "word_embeddings.weight",
                "position_embeddings.weight",
                "token_type_embeddings.weight",
                "LayerNorm.weight",
                "LayerNorm.bias",
            )
        )
        summed = word[ids] + position[: ids.shape[1]] + kind[0]
        hidden = functional.layer_norm(summed, (WIDTH,), scale, shift, 1e-12)
        for layer in self._layers:
            hidden = layer(hidden, padding_bias(present))
        return hidden
