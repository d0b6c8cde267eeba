"""Train the head that puts a question near the topics of the statements that answer it."""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.corpus.clauses import DATA
from training.corpus.histories import is_for_ranking
from training.corpus.lives import lives
from training.corpus.records import Life
from training.hearing import heard, models, multilingual_encoder
from training.optimiser import adam
from training.weights import save_weights
from winnowed.domain.findings import TOPIC_WIDTH
from winnowed.nlp.questions import summary_of

_HIDDEN, _STEPS, _BATCH, _OTHERS, _SHARPNESS = 128, 1500, 256, 512, 10.0


@dataclass(frozen=True, slots=True)
class Asked:
    text: str
    answers: Sequence[int]
    """Places among all the statements."""
    beside: range = range(0)
    """The statements of its life."""


class Head(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.topic = nn.Linear(width, _HIDDEN), nn.Linear(width + _HIDDEN, TOPIC_WIDTH)

    def forward(self, given: Tensor) -> Tensor:
        given = functional.dropout(given, 0.3, self.training)
        hidden = functional.gelu(self.hidden(given), approximate="tanh")
        return functional.normalize(self.topic(torch.cat([given, hidden], 1)), dim=1)


def _gathered(
    told: Sequence[Life], multilingual: bool
) -> tuple[Tensor, list[str | None], list[Asked]]:
    """The statements' topics and labelled attributes, and the questions that they answer."""
    topics, attributes, questions = [], [], []
    for life in told:
        found, first = (
            [
                each
                for each in heard(life, multilingual=multilingual and life.kind == "language")
                if each.labelled
            ],
            len(topics),
        )
        topics += [each.candidate.topic for each in found]
        attributes += [each.labelled[0].attribute for each in found]
        places = {s.id: at for at, each in enumerate(found, first) for s in each.labelled}
        for question in life.questions:
            if answers := [places[id] for id in question.answers if id in places]:
                questions.append(Asked(question.text, answers, range(first, len(topics))))
    return torch.tensor(np.array(topics)), attributes, questions


def _by_attribute(attributes: Sequence[str | None]) -> Iterator[Asked]:
    places = defaultdict(list)
    for at, attribute in enumerate(attributes):
        places[attribute].append(at)
    for path in sorted((DATA / "asked").glob("*.txt")):
        for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
            attribute, *questions = line.split(" | ")
            yield from (Asked(text, places[attribute]) for text in questions if places[attribute])


def _summaries(questions: Sequence[Asked], multilingual: bool) -> Tensor:
    encoder = multilingual_encoder() if multilingual else models()[0]
    return torch.tensor(np.array([summary_of(encoder.read_query(q.text)) for q in questions]))


def _fit(
    topics: Tensor, attributes: Sequence[str | None], questions: Sequence[Asked], multilingual: bool
) -> Head:
    """An answer competes with the statements of other attributes."""
    chance, given = random.Random(0), _summaries(questions, multilingual)
    kinds = torch.tensor(np.unique(np.array(attributes, str), return_inverse=True)[1])
    head = Head(given.shape[1])
    optimiser = adam([{"params": list(head.parameters()), "weight_decay": 0.3}], 1e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _STEPS)
    for _ in range(_STEPS):
        chosen = chance.sample(range(len(questions)), _BATCH)
        right = torch.tensor([chance.choice(questions[at].answers) for at in chosen])
        others, asked = torch.randint(len(topics), (_OTHERS,)), head(given[chosen])
        rivals = (asked @ topics[others].T).masked_fill(kinds[right, None] == kinds[others], -1)
        scores = torch.cat([(asked * topics[right]).sum(1, keepdim=True), rivals], 1)
        (-(_SHARPNESS * scores).log_softmax(1)[:, 0].mean()).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return head.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--multilingual", action="store_true")
    given = parser.parse_args()
    torch.manual_seed(0)
    other = given.multilingual
    told = [life for life in lives() if life.questions and not is_for_ranking(life)]
    told = [*told[::2], *4 * lives(foreign=True)] if other else told
    topics, attributes, questions = _gathered(told, other)
    head = _fit(topics, attributes, [*questions, *_by_attribute(attributes)], other)
    save_weights(head.state_dict(), given.out)
    topics, _, held = _gathered(lives(held=True, foreign=other), other)
    cosines = head(_summaries(held, other)) @ topics.T
    firsts = [
        asked.beside[row[asked.beside.start : asked.beside.stop].argmax()] in asked.answers
        for asked, row in zip(held, cosines, strict=True)
    ]
    print(f"By topic alone, {np.mean(firsts):.3f} of {len(held)} unseen questions get an answer")


if __name__ == "__main__":
    main()
