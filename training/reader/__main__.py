"""Train the reader: three layers on the encoder's frozen trunk, and their heads."""

import random
from collections import Counter, deque

import torch

from training.arguments import training_parser
from training.corpus.lives import lives
from training.hearing import models, multilingual_encoder
from training.optimiser import Trainer, adam
from training.reader.losses import losses
from training.reader.model import Reader
from training.reader.sources import Batch, Maker, batches
from training.weights import resume, save_weights


@torch.no_grad()
def _report(model: Reader, held: list[Batch]) -> str:
    model.eval()
    totals: Counter[str] = Counter()
    for batch in held:
        totals.update({n: float(v) for n, v in losses(model, batch, deque(maxlen=0)).items()})
    model.train()
    return " ".join(f"{name} {total / len(held):.3f}" for name, total in totals.items())


def main() -> None:
    parser = training_parser(__doc__, minutes=80, rate=2.5e-4)
    parser.add_argument("--favour", nargs="*", default=[], help="outlines to show more often")
    parser.add_argument("--multilingual", action="store_true", help="train the other reader")
    given = parser.parse_args()
    torch.manual_seed(0)
    encoder = multilingual_encoder() if given.multilingual else models()[0]
    maker = Maker(encoder, random.Random(0), multilingual=given.multilingual)
    model, bank = Reader(multilingual=given.multilingual), deque(maxlen=20)
    if given.resume:
        resume(model.saved(), given.resume)
    held = [maker.of_life(life) for life in lives(held=True, foreign=given.multilingual)[:24]]
    heads = [value for name, value in model.named_parameters() if not name.startswith("layers.")]
    groups = [{"params": list(model.layers.parameters())}, {"params": heads, "lr": 8 * given.rate}]
    stream = batches(maker, given.data, given.memora, given.favour)
    trainer = Trainer(adam(groups, given.rate), minutes=given.minutes, averages=bool(given.resume))
    tokens = 0
    for batch in trainer.until_done(stream):
        trainer.step(sum(losses(model, batch, bank).values()))
        tokens += sum(len(each.labels) for each in batch)
        if trainer.steps % 500 == 0:
            print(f"{trainer.done:.0%}, {tokens} tokens: {_report(model, held)}", flush=True)
            save_weights(model.saved(), given.out)
    print(f"{tokens} tokens: {_report(model, held)}")
    save_weights(model.saved(), given.out)


if __name__ == "__main__":
    main()
