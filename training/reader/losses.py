"""How far the reader is from its targets."""

from collections import deque
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.reader.model import Reader
from training.reader.targets import UNKNOWN, Example, StretchTarget
from winnowed.nlp.labels import STRETCH_COLUMNS, TOKEN_COLUMNS
from winnowed.nlp.scene import distances

_CLASS_WEIGHTS = {
    "opens": 2.0,
    "closes": 2.0,
    "name": 1.0,
    "opens_name": 0.5,
    "time": 1.0,
    "gap": 2.0,
}
# A sum is divided by what a usual batch holds, so that a batch with few of a kind counts little.
_TOKENS, _STRETCHES, _POINTERS = 300, 60, 12
_NOISE = 0.25
"""The trunk is frozen, so without this its vectors would be learned by rote."""
Bank = deque[tuple[Tensor, Tensor]]
"""Topic vectors of other lives, with the attributes that they may have."""


def read(model: Reader, examples: Sequence[Example]) -> list[tuple[Tensor, Tensor]]:
    """For each example, its whole scene as it was given, and the states of its own tokens."""
    scenes = [each.scene for each in examples]
    parts = (
        np.concatenate([getattr(s, n) for s in scenes]) for n in ("vectors", "shapes", "places")
    )
    vectors, shapes, places = map(torch.from_numpy, parts)
    vectors = vectors.float()
    if model.training:
        vectors = vectors + _NOISE * vectors.std(0, correction=0) * torch.randn_like(vectors)
    given = model.given(vectors, shapes, places)
    is_own = torch.from_numpy(np.concatenate([np.arange(len(s.shapes)) >= s.own for s in scenes]))
    sizes = [len(each.labels) for each in examples]
    before = torch.tensor([scene.own for scene in scenes])
    states = model(given[is_own], given[~is_own], torch.tensor(sizes), before).split(sizes)
    return list(zip(given.split([len(s.shapes) for s in scenes]), states, strict=True))


def _missed(logits: Tensor, allowed: Tensor) -> Tensor:
    return logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)


def losses(model: Reader, examples: Sequence[Example], bank: Bank) -> dict[str, Tensor]:
    examples = sorted(examples, key=lambda each: len(each.labels))
    outputs = read(model, examples)
    logits = model.tokens(torch.cat([states for _, states in outputs]))
    allowed = torch.from_numpy(np.concatenate([each.labels for each in examples]))
    weights = torch.cat([torch.full((len(each.labels),), each.weight) for each in examples])
    missed = _missed(logits[:, TOKEN_COLUMNS["label"]], allowed)
    found = {"label": (missed * weights).sum() / _TOKENS}
    for name, weight in _CLASS_WEIGHTS.items():
        wanted = torch.from_numpy(np.concatenate([each.classes[name] for each in examples]))
        scores = logits[:, TOKEN_COLUMNS[name]]
        scores = functional.pad(scores, (1, 0)) if scores.shape[1] == 1 else scores
        total = functional.cross_entropy(scores, wanted, ignore_index=UNKNOWN, reduction="sum")
        found[name] = weight * total / _TOKENS
    found["pointer"] = _pointer_loss(model, examples, outputs) / _POINTERS / 4
    targets = [target for each in examples for target in each.stretches]
    pooled = [
        states[target.rows].mean(0)
        for each, (_, states) in zip(examples, outputs, strict=True)
        for target in each.stretches
    ]
    meanings = torch.from_numpy(np.stack([target.meaning for target in targets]))
    logits = model.stretches(torch.stack(pooled)) + model.meanings(meanings)
    return found | _stretch_losses(model, logits, targets, bank)


def _pointer_loss(
    model: Reader, examples: Sequence[Example], outputs: Sequence[tuple[Tensor, Tensor]]
) -> Tensor:
    total = torch.zeros(())
    for each, (given, states) in zip(examples, outputs, strict=True):
        for row, places in each.pointers:
            apart = torch.from_numpy(distances(each.scene.own + row, len(given)))
            # The added row stands for an antecedent that is not in the scene.
            logits = functional.pad(model.point(states[row], given, apart), (0, 0, 0, 1))
            shares = logits.log_softmax(0)
            starts, ends = torch.tensor(places or [(-1, -1)]).T
            total = total - (shares[starts, 0] + shares[ends, 1]).logsumexp(0)
    return total


def _stretch_losses(
    model: Reader, logits: Tensor, targets: Sequence[StretchTarget], bank: Bank
) -> dict[str, Tensor]:
    def wanted(name: str) -> Tensor:
        return torch.from_numpy(np.stack([getattr(target, name) for target in targets]))

    found = {
        name: weight * _missed(logits[:, STRETCH_COLUMNS[name]], wanted(name)).sum() / _STRETCHES
        for name, weight in (("attribute", 0.4), ("form", 0.4), ("reach", 1.0))
    }
    traits = wanted("traits")
    known = logits[:, STRETCH_COLUMNS["traits"]][traits >= 0]
    total = functional.binary_cross_entropy_with_logits(known, traits[traits >= 0], reduction="sum")
    found["traits"] = 0.3 * total / _STRETCHES
    linked = [at for at, target in enumerate(targets) if target.source]
    if len(linked) > 1:
        topics = functional.normalize(logits[linked, STRETCH_COLUMNS["topic"]], dim=-1)
        attributes = wanted("attribute")[linked].float()
        found["topic"] = _topic_loss(model, topics, attributes, [targets[n] for n in linked], bank)
    if taught := [at for at, target in enumerate(targets) if target.topic is not None]:
        topics = functional.normalize(logits[taught, STRETCH_COLUMNS["topic"]], dim=-1)
        english = torch.from_numpy(np.stack([targets[at].topic for at in taught]))
        found["shared topic"] = 4 * (1 - (topics * english).sum(1)).sum() / _STRETCHES
    return found


def _topic_loss(
    model: Reader, topics: Tensor, attributes: Tensor, targets: Sequence[StretchTarget], bank: Bank
) -> Tensor:
    """Statements that bear on one another lie close. Those on other attributes lie apart."""
    sources = [target.source for target in targets if target.source]
    row_of = {source.id: row for row, source in enumerate(sources)}
    kin = torch.zeros(len(sources), len(sources), dtype=torch.bool)
    for row, source in enumerate(sources):
        for other in (row_of[link.target] for link in source.links if link.target in row_of):
            kin[row, other] = kin[other, row] = True
    chained = (kin.float() @ kin.float() > 0) | torch.eye(len(sources), dtype=torch.bool)
    apart = (~kin & ~chained) * torch.where(attributes @ attributes.T > 0, 0.25, 1.0)
    scale, shift = model.kinship
    scores = topics @ topics.T * scale + shift
    total = (3 * functional.softplus(-scores) * kin + functional.softplus(scores) * apart).sum()
    if bank:
        others, theirs = (torch.cat(each) for each in zip(*bank, strict=True))
        foreign = functional.softplus(topics @ others.T * scale + shift)
        total = total + (foreign * (attributes @ theirs.T == 0)).sum() * 40 / len(others)
    bank.append((topics.detach(), attributes))
    return 0.1 * total / _STRETCHES
