"""The judge's trained layers in torch. `winnowed.nlp.graphs` runs the same arithmetic."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.bert import WIDTH, Layer, by_head, half_precision, padding_bias
from winnowed.config import DEFAULT_JUDGE_BASE
from winnowed.nlp.graphs import relative_positions
from winnowed.nlp.judge import ALL_LAYERS, FROZEN_LAYERS, LONGEST, base_weights

_HEADS = 6
# Each bearing starts as the inference nearest to it: contradiction, entailment or neutral.
_FIRST_ROWS = [2, 1, 1, 0, 0, 0, 0, 0]
_PROJECTIONS = ("query", "key", "value")


class DisentangledLayer(Layer):
    @half_precision()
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


class Judge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        arrays = base_weights(DEFAULT_JUDGE_BASE)
        base = {name.replace("_proj", ""): torch.tensor(array) for name, array in arrays.items()}
        self.positions = torch.tensor(relative_positions(arrays, LONGEST))
        self.layers = nn.ModuleList(
            DisentangledLayer(0.05, 1e-7).load(base, f"encoder.layer.{number}")
            for number in range(FROZEN_LAYERS, ALL_LAYERS)
        )
        self.pool, self.ended = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 1)
        self.bearing = nn.Linear(WIDTH, len(_FIRST_ROWS) + 1)
        self.pool.load_state_dict(
            {part: base[f"pooler.dense.{part}"] for part in ("weight", "bias")}
        )
        self.bearing.weight.data[:-1] = 0.4 * base["classifier.weight"][_FIRST_ROWS]

    def forward(self, hidden: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the bearings and of a partial change, and of each token's ending."""
        size = hidden.shape[1]
        positions = self.positions[LONGEST - size : LONGEST + size - 1]
        for layer in self.layers:
            hidden = layer(hidden, padding_bias(present), positions)
        pooled = functional.gelu(self.pool(hidden[:, 0]), approximate="tanh")
        return self.bearing(pooled), self.ended(hidden)[..., 0]

    def saved(self) -> dict[str, Tensor]:
        tensors = {n: t for n, t in self.state_dict().items() if not n.startswith("layers.")}
        for number, layer in enumerate(self.layers, FROZEN_LAYERS):
            for name, tensor in layer.saved(f"encoder.layer.{number}").items():
                stem, _, kind = name.rpartition(".")
                tensors[f"{stem}_proj.{kind}" if stem.endswith(_PROJECTIONS) else name] = tensor
        return tensors
