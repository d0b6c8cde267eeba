"""Train the reader: three layers on the encoder's frozen trunk, and their heads."""

import random
from collections import Counter, deque

import torch

from training.arguments import training_parser
from training.corpus.lives import lives
from training.optimiser import Trainer, adam
from training.reader.losses import losses
from training.reader.model import Reader
from training.reader.sources import Batch, Maker, batches
from training.weights import resume, save_weights
from winnowed.config import DEFAULT_ENCODER, load_settings
from winnowed.nlp.encoders import encoder_named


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
    given = parser.parse_args()
    torch.manual_seed(0)
    settings = load_settings(threads=1)
    encoder = encoder_named(settings.encoder or DEFAULT_ENCODER, settings)
    maker, model, bank = Maker(encoder, random.Random(0)), Reader(), deque(maxlen=20)
    if given.resume:
        resume(model.saved(), given.resume)
    held = [maker.of_life(life) for life in lives(held=True)[:24]]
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
