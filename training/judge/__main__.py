"""Train the judge: the upper half of an inference model, on pairs of statements."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import torch
from torch import Tensor
from torch.nn import functional

from training.arguments import training_parser
from training.bert import padded
from training.corpus.lives import favouring, lives
from training.deberta import alike_in_length
from training.judge.model import Judge
from training.judge.pairs import AGREEING, REPLACING, Pair, life_pairs
from training.judge.sources import one_pass, other_languages
from training.optimiser import Trainer, adam
from training.weights import resume, save_weights
from winnowed.config import load_settings
from winnowed.nlp import polyglot_judge
from winnowed.nlp.deberta import LowerHalf, load_lower
from winnowed.nlp.judge import tokenise
from winnowed.nlp.labels import BEARINGS

_BATCH = 20
_REPLACES = torch.tensor([each in REPLACING for each in BEARINGS])


@dataclass(frozen=True, slots=True)
class Batch:
    hidden: Tensor
    texts: Tensor
    right: Tensor
    near: Tensor
    """The bearings that have the same effect as the right ones."""
    partial: Tensor
    ended: Tensor


def _batch(pairs: Sequence[Pair], frozen: LowerHalf) -> Batch:
    states, ended, texts = [], [], []
    for pair in pairs:
        ids, starts = tokenise(frozen, pair.old, pair.new)
        states.append(torch.from_numpy(frozen.states(ids, 1)))
        is_second = torch.arange(len(ids)) >= (starts[0] if starts else len(ids) - 1)
        texts.append(torch.stack([~is_second, is_second], 1).float())
        ended.append(torch.full((len(ids),), -1.0))
        if pair.part:
            first = pair.old.lower().find(pair.part.lower())
            for row, word in zip(starts, re.finditer(r"\S+", pair.old), strict=False):
                ended[-1][row] = word.end() > first and word.start() < first + len(pair.part)
    right = torch.tensor([[each in pair.bearings for each in BEARINGS] for pair in pairs])
    near = right.clone()
    for group in (AGREEING, REPLACING):
        members = torch.tensor([each in group for each in BEARINGS])
        near |= (right & members).any(1, keepdim=True) & members
    partial = torch.where(
        (right & _REPLACES).any(1), torch.tensor([float(bool(p.part)) for p in pairs]), -1
    )
    return Batch(padded(states), padded(texts).mT, right, near, partial, padded(ended, -1))


def _batches(pairs: Sequence[Pair], frozen: LowerHalf, chance: random.Random) -> Iterator[Batch]:
    def length(pair: Pair) -> int:
        return len(tokenise(frozen, pair.old, pair.new)[0])

    return (_batch(group, frozen) for group in alike_in_length(pairs, length, _BATCH, chance))


def _loss(model: Judge, batch: Batch) -> Tensor:
    logits, ended = model(batch.hidden, batch.texts)
    shares = logits[:, :-1].log_softmax(1)
    fine, coarse = (
        -shares.masked_fill(~each, -1e4).logsumexp(1).sum() for each in (batch.right, batch.near)
    )
    partial, words = (
        functional.binary_cross_entropy_with_logits(
            given[wanted >= 0], wanted[wanted >= 0], reduction="sum"
        )
        for given, wanted in ((logits[:, -1], batch.partial), (ended, batch.ended))
    )
    return (0.4 * fine + 0.6 * coarse + 0.4 * partial + 0.1 * words) / _BATCH


@torch.no_grad()
def _report(model: Judge, held: Sequence[Batch]) -> str:
    model.eval()
    chances = torch.cat([model(b.hidden, b.texts)[0][:, :-1].softmax(1) for b in held])
    model.train()
    replaces = torch.cat([(batch.right & _REPLACES).any(1) for batch in held])
    scores = chances[:, _REPLACES].sum(1)
    return f"of {int(replaces.sum())} changes and {int((~replaces).sum())} others: " + ", ".join(
        f"at {least} caught {(scores > least)[replaces].float().mean():.3f}"
        f" and wrongly {(scores > least)[~replaces].float().mean():.3f}"
        for least in (0.5, 0.8)
    )


def main() -> None:
    parser = training_parser(__doc__, minutes=80, rate=1.2e-4)
    parser.add_argument("--lives", type=int, help="train on only so many, for a learning curve")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--favour", nargs="*", default=[], help="outlines to show more often")
    parser.add_argument("--multilingual", action="store_true", help="train the other judge")
    given = parser.parse_args()
    torch.manual_seed(given.seed)
    chance, model = random.Random(0), Judge(multilingual=given.multilingual)
    if given.resume:
        resume(model.saved(), given.resume)
    frozen = (polyglot_judge.load_lower if given.multilingual else load_lower)(
        load_settings(threads=1)
    )
    unseen = [
        pair
        for life in lives(held=True, foreign=given.multilingual)
        for pair in life_pairs(life, chance)
    ]
    held = list(_batches(unseen, frozen, chance))
    chance.seed(given.seed)

    def stream() -> Iterator[Batch]:
        while True:
            trained_on = sorted(lives(), key=lambda life: crc32(life.name.encode()))[: given.lives]
            pairs = one_pass(favouring(trained_on, given.favour), given.data, given.memora, chance)
            if given.multilingual:
                pairs += other_languages(chance)
                chance.shuffle(pairs)
            print(f"a pass over {len(trained_on)} lives, {len(pairs)} pairs", flush=True)
            yield from _batches(pairs, frozen, chance)

    def save() -> None:
        print(f"{trainer.steps * _BATCH} pairs; {_report(model, held)}", flush=True)
        save_weights(model.saved(), given.out)

    heads = [value for name, value in model.named_parameters() if not name.startswith("layers.")]
    trained = [each for each in model.layers.parameters() if each.requires_grad]
    groups = [{"params": trained}, {"params": heads, "lr": min(4 * given.rate, 1e-3)}]
    trainer = Trainer(
        adam(groups, given.rate), minutes=given.minutes, warm_steps=30, averages=bool(given.resume)
    )
    for batch in trainer.until_done(stream()):
        trainer.step(_loss(model, batch))
        if trainer.steps % 600 == 0:
            save()
    save()


if __name__ == "__main__":
    main()
