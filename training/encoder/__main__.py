"""Distil the encoder: two layers on the teacher's trunk, in place of its last six."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.arguments import training_parser
from training.bert import TRUNK_LAYERS, half_precision, padded, padding_bias, teacher_layers
from training.encoder.texts import texts
from training.optimiser import Trainer, adam, muon
from training.weights import resume, save_weights
from winnowed.config import ENCODER_BASE, load_settings
from winnowed.nlp.runtime.encoder import load_encoder
from winnowed.nlp.runtime.files import model_files
from winnowed.nlp.runtime.network import Network

_FIRST_COPIES = (6, 11)
_BATCH_TOKENS, _LONGEST, _HELD_BATCHES = 3600, 260, 20
# Each brings its error to about the same size. A token's is divided by the tokens' variance.
_MEAN_WEIGHT, _COSINE_WEIGHT = 10, 3000


@dataclass(frozen=True, slots=True)
class Batch:
    trunk: Tensor
    wanted: Tensor
    present: Tensor


def _batches(read: Sequence[tuple[str, bool]]) -> Iterator[Batch]:
    """The teacher is run once, as the integers that it is shipped as."""
    cache = load_settings().model_cache
    load_encoder(ENCODER_BASE, cache=cache)  # Converts it as a store that uses it would need.
    teacher = Network(model_files(ENCODER_BASE, cache), 1)
    framed = (
        [teacher.first, *teacher.ids(f"{'query' if asks else 'passage'}: {text}")[:_LONGEST]]
        for text, asks in read
    )
    group: list[list[Tensor]] = []
    for ids in sorted(framed, key=len):
        stages = next(teacher.run([([*ids, teacher.separator], len(ids) + 1)]))
        group.append([torch.from_numpy(each).half() for each in stages])
        if len(group) * len(ids) >= _BATCH_TOKENS:
            trunk, wanted = zip(*group, strict=True)
            yield Batch(
                padded(trunk), padded(wanted), padded(torch.ones(len(t)) for t in trunk) > 0
            )
            group = []


def _pooled(tokens: Tensor, present: Tensor) -> Tensor:
    return functional.normalize((tokens.float() * present[..., None]).sum(1), dim=-1)


def _errors(layers: nn.ModuleList, batch: Batch, moments: Tensor) -> Tensor:
    """Of the tokens, of their mean, and of the mean's cosines with other texts."""
    hidden, wanted = batch.trunk.float(), batch.wanted.float()
    with half_precision():
        for layer in layers:
            hidden = layer(hidden, padding_bias(batch.present))
    miss = _pooled(hidden, batch.present) - _pooled(wanted, batch.present)
    tokens = ((hidden - wanted).square().mean(-1) * batch.present).sum() / batch.present.sum()
    return torch.stack([tokens, miss.square().sum(1).mean(), (miss @ moments * miss).sum(1).mean()])


def main() -> None:
    parser = training_parser(__doc__, minutes=36, rate=1.3e-3)
    parser.add_argument("--characters", type=int, default=12_000_000, help="1 GB for 2.5 million")
    given = parser.parse_args()
    torch.manual_seed(0)
    chance = random.Random(0)
    batches = list(_batches(texts(given.data, given.memora, given.characters)))
    chance.shuffle(batches)
    held, batches = batches[:_HELD_BATCHES], batches[_HELD_BATCHES:]
    means = torch.cat([_pooled(each.wanted, each.present) for each in batches[:200]])
    moments = means.T @ means / len(means)
    variance = torch.cat([each.wanted[each.present] for each in held]).float().var(0).mean()
    weights = torch.tensor([1 / variance, _MEAN_WEIGHT, _COSINE_WEIGHT])
    print(f"{sum(int(each.present.sum()) for each in batches)} tokens a pass", flush=True)
    layers, tensors = teacher_layers(_FIRST_COPIES), {}
    for number, layer in enumerate(layers, TRUNK_LAYERS):
        tensors |= layer.saved(f"encoder.layer.{number}")
    if given.resume:
        resume(tensors, given.resume)

    @torch.no_grad()
    def save() -> None:
        tokens, mean, cosines = torch.stack([_errors(layers, b, moments) for b in held]).mean(0)
        print(
            f"{trainer.steps * _BATCH_TOKENS} tokens: unexplained {tokens / variance:.3f},"
            f" cosine with the teacher {1 - mean / 2:.4f}, error of cosines {cosines**0.5:.4f}",
            flush=True,
        )
        save_weights(tensors, given.out)

    def stream() -> Iterator[Batch]:
        while True:
            yield from chance.sample(batches, len(batches))

    matrices, rest = ([p for p in layers.parameters() if p.ndim == rank] for rank in (2, 1))
    trainer = Trainer(muon(matrices, given.rate), adam(rest, given.rate), minutes=given.minutes)
    for batch in trainer.until_done(stream()):
        trainer.step(_errors(layers, batch, moments) @ weights)
        if trainer.steps % 500 == 0:
            save()
    save()


if __name__ == "__main__":
    main()
