"""Fit a head: several small models from different seeds, folded into one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.gate.rows import UNKNOWN, Row
from winnowed.models.matrices import Matrix
from winnowed.write.extraction.heads import (
    CATEGORY_COLUMNS,
    DEPENDENT_COLUMN,
    LABEL_COLUMNS,
    SMALL_TALK_COLUMN,
    TYPE_COLUMNS,
    Head,
    feature_scale,
)

OUTPUTS = DEPENDENT_COLUMN + 1
_WARM_UP_STEPS = 50
_SAMPLE_EVERY = 10


@dataclass(frozen=True, slots=True)
class Recipe:
    members: int = 2
    hidden: int = 64
    detectors: int = 96
    epochs: int = 7
    batch: int = 128
    rate: float = 1e-3
    lexical_rate: float = 0.1
    decay: float = 0.1
    input_dropout: float = 0.3
    hidden_dropout: float = 0.2
    word_dropout: float = 0.3
    least_count: int = 3
    smoothing: float = 0.02


class _Standardised(nn.Module):
    """A layer over vectors that are scaled as `sample` needs. With no sample it is empty."""

    def __init__(self, sample: Matrix, width: int, dropout: float) -> None:
        super().__init__()
        inputs = sample.shape[1]
        self.mean = torch.from_numpy(sample.mean(axis=0))
        self.spread = torch.from_numpy(sample.std(axis=0) + 1e-6)
        self.weight = nn.Parameter(torch.randn(inputs, width) * (3 * inputs + 1) ** -0.5)
        self.bias = nn.Parameter(torch.zeros(width))
        self.dropout = nn.Dropout(dropout)

    def forward(self, vectors: Tensor, dropped: torch.Size) -> Tensor:
        scale = self.dropout(torch.ones(dropped)) / self.spread
        return torch.relu(((vectors - self.mean) * scale) @ self.weight + self.bias)

    def folded(self) -> tuple[Matrix, Matrix]:
        """Weights and biases for raw vectors, at the precision that ships."""
        weight = (self.weight.detach() / self.spread[:, None]).half().float()
        return weight.numpy(), (self.bias.detach() - self.mean @ weight).numpy()


class _Member(nn.Module):
    """What `Head.logits` computes, with dropout."""

    def __init__(self, rows: Sequence[Row], keys: int, recipe: Recipe) -> None:
        super().__init__()
        sample = [row.dense for row in rows[::_SAMPLE_EVERY] if row.dense]
        views, tokens = zip(*sample, strict=True) if sample else ([()], [np.zeros((1, 0))])
        self.widths = [recipe.hidden, recipe.detectors, recipe.detectors] if sample else [0, 0, 0]
        dropout = recipe.input_dropout
        self.hidden = _Standardised(np.array(views, np.float32), self.widths[0], dropout)
        self.detectors = _Standardised(
            np.concatenate(tokens, dtype=np.float32), self.widths[1], dropout
        )
        self.table = nn.Parameter(torch.zeros(keys, OUTPUTS))
        self.output = nn.Parameter(torch.randn(sum(self.widths), OUTPUTS) * 0.02)
        self.bias = nn.Parameter(torch.zeros(OUTPUTS))
        self.recipe = recipe

    def forward(self, rows: Sequence[Row], words: Sequence[np.ndarray]) -> Tensor:
        flat = torch.from_numpy(np.concatenate(words))
        logits = functional.embedding_bag(
            flat,
            self.table,
            torch.tensor([0, *map(len, words[:-1])]).cumsum(0),
            mode="sum",
            sparse=True,
            per_sample_weights=functional.dropout(torch.ones(len(flat)), self.recipe.word_dropout),
        )
        logits = logits * torch.tensor([[feature_scale(len(row.lexical))] for row in rows])
        if rows[0].dense:
            active = functional.dropout(self._activations(rows), self.recipe.hidden_dropout)
            logits = logits + active @ self.output
        return logits + self.bias

    def _activations(self, rows: Sequence[Row]) -> Tensor:
        views = torch.from_numpy(np.array([row.dense.views for row in rows])).float()
        tokens = torch.from_numpy(np.concatenate([row.dense.tokens for row in rows])).float()
        counts = torch.tensor([len(row.dense.tokens) for row in rows])
        # One mask for all the tokens of a batch does as well as one each, in half the time.
        found = self.detectors(tokens, tokens.shape[1:])
        most, total = (torch.segment_reduce(found, how, lengths=counts) for how in ("max", "sum"))
        return torch.hstack([self.hidden(views, views.shape), most, total / counts[:, None] ** 0.5])


def fit(rows: Sequence[Row], recipe: Recipe, *, multilingual: bool = False) -> Head:
    counts = Counter(
        key for row in rows if row.example.source != "recombined" for key in row.lexical
    )
    keys = sorted(key for key, count in counts.items() if count >= recipe.least_count)
    places = {key: place for place, key in enumerate(keys)}
    words = [np.array([places[k] for k in row.lexical if k in places], np.int64) for row in rows]
    members = [_fit_member(rows, words, len(keys), recipe, seed) for seed in range(recipe.members)]
    table = np.mean([member.table.detach().numpy() for member in members], axis=0)
    step = float(np.abs(table).max() / 127)
    hidden, hidden_bias = _side_by_side([member.hidden for member in members])
    detectors, detectors_bias = _side_by_side([member.detectors for member in members])
    outputs = zip(*(member.output.detach().split(member.widths) for member in members), strict=True)
    return Head(
        keys=np.array(keys, np.uint32),
        table=np.round(table / step).astype(np.int8),
        step=step,
        bias=np.mean([member.bias.detach().numpy() for member in members], axis=0),
        hidden=hidden,
        hidden_bias=hidden_bias,
        detectors=detectors,
        detectors_bias=detectors_bias,
        output=torch.vstack([part for parts in outputs for part in parts]).numpy() / len(members),
        multilingual=multilingual,
    )


def _side_by_side(layers: Sequence[_Standardised]) -> tuple[Matrix, Matrix]:
    weights, biases = zip(*(layer.folded() for layer in layers), strict=True)
    return np.hstack(weights), np.concatenate(biases)


def _loss(logits: Tensor, rows: Sequence[Row], smoothing: float) -> Tensor:
    """The cross-entropy, where any allowed label is right and unknown targets are skipped."""
    chances = logits[:, LABEL_COLUMNS].log_softmax(1)
    right = chances.masked_fill(~torch.tensor([row.allowed for row in rows]), -1e4).logsumexp(1)
    loss = -(1 - smoothing) * right - smoothing * chances.mean(1)
    for columns, field in ((TYPE_COLUMNS, "type"), (CATEGORY_COLUMNS, "category")):
        targets = torch.tensor([getattr(row, field) for row in rows])
        loss = loss + 0.5 * functional.cross_entropy(
            logits[:, columns], targets, ignore_index=UNKNOWN, reduction="none"
        )
    for column, field in ((SMALL_TALK_COLUMN, "small_talk"), (DEPENDENT_COLUMN, "dependent")):
        targets = torch.tensor([float(getattr(row, field)) for row in rows])
        loss = loss + 0.5 * functional.binary_cross_entropy_with_logits(
            logits[:, column], targets, (targets != UNKNOWN).float(), reduction="none"
        )
    return loss @ torch.tensor([row.example.weight for row in rows])


def _fit_member(
    rows: Sequence[Row], words: Sequence[np.ndarray], keys: int, recipe: Recipe, seed: int
) -> _Member:
    """Adagrad for the sparse table, AdamW for the network."""
    torch.manual_seed(seed)
    member = _Member(rows, keys, recipe)
    network = [part for part in member.parameters() if part is not member.table]
    adam = torch.optim.AdamW(network, recipe.rate, weight_decay=recipe.decay)
    adagrad = torch.optim.Adagrad(
        [member.table], recipe.lexical_rate, initial_accumulator_value=1e-2
    )
    batches = torch.cat([torch.randperm(len(rows)) for _ in range(recipe.epochs)]).split(
        recipe.batch
    )
    for step, batch in enumerate(map(Tensor.tolist, batches), 1):
        adam.param_groups[0]["lr"] = recipe.rate * min(
            step / _WARM_UP_STEPS, 1 - step / len(batches)
        )
        picked = [rows[at] for at in batch]
        member.zero_grad()
        _loss(member(picked, [words[at] for at in batch]), picked, recipe.smoothing).backward()
        adam.step()
        adagrad.step()
    return member
