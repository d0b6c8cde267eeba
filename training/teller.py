"""Train the teller, which says what each sentence of an agent's work tells."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.arguments import timed_parser
from training.bert import WIDTH
from training.corpus.lives import lives
from training.corpus.work import Labelled, Turn, accounts, loose, projects, turn_of
from training.deberta import Upper, alike_in_length, frozen_states, lower_half
from training.weights import resume, save_weights
from winnowed.domain.lessons import LessonKind
from winnowed.nlp.teller import TELLINGS, SentenceWindow, windows
from winnowed.text.prose import sentences_of

_BATCH, _PERSONAL_TURNS, _MIXED, _SMOOTHING = 16, 300, 0.4, 0.04
_TEACHING = torch.tensor([each in (*get_args(LessonKind), "lasting") for each in TELLINGS])


@dataclass(frozen=True, slots=True)
class Example:
    window: SentenceWindow
    labels: list[Labelled]
    is_users: bool
    is_exact: bool = True
    """Lives say that a user's sentence lasts, but not whether it is a convention."""


class Teller(Upper):
    def __init__(self) -> None:
        super().__init__(low_rank=True, dropout=0.1)
        self.telling = nn.Linear(2 * WIDTH, len(TELLINGS) + 1)

    def forward(self, batch: Sequence[Example]) -> Tensor:
        states = self.states(*frozen_states([each.window.ids for each in batch]))
        pooled = [
            torch.cat([own[start], own[start:end].mean(0)])
            for each, own in zip(batch, states.unbind(), strict=True)
            for start, end in each.window.spans
        ]
        return self.telling(torch.stack(pooled))


def examples_of(turn: Turn, *, is_exact: bool = True) -> Iterator[Example]:
    labels = iter(turn.sentences)
    lower = lower_half()
    for window in windows(lower, turn.part, [each.sentence for each in turn.sentences]):
        own = [next(labels) for _ in window.spans]
        yield Example(window, own, turn.part == "user", is_exact)


def written_turns(*, held: bool) -> list[Turn]:
    chosen = (each for each in projects() if each.is_held_out == held)
    return [turn for each in chosen for exchange in each.exchanges for turn in exchange.turns]


def turns_of_lives(chance: random.Random) -> Iterator[Turn]:
    """Users' turns in coding lives, and some others, since people tell an agent of themselves."""
    said = [(life.kind, turn) for life in lives() for s in life.sessions for turn in s.turns]
    said = [(kind, turn) for kind, turn in said if turn.speaker == "u"]
    personal = [turn for kind, turn in said if kind == "personal"]
    coding = [turn for kind, turn in said if kind == "coding"]
    for turn in (
        *chance.sample(coding, len(coding) // 2),
        *chance.sample(personal, _PERSONAL_TURNS),
    ):
        kept = [(each.start, each.end) for each in turn.stretches if each.id]
        labelled = [
            Labelled(s, "lasting" if any(a < s.end and b > s.start for a, b in kept) else "none")
            for s in sentences_of(turn.text)
        ]
        yield Turn("user", labelled)


def loose_turns(chance: random.Random) -> Iterator[Turn]:
    """Sentences that were written alone, a few to a turn."""
    told = [f"[{kind}] {line}" for kind, line in loose("agent-*.txt")]
    chance.shuffle(told)
    for start in range(0, len(told), 3):
        yield turn_of("reply", "\n".join(told[start : start + 3]))


def mixed(turn: Turn, others: Sequence[Turn], chance: random.Random) -> Turn:
    """Beside part of another turn, and without its headings, so that its place tells less."""
    other = chance.choice(
        [each for each in chance.sample(others, 12) if each.part == turn.part] or [turn]
    )
    own = [replace(each, sentence=replace(each.sentence, heading="")) for each in turn.sentences]
    pieces = [own if chance.random() < 0.5 else turn.sentences, other.sentences[:3]]
    chance.shuffle(pieces)
    return Turn(turn.part, [*pieces[0], *pieces[1]])


def one_pass(chance: random.Random) -> list[Example]:
    written = [*written_turns(held=False), *accounts()]
    written = [mixed(t, written, chance) if chance.random() < _MIXED else t for t in written]
    examples = [e for turn in (*written, *loose_turns(chance)) for e in examples_of(turn)]
    users = [
        turn_of("user", f"[{'lasting' if kind == 'lasting' else 'none'}] {line}")
        for kind, line in loose("user-*.txt")
    ]
    examples += (
        e for t in (*users, *turns_of_lives(chance)) for e in examples_of(t, is_exact=False)
    )
    chance.shuffle(examples)
    return examples


def loss_of(logits: Tensor, batch: Sequence[Example]) -> Tensor:
    """Which kind of lesson it is matters less than that it is one."""
    labels = [(label, each.is_exact) for each in batch for label in each.labels]
    right = functional.one_hot(
        torch.tensor([TELLINGS.index(label.kind) for label, _ in labels]), len(TELLINGS)
    ).bool()
    near = right | (right & _TEACHING).any(1, keepdim=True) & _TEACHING
    right = torch.where(torch.tensor([exact for _, exact in labels])[:, None], right, near)
    shares = logits[:, :-1].log_softmax(1)
    fine, coarse = (-shares.masked_fill(~each, -1e4).logsumexp(1).sum() for each in (right, near))
    # Left to itself it grows sure of everything, and a threshold could then choose nothing.
    coarse = coarse - _SMOOTHING * shares[:, TELLINGS.index("none")].sum()
    marked = torch.tensor(
        [exact and (label.kind != "none" or label.leans) for label, exact in labels]
    )
    leans = torch.tensor([float(label.leans) for label, _ in labels])
    leaning = functional.binary_cross_entropy_with_logits(
        logits[marked, -1], leans[marked], reduction="sum"
    )
    return (0.4 * fine + 0.6 * coarse + 0.3 * leaning) / (2 * _BATCH)


@torch.no_grad()
def report(model: Teller) -> None:
    model.eval()
    held = [example for turn in written_turns(held=True) for example in examples_of(turn)]
    for title, is_users in (("agents'", False), ("users'", True)):
        own = [each for each in held if each.is_users == is_users]
        logits = torch.cat([model(own[at : at + _BATCH]) for at in range(0, len(own), _BATCH)])
        chances = logits[:, :-1].softmax(1)[:, _TEACHING].sum(1)
        kinds = [label.kind for each in own for label in each.labels]
        right = _TEACHING[[TELLINGS.index(kind) for kind in kinds]]
        wrong = torch.tensor([kind in ("none", "open") for kind in kinds])
        print(f"Of {title} unseen sentences, {right.sum()} teach and {wrong.sum()} do not.")
        for least in (0.5, 0.7, 0.9):
            kept = chances > least
            print(f"  At {least}: {(kept & right).sum()} and {(kept & wrong).sum()} are kept")
    model.train()


def main() -> None:
    given = timed_parser(__doc__, minutes=50, rate=1e-3).parse_args()
    torch.manual_seed(0)
    chance, model = random.Random(0), Teller()
    if given.resume:
        resume(model.saved(), given.resume)

    def stream() -> Iterator[list[Example]]:
        while True:
            examples = one_pass(chance)
            print(f"a pass over {len(examples)} windows", flush=True)
            yield from alike_in_length(examples, lambda e: len(e.window.ids), _BATCH, chance)
            save_weights(model.saved(), given.out)

    trainer = model.trainer(given.rate, given.minutes, averages=bool(given.resume))
    for batch in trainer.until_done(stream()):
        trainer.step(loss_of(model(batch), batch))
    save_weights(model.saved(), given.out)
    report(model)


if __name__ == "__main__":
    main()
