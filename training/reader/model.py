"""The reader in torch. `winnowed.nlp.reader` runs the same arithmetic."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.bert import (
    HEADS,
    TRUNK_LAYERS,
    WIDTH,
    by_head,
    half_precision,
    padding_bias,
    teacher_layers,
)
from winnowed.config import POLYGLOT_BASE
from winnowed.nlp import polyglot
from winnowed.nlp.labels import STRETCH_COLUMNS, TOKEN_COLUMNS
from winnowed.nlp.scene import DISTANCES, PLACES, SHAPES

_LAYERS, _POINTER_WIDTH = 3, 96


class Reader(nn.Module):
    def __init__(self, *, multilingual: bool) -> None:
        super().__init__()
        self.layers = teacher_layers(range(TRUNK_LAYERS, TRUNK_LAYERS + _LAYERS), dropout=0.1)
        if multilingual:
            base = {n: torch.tensor(w) for n, w in polyglot.base_weights(POLYGLOT_BASE).items()}
            for number, layer in enumerate(self.layers, polyglot.TRUNK_LAYERS):
                layer.load(base, f"encoder.layer.{number}")
        self.shapes = nn.Parameter(torch.zeros(SHAPES, WIDTH))
        self.places = nn.Parameter(torch.zeros(PLACES, WIDTH))
        self.sink = nn.Parameter(torch.zeros(1, WIDTH))
        self.tokens = nn.Linear(WIDTH, max(each.stop for each in TOKEN_COLUMNS.values()))
        self.stretches = nn.Linear(WIDTH, max(each.stop for each in STRETCH_COLUMNS.values()))
        self.meanings = nn.Linear(WIDTH, self.stretches.out_features, bias=False)
        nn.init.zeros_(self.meanings.weight)
        self.asks = nn.Linear(WIDTH, 2 * _POINTER_WIDTH)
        self.offers = nn.Linear(WIDTH, 2 * _POINTER_WIDTH)
        self.offered = nn.Linear(2 * _POINTER_WIDTH, 2 * _POINTER_WIDTH)
        self.distances = nn.Parameter(torch.zeros(DISTANCES, _POINTER_WIDTH))
        self.kinship = nn.Parameter(torch.tensor([8.0, -5.0]))

    def saved(self) -> dict[str, Tensor]:
        tensors = {n: t for n, t in self.state_dict().items() if not n.startswith("layers.")}
        for number, layer in enumerate(self.layers):
            tensors |= layer.saved(f"encoder.layer.{number}")
        return tensors

    def given(self, vectors: Tensor, shapes: Tensor, places: Tensor) -> Tensor:
        marks = functional.embedding(shapes, self.shapes) + functional.embedding(
            places, self.places
        )
        return vectors + marks

    @half_precision()
    def forward(self, own: Tensor, earlier: Tensor, sizes: Tensor, before: Tensor) -> Tensor:
        """Messages lie end to end, shortest first. They are padded only to attend, in groups."""
        counts = torch.unique_consecutive(sizes.clamp(min=16).log2().ceil(), return_counts=True)[1]
        groups = list(zip(sizes.split(counts.tolist()), before.split(counts.tolist()), strict=True))
        rows, rows_before = ([int(group[side].sum()) for group in groups] for side in (0, 1))
        for layer in self.layers:
            queries = layer.query(own).split(rows)
            own_pairs, earlier_pairs, sink = (
                torch.cat([layer.key(each), layer.value(each)], 1)
                for each in (own, earlier, self.sink)
            )
            parts = zip(
                groups,
                queries,
                own_pairs.split(rows),
                earlier_pairs.split(rows_before),
                strict=True,
            )
            own = layer.finish(
                own, torch.cat([_attend(*group, *rest, sink) for group, *rest in parts])
            )
        return own

    def point(self, asking: Tensor, scene: Tensor, distances: Tensor) -> Tensor:
        """For each token of a scene, the logits that the antecedent starts and ends there."""
        keys = self.offered(functional.gelu(self.offers(scene), approximate="tanh"))
        keys = keys.unflatten(-1, (2, -1)) + self.distances[distances][:, None]
        return (keys * self.asks(asking).view(2, -1)).sum(-1) / _POINTER_WIDTH**0.5


def _attend(
    sizes: Tensor, before: Tensor, queries: Tensor, own: Tensor, earlier: Tensor, sink: Tensor
) -> Tensor:
    """`own`, `earlier` and `sink` hold keys and values side by side."""
    is_own, is_earlier = (torch.arange(n.max()) < n[:, None] for n in (sizes, before))

    def spread(rows: Tensor, present: Tensor) -> Tensor:
        return rows.new_zeros(*present.shape, rows.shape[1]).index_put((present,), rows)

    seen = [sink.expand(len(sizes), 1, -1), spread(earlier, is_earlier), spread(own, is_own)]
    key, value = (by_head(each, HEADS) for each in torch.cat(seen, 1).chunk(2, -1))
    bias = padding_bias(functional.pad(torch.cat([is_earlier, is_own], 1), (1, 0), value=True))
    # The fused attention's gradient is several times as slow on a CPU.
    scores = by_head(spread(queries * (WIDTH // HEADS) ** -0.5, is_own), HEADS) @ key.mT
    return ((scores + bias.to(scores.dtype)).softmax(-1) @ value).transpose(1, 2).flatten(2)[is_own]
