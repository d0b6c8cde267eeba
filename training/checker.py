"""Train the checker, which says whether a remembered text bears on a question or a prompt."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn import functional

from training.arguments import timed_parser
from training.bert import WIDTH
from training.corpus.clauses import DATA
from training.corpus.histories import is_for_ranking
from training.corpus.lives import lives
from training.corpus.records import Life, Stretch, Turn
from training.corpus.work import Project, loose, projects, prompt_of
from training.deberta import Upper, alike_in_length, frozen_states, lower_half
from training.hearing import models
from training.weights import resume, save_weights
from winnowed.nlp.checker import tokenise

_BATCH, _NEAREST, _SHARE_OF_LIVES = 24, 4, 0.5
_HELD_ANSWERS = 12


@dataclass(frozen=True, slots=True)
class Pair:
    source: str
    query: str
    text: str
    bears: bool


class Checker(Upper):
    def __init__(self) -> None:
        super().__init__(low_rank=True)
        self.pool, self.bears = self.pooler(), nn.Linear(WIDTH, 1)
        contradicts, entails, neither = self.base["classifier.weight"]
        self.bears.weight.data[0] = 0.3 * (entails - (contradicts + neither) / 2)

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        states = self.states(*frozen_states([_ids(each) for each in pairs]))
        return self.bears(self.pooled(states))[:, 0]


def _ids(pair: Pair) -> list[int]:
    return tokenise(lower_half(), pair.query, pair.text)


@cache
def _vector(text: str) -> np.ndarray:
    return models()[0].encode([text])[0].pool()


def _near(query: str, texts: Sequence[str], chance: random.Random, count: int) -> list[str]:
    """Some of the nearest, as recall would bring them."""
    nearest = sorted(texts, key=lambda text: -_vector(text) @ _vector(query))[:_NEAREST]
    return chance.sample(nearest, min(count, len(nearest)))


def written_pairs(*, held: bool) -> Iterator[Pair]:
    files = sorted((DATA / "answers").glob("*.txt"))
    lines = [line for path in files for line in path.read_text("utf-8").splitlines() if line]
    for number, line in enumerate(lines):
        if (number % _HELD_ANSWERS == 0) == held:
            said, *asked = line.split(" | ")
            yield from (Pair("near misses", each[2:], said, each[0] == "+") for each in asked)


def _wording(turns: Sequence[Turn], at: int, stretch: Stretch, chance: random.Random) -> str:
    """The whole turn, or about what the memory would say."""
    turn = turns[at]
    pointed = [mark.target for mark in stretch.marks if mark.target]
    lead = [turns[each.turn].text[each.start : each.end] + ":" for each in pointed[:1]]
    words = turn.text[stretch.start : stretch.end]
    is_whole = not lead and len(turn.stretches) == 1 and chance.random() < 0.4
    speaker = [] if turn.speaker in ("u", "a") else [f"{turn.speaker}:"]
    return " ".join([*speaker, *lead, turn.text if is_whole else words])


def life_pairs(life: Life, chance: random.Random) -> Iterator[Pair]:
    """A statement of the same attribute as an answer may be another version of it, so is unused."""
    stated = {
        each.id: (each, _wording(session.turns, at, each, chance))
        for session in life.sessions
        for at, turn in enumerate(session.turns)
        for each in turn.stretches
        if each.id
    }
    turns = (turn for session in life.sessions for turn in session.turns)
    idle = [turn.text for turn in turns if turn.speaker == "u" and not turn.stretches]
    for asked in life.questions:
        answers = [stated[id] for id in asked.answers if id in stated]
        attributes = {each.attribute for each, _ in answers}
        others = [text for each, text in stated.values() if each.attribute not in attributes]
        if answers:
            yield Pair("lives", asked.text, chance.choice(answers)[1], bears=True)
        others += () if answers else idle
        # Recall brings its best guesses however far off they are, so most are plainly wrong.
        drawn = chance.sample(others, min(len(others), 1 if answers else 4))
        for text in dict.fromkeys(
            [*_near(asked.text, others, chance, 1 if answers else 3), *drawn]
        ):
            yield Pair("lives", asked.text, text, bears=False)


def project_pairs(project: Project, chance: random.Random) -> Iterator[Pair]:
    lessons = [text for each in project.exchanges for text in each.lessons]
    talk = [t.text for each in project.exchanges if not each.lessons for t in each.turns]
    for exchange in (each for each in project.exchanges if each.lessons):
        others = [text for text in lessons if text not in exchange.lessons]
        for prompt in exchange.later:
            yield Pair("work", prompt.text, max(exchange.lessons, key=len), bears=True)
            for text in (
                *_near(prompt.text, others, chance, 1),
                *chance.sample(others, min(len(others), chance.randrange(2))),
            ):
                yield Pair("work", prompt.text, text, bears=False)
    routine = [each.turns[0].text for each in project.exchanges if each.is_routine]
    for query in (*(each.text for each in project.unrelated), *routine[:1]):
        for text in (
            *_near(query, lessons, chance, 1),
            *_near(query, talk, chance, chance.randrange(2)),
        ):
            yield Pair("work", query, text, bears=False)


def loose_pairs(chance: random.Random) -> Iterator[Pair]:
    known = [line for kind, line in loose("agent-*.txt") if kind != "none"]
    known += [line for kind, line in loose("user-*.txt") if kind != "routine"]
    for _, line in loose("prompts-*.txt"):
        marked, _, answer = line.partition(" | ")
        query, right = prompt_of(marked).text, [each for each in known if answer and answer in each]
        yield from (Pair("work", query, text, bears=True) for text in right[:1])
        others = [each for each in chance.sample(known, 30) if each not in right]
        yield from (Pair("work", query, text, False) for text in _near(query, others, chance, 1))


def pairs_of(chance: random.Random, *, held: bool) -> list[Pair]:
    """Lives that ranking is fitted on are not seen, or it would trust the checker too much."""
    told = [each for each in lives(held=held) if held or not is_for_ranking(each)]
    told = [each for each in told if held or chance.random() < _SHARE_OF_LIVES]
    pairs = [*written_pairs(held=held), *(() if held else loose_pairs(chance))]
    pairs += (pair for life in told if life.kind != "language" for pair in life_pairs(life, chance))
    chosen = (each for each in projects() if each.is_held_out == held)
    pairs += (pair for each in chosen for pair in project_pairs(each, chance))
    chance.shuffle(pairs)
    return pairs


@torch.no_grad()
def report(model: Checker) -> None:
    model.eval()
    chance, scored = random.Random(0), defaultdict(list)
    for batch in alike_in_length(
        pairs_of(chance, held=True), lambda p: len(_ids(p)), _BATCH, chance
    ):
        for pair, logit in zip(batch, model(batch).tolist(), strict=True):
            scored[pair.source].append(
                (pair.bears, logit, _vector(pair.query) @ _vector(pair.text))
            )
    for source, rows in scored.items():
        right, logits, cosines = np.array(rows).T
        own, plain = (roc_auc_score(right, each) for each in (logits, cosines))
        print(f"{source}: on {len(rows)} unseen pairs, AUC {own:.3f}; the cosine's is {plain:.3f}")


def main() -> None:
    given = timed_parser(__doc__, minutes=55, rate=1e-3).parse_args()
    torch.manual_seed(0)
    chance, model = random.Random(given.minutes), Checker()
    if given.resume:
        resume(model.saved(), given.resume)

    def stream() -> Iterator[list[Pair]]:
        while True:
            pairs = pairs_of(chance, held=False)
            print(f"a pass over {len(pairs)} pairs", flush=True)
            yield from alike_in_length(pairs, lambda each: len(_ids(each)), _BATCH, chance)
            save_weights(model.saved(), given.out)

    trainer = model.trainer(given.rate, given.minutes, averages=bool(given.resume))
    for batch in trainer.until_done(stream()):
        wanted = torch.tensor([0.98 if each.bears else 0.02 for each in batch])
        trainer.step(functional.binary_cross_entropy_with_logits(model(batch), wanted))
    save_weights(model.saved(), given.out)
    report(model)


if __name__ == "__main__":
    main()
