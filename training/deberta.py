"""The upper half of DeBERTa, or of the multilingual model, in torch.

`winnowed.nlp.graphs` runs the same arithmetic.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from training.bert import WIDTH, Layer, by_head, half_precision, padded, padding_bias
from training.optimiser import Trainer, adam
from winnowed.config import DEFAULT_JUDGE_BASE, POLYGLOT_BASE, load_settings
from winnowed.nlp import polyglot
from winnowed.nlp.deberta import (
    ALL_LAYERS,
    FROZEN_LAYERS,
    LONGEST,
    LowerHalf,
    base_weights,
    load_lower,
)
from winnowed.nlp.graphs import relative_positions

Example = TypeVar("Example")

_HEADS, _RANK, _SORTED = 6, 24, 600
_PROJECTIONS = ("query", "key", "value")


class DisentangledLayer(Layer):
    def forward(self, hidden: Tensor, bias: Tensor, positions: Tensor) -> Tensor:
        query, key, value = (by_head(getattr(self, part)(hidden), _HEADS) for part in _PROJECTIONS)
        places = torch.arange(hidden.shape[1])
        offsets = (places[:, None] - places + len(places) - 1).expand(*query.shape[:2], -1, -1)
        # Their gradients would cost a fifth of each step, and change little.
        with torch.no_grad():
            of_keys, of_queries = (by_head(p(positions), _HEADS).mT for p in (self.key, self.query))
        scores = query @ key.mT + (query @ of_keys).gather(3, offsets)
        scores = scores + (key @ of_queries).gather(3, offsets.mT).mT
        shares = (scores * (3 * WIDTH / _HEADS) ** -0.5 + bias).softmax(-1)
        return self.finish(hidden, (shares @ value).transpose(1, 2).flatten(2))


class LowRank(nn.Module):
    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        self.up = nn.Parameter(torch.zeros(rows, _RANK))
        self.down = nn.Parameter(torch.randn(_RANK, columns) * columns**-0.5)

    def forward(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.up, self.down)


class Upper(nn.Module):
    """A model adds its own heads. With `low_rank`, it saves a tenth as many numbers."""

    def __init__(
        self, *, low_rank: bool, dropout: float = 0.05, multilingual: bool = False
    ) -> None:
        super().__init__()
        self.multilingual = multilingual
        arrays = (
            polyglot.base_weights(POLYGLOT_BASE)
            if multilingual
            else base_weights(DEFAULT_JUDGE_BASE)
        )
        self.base = {
            name.replace("_proj", ""): torch.tensor(array)
            for name, array in arrays.items()
            if not name.startswith("embeddings")
        }
        self.positions = None if multilingual else torch.tensor(relative_positions(arrays, LONGEST))
        kind, epsilon = (Layer, 1e-12) if multilingual else (DisentangledLayer, 1e-7)
        self.layers = nn.ModuleList(
            kind(dropout, epsilon).load(self.base, f"encoder.layer.{number}")
            for number in range(FROZEN_LAYERS, ALL_LAYERS)
        )
        for linear in [each for each in self.modules() if isinstance(each, nn.Linear)] * low_rank:
            linear.weight.requires_grad_(False)
            parametrize.register_parametrization(linear, "weight", LowRank(*linear.weight.shape))

    def pooler(self) -> nn.Linear:
        if self.multilingual:
            return nn.Linear(3 * WIDTH, WIDTH // 2)
        pool = nn.Linear(WIDTH, WIDTH)
        pool.load_state_dict({p: self.base[f"pooler.dense.{p}"] for p in ("weight", "bias")})
        return pool

    def states(self, hidden: Tensor, present: Tensor) -> Tensor:
        size = hidden.shape[1]
        beside = [] if self.multilingual else [self.positions[LONGEST - size : LONGEST + size - 1]]
        with parametrize.cached(), half_precision():
            for layer in self.layers:
                hidden = layer(hidden, padding_bias(present), *beside)
        return hidden

    def pooled(self, states: Tensor, texts: Tensor | None = None) -> Tensor:
        """`texts` says of each token whether it is in the first text, and in the second."""
        given = states[:, 0]
        if self.multilingual:
            one, other = (texts / texts.sum(2, keepdim=True) @ states).unbind(1)
            given = torch.cat([one, other, (one - other).abs()], 1)
        return functional.gelu(self.pool(given), approximate="tanh")

    def saved(self) -> dict[str, Tensor]:
        tensors = {n: t for n, t in self.state_dict().items() if not n.startswith("layers.")}
        for number, layer in enumerate(self.layers, FROZEN_LAYERS):
            for name, part in layer.parts(f"encoder.layer.{number}"):
                name += "_proj" * (name.endswith(_PROJECTIONS) and not self.multilingual)
                tensors[f"{name}.bias"] = part.bias.detach()
                if parametrize.is_parametrized(part):
                    change = part.parametrizations.weight[0].state_dict()
                    tensors |= {f"{name}.weight.{half}": each for half, each in change.items()}
                else:
                    tensors[f"{name}.weight"] = part.weight.detach()
        return tensors

    def trainer(self, rate: float, minutes: float, *, averages: bool) -> Trainer:
        trained = [each for each in self.parameters() if each.requires_grad]
        return Trainer(
            adam([{"params": trained}], rate), minutes=minutes, warm_steps=30, averages=averages
        )


@cache
def lower_half() -> LowerHalf:
    return load_lower(load_settings())


def frozen_states(inputs: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """What the lower half gives, padded; and which tokens are there."""
    states = [torch.from_numpy(lower_half().states(ids, 1)) for ids in inputs]
    return padded(states), padded(torch.ones(len(each)) for each in states) > 0


def alike_in_length(
    examples: Sequence[Example], length: Callable[[Example], int], size: int, chance: random.Random
) -> Iterator[list[Example]]:
    for start in range(0, len(examples), _SORTED):
        alike = sorted(examples[start : start + _SORTED], key=length)
        groups = [alike[at : at + size] for at in range(0, len(alike), size)]
        yield from chance.sample(groups, len(groups))
