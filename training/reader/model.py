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
from winnowed.nlp.labels import STRETCH_COLUMNS, TOKEN_COLUMNS
from winnowed.nlp.scene import DISTANCES, PLACES, SHAPES

_LAYERS, _POINTER_WIDTH = 3, 96


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = teacher_layers(range(TRUNK_LAYERS, TRUNK_LAYERS + _LAYERS), dropout=0.1)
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

    def given(self, vectors: Tensor, shapes: Tensor, places: Tensor) -> Tensor:
        marks = functional.embedding(shapes, self.shapes) + functional.embedding(
            places, self.places
        )
        return vectors + marks

    @half_precision()
    def forward(self, own: Tensor, earlier: Tensor, sizes: Tensor, before: Tensor) -> Tensor:
        """Messages lie end to end, with these `sizes`, and are padded only to attend."""
        is_own, is_earlier = (torch.arange(n.max()) < n[:, None] for n in (sizes, before + 1))
        is_earlier[:, 0] = False
        bias = padding_bias(
            torch.cat([functional.pad(is_earlier[:, 1:], (1, 0), value=True), is_own], 1)
        )

        def spread(rows: Tensor, present: Tensor, fill: Tensor) -> Tensor:
            return fill.to(rows.dtype).expand(*present.shape, WIDTH).index_put((present,), rows)

        nothing = torch.zeros(WIDTH)
        for layer in self.layers:
            query = by_head(spread(layer.query(own), is_own, nothing), HEADS)
            key, value = (
                by_head(
                    torch.cat(
                        [
                            spread(project(earlier), is_earlier, project(self.sink)),
                            spread(project(own), is_own, nothing),
                        ],
                        1,
                    ),
                    HEADS,
                )
                for project in (layer.key, layer.value)
            )
            attended = functional.scaled_dot_product_attention(query, key, value, bias)
            own = layer.finish(own, attended.transpose(1, 2).flatten(2)[is_own])
        return own

    def point(self, asking: Tensor, scene: Tensor, distances: Tensor) -> Tensor:
        """For each token of a scene, the logits that the antecedent starts and ends there."""
        keys = self.offered(functional.gelu(self.offers(scene), approximate="tanh"))
        keys = keys.unflatten(-1, (2, -1)) + self.distances[distances][:, None]
        return (keys * self.asks(asking).view(2, -1)).sum(-1) / _POINTER_WIDTH**0.5
