"""Fit the small network that says which candidates a context block needs."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.datasets import History
from training import linear
from training.optimiser import adam
from training.stores import arguments, filled, histories, message_ids, padded, rankings
from winnowed import Brain
from winnowed.recall import usefulness
from winnowed.recall.choosing import adjustments
from winnowed.recall.gathering import GATHERING
from winnowed.recall.needs import GATHERED
from winnowed.recall.ranking import Stopwatch, widened

_SHARES = {
    "LongMemEval": 1,
    "Memora": 0.5,
    "chats": 0.5,
    "lives": 0.5,
    "padded": 0.2,
    "small": 0.1,
}
_HIDDEN, _STEPS, _BATCH, _FOLDS = 32, 1_500, 2_048, 4


@dataclass(frozen=True, slots=True)
class Example:
    dataset: str
    fold: int
    signs: np.ndarray
    evidence: np.ndarray
    is_complete: bool
    """Whether all the evidence is among the candidates."""


class Network(nn.Module):
    def __init__(self, signs: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", signs.mean(0))
        self.register_buffer("scales", 1 / signs.std(0).clip(0.15))
        self.hidden, self.out = nn.Linear(signs.shape[1], _HIDDEN), nn.Linear(_HIDDEN, 1)
        self.direct = nn.Linear(signs.shape[1], 1, bias=False)
        self.direct.weight.data.zero_()[0, 0] = 1
        self.out.bias.data.fill_(-5)

    def forward(self, signs: Tensor) -> Tensor:
        scaled = (signs - self.centre) * self.scales
        noisy = scaled + 0.45 * torch.randn_like(scaled) * self.training
        hidden = functional.gelu(self.hidden(noisy), approximate="tanh")
        return (self.out(hidden) + self.direct(scaled))[:, 0]


def examples_of(brain: Brain, history: History) -> Iterator[Example]:
    fold = zlib.crc32(history.id.rpartition("ly-")[2].removeprefix("buried-").encode()) % _FOLDS
    for question, ranking, ids, _ in rankings(brain, history, by_use=True):
        if question.answerable and question.turns:
            scores = sum((ranking.parts | adjustments(ranking)).values(), np.zeros(1))
            sizes = GATHERED[: 1 + (3 * len(question.turns) > GATHERED[0])]
            for size in sizes if ranking.search.plan.asks & GATHERING else ():
                ranking = widened(ranking, scores, size, Stopwatch())
                scores = sum((ranking.parts | adjustments(ranking)).values(), np.zeros(1))
                ids = message_ids(ranking)
            evidence = np.array([id in question.turns for id in ids])
            signs = usefulness.signs(ranking, scores)
            yield Example(history.dataset, fold, signs, evidence, question.turns <= set(ids))


def fit(examples: Sequence[Example]) -> Network:
    torch.manual_seed(0)
    counts = {name: sum(each.dataset == name for each in examples) for name in _SHARES}
    signs = torch.tensor(np.concatenate([each.signs for each in examples]))
    wanted = torch.tensor(np.concatenate([each.evidence for each in examples])).float()
    shares = [_SHARES[each.dataset] / counts[each.dataset] for each in examples]
    shares = torch.tensor(np.repeat(shares, [len(each.signs) for each in examples]))
    # Evidence is rare, so it is drawn more often and weighed less.
    boost = 1 + 9 * wanted
    drawn = torch.multinomial(shares * boost, _STEPS * _BATCH, replacement=True)
    model = Network(signs[drawn[:50_000]])
    decayed = [model.hidden.weight, model.out.weight, model.direct.weight]
    free = [model.hidden.bias, model.out.bias]
    optimiser = adam(
        [{"params": decayed, "weight_decay": 0.3}, {"params": free, "weight_decay": 0}], 1e-2
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _STEPS)
    for rows in drawn.split(_BATCH):
        logits = model(signs[rows]) + np.log(10)
        functional.binary_cross_entropy_with_logits(logits, wanted[rows]).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return model.eval()


@torch.no_grad()
def report(examples: Sequence[Example], models: Sequence[Network]) -> None:
    print("Cross-validated: the share of questions with all their evidence, in so many lines")
    for dataset in _SHARES:
        own = [each for each in examples if each.dataset == dataset]
        logits = [models[each.fold](torch.tensor(each.signs)).numpy() for each in own]
        cells = []
        for above in (-4, -5, -6, -7, -8, -99):
            pairs = zip(own, logits, strict=True)
            whole = np.mean(
                [e.is_complete and (found[e.evidence] > above).all() for e, found in pairs]
            )
            cells.append(
                f"{above}: {whole:.3f} in {np.mean([(e > above).sum() for e in logits]):.0f}"
            )
        print(f"  {dataset}:", "; ".join(cells) if own else "none")


def main() -> None:
    options = arguments(__doc__)
    with Brain(options.store) as brain:
        stored = histories(brain, options)
        stored += filled(brain, padded(stored))
        examples = [each for history in stored for each in examples_of(brain, history)]

    report(examples, [fit([e for e in examples if e.fold != fold]) for fold in range(_FOLDS)])
    linear.save("usefulness", {n: t.numpy() for n, t in fit(examples).state_dict().items()})


if __name__ == "__main__":
    main()
