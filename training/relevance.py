"""Calibrate relevance: that a query can be answered, that a hit is evidence, that a lesson bears.

Besides the data sets' own unanswerable questions, each large history is asked a few that were
written for another. The untuned stores are only measured.
"""

import random
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.datasets import History, Question
from training.corpus import clauses
from training.corpus.histories import foreign_histories, project_histories
from training.fusion import FOLDS, Floats
from training.questions import chatty_histories, small_histories
from training.stores import (
    Ranked,
    arguments,
    filled,
    histories,
    padded,
    rankings,
    save,
    workspace_of,
)
from winnowed import Brain
from winnowed.recall import agent_work, checking, relevance
from winnowed.recall.choosing import adjustments, choose
from winnowed.recall.hits import hits_of
from winnowed.recall.present import Choice
from winnowed.recall.request import ABSTAIN_BELOW, WARY_BELOW
from winnowed.workspace import Workspace

PENALTY = 5e-4
LARGE = ("chats", "LongMemEval")
# The weight of an unanswerable question, of which lives have few.
# Where much is stored, a wrong silence costs far more than a few idle hits.
CAUTION = {
    "lives": 2.0,
    "small": 0.6,
    "chatty": 0.5,
    "padded": 0.6,
    "chats": 0.1,
    "chats, borrowed": 0.1,
    "LongMemEval": 0.1,
    "LongMemEval, borrowed": 0.15,
    "abroad": 0.5,
    "held abroad": 0.5,
    "abroad, borrowed": 0.3,
}
LIKE_REAL_USE = {"lives": 2.0, "LongMemEval": 3.0}
UNTUNED = "untuned"


@dataclass(frozen=True, slots=True)
class Sample:
    group: str
    fold: int
    """`FOLDS` for an untuned sample."""
    features: dict[str, float]
    right: bool
    known: float | None = None
    """The chance, where a rule gives it and the model is not asked."""
    checked: float = 0.0
    """The checker's logit."""


Fitting = Callable[[str, Sequence[Sample]], Floats]


def with_strangers(known: Sequence[History]) -> Iterator[History]:
    """Give each large history questions from histories of the other data set."""
    chance = random.Random(0)
    large = [each for each in known if each.dataset in LARGE]
    for history in known:
        others = [each for each in large if each.dataset != history.dataset and each.questions]
        count = len(history.questions) // 8 or 1 if others and history.dataset in LARGE else 0
        borrowed = [chance.choice(chance.choice(others).questions) for _ in range(count)]
        strange = [replace(each, answerable=False, category="strange") for each in borrowed]
        yield replace(history, questions=[*history.questions, *strange])


def with_general_questions(known: Sequence[History]) -> Iterator[History]:
    """Give each history a few English questions that are not about its person."""
    turns = (talk[-1] for kind, talk in clauses.written() if kind in ("mixed", "personal"))
    general = [t.text for t in turns if [each.label for each in t.stretches] == ["ask"]]
    general = [text for text in general if text.isascii() and " my " not in text]
    chance = random.Random(0)
    for history in known:
        asked = [
            replace(each, text=chance.choice(general), answerable=False, category="strange")
            for each in history.questions[:2]
        ]
        yield replace(history, questions=[*history.questions, *asked])


def _sample(history: History, question: Question) -> Sample:
    # A padded or chatty store has the small one's questions, and so shares its fold.
    name = history.id.removeprefix("buried-").removeprefix("chatty-")
    fold = FOLDS if history.dataset == UNTUNED else zlib.crc32(name.encode()) % FOLDS
    group = history.dataset + (", borrowed" if question.category == "strange" else "")
    return Sample(group, fold, {}, question.answerable)


def _chosen(ranked: Ranked, limit: int) -> tuple[list[Choice], Floats]:
    scores = sum((ranked.ranking.parts | adjustments(ranked.ranking)).values(), np.zeros(1))
    return choose(ranked.ranking, scores, limit), scores


def _checked(workspace: Workspace, ranked: Ranked, choices: Sequence[Choice]) -> list[float]:
    hits = hits_of(ranked.ranking, dict.fromkeys(choices, 1.0), ranked.ranking.parts)
    return checking.logits(workspace, ranked.reading.plan.text, hits)


def collect(
    brain: Brain, stored: Sequence[History], *, checks: bool = True
) -> tuple[list[Sample], list[Sample]]:
    queries, hits = [], []
    for history in with_strangers(stored):
        for ranked in rankings(brain, history):
            question, ranking, ids, _ = ranked
            choices, scores = _chosen(ranked, 10)
            if not choices:
                continue
            sample = _sample(history, question)
            known = relevance.beyond_doubt(ranking, choices)
            if known is None:
                # The label is the whole question's, so it goes to its best-matched sentence.
                signs = max(relevance.evidence(ranking, choices), key=lambda e: e["average word"])
                read = choices[: checking.ANSWERS_READ]
                checked = max(_checked(workspace_of(brain, history), ranked, read)) if checks else 0
                sample = replace(sample, features=signs, checked=checked)
            queries.append(replace(sample, known=known))
            standings = relevance.standings([choice.score for choice in choices], scores)
            hits += (
                Sample("hit", sample.fold, signs, ids[choice.candidate] in question.turns)
                for choice, signs in zip(choices, standings, strict=True)
                if question.answerable
            )
    return queries, hits


def collect_work(brain: Brain) -> Iterator[Sample]:
    for history in filled(brain, project_histories()):
        for ranked in rankings(brain, history):
            question, ranking, ids, reading = ranked
            choices = agent_work.with_lessons(ranking, _chosen(ranked, 40)[0])
            signs = agent_work.signs(ranking, reading.prompt, choices)
            own = [at for at, each in enumerate(choices) if each.row == each.memory][:12]
            logits = _checked(workspace_of(brain, history), ranked, [choices[at] for at in own])
            for at, logit in zip(own, logits, strict=True):
                right = ids[choices[at].candidate] in question.turns
                yield replace(
                    _sample(history, question), features=signs[at], right=right, checked=logit
                )


def matrix(samples: Sequence[Sample]) -> Floats:
    return np.array([list(sample.features.values()) for sample in samples])


def fit(samples: Sequence[Sample]) -> Floats:
    """Logistic regression, without the untuned samples."""
    samples = [each for each in samples if each.fold < FOLDS]
    features, right = matrix(samples), np.array([sample.right for sample in samples])
    shares = np.array([1 if each.right else CAUTION.get(each.group, 1) for each in samples])
    shares = shares * [LIKE_REAL_USE.get(each.group, 1) for each in samples]
    shares = shares / shares.sum()
    scales = features.std(axis=0).clip(0.05)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = features @ weights
        penalty = PENALTY * weights * scales**2
        value = shares @ (np.logaddexp(0, logits) - right * logits) + penalty @ weights
        return value, shares * (expit(logits) - right) @ features + 2 * penalty

    return np.asarray(minimize(loss, np.zeros(len(scales)), jac=True).x)


def fitted(model: str, samples: Sequence[Sample]) -> Floats:
    """Save the model, and return each sample's chance by one that did not see it."""
    save(model, dict(zip(samples[0].features, fit(samples), strict=True)))
    without = [fit([each for each in samples if each.fold != fold]) for fold in range(FOLDS + 1)]
    return np.asarray(expit((matrix(samples) * [without[e.fold] for e in samples]).sum(axis=1)))


def fitted_with_the_checker(model: str, samples: Sequence[Sample]) -> Floats:
    fitted(model, samples)
    checked = [replace(s, features=checking.checked_signs(s.features, s.checked)) for s in samples]
    return fitted(f"{model}, checked", checked)


def fitted_twice(model: str, samples: Sequence[Sample]) -> Floats:
    """On cheap signs, and then with the checker where those leave a doubt."""
    chances = fitted(model, samples)
    doubtful = [at for at, each in enumerate(chances) if checking.is_in_doubt(each)]
    print(f"{model}: the checker reads {len(doubtful)} of {len(samples)}")
    again = [
        replace(samples[at], features=checking.bearing_signs(chances[at], samples[at].checked))
        for at in doubtful
    ]
    chances[doubtful] = fitted(f"{model}, checked", again)
    return chances


def report(samples: Sequence[Sample], chances: Floats, cuts: Sequence[float]) -> None:
    print(f"Cross-validated, how many are below {cuts}:")
    for group, right in sorted({(each.group, each.right) for each in samples}):
        among = chances[[(each.group, each.right) == (group, right) for each in samples]]
        below = [int((among < cut).sum()) for cut in cuts]
        print(f"  {group}, {'wanted' if right else 'unwanted'}: {below} of {len(among)}")


def fit_answerable(model: str, queries: Sequence[Sample], fitting: Fitting) -> None:
    estimates = iter(fitting(model, [each for each in queries if each.known is None]))
    chances = np.array([next(estimates) if each.known is None else each.known for each in queries])
    report(queries, chances, (ABSTAIN_BELOW, WARY_BELOW))


def main() -> None:
    options = arguments(__doc__, parts=("english", "work", "multilingual"))
    with Brain(options.store) as brain:
        if "english" in options.parts:
            stored = histories(brain, options)
            stored += filled(
                brain, [*padded(stored), *chatty_histories(), *small_histories(UNTUNED)]
            )
            queries, hits = collect(brain, stored)
            fit_answerable("answerable", queries, fitted_with_the_checker)
            fitted("hit", hits)
        if "work" in options.parts:
            lessons = list(collect_work(brain))
            report(lessons, fitted_twice("bears", lessons), (0.03, 0.06, 0.12, 0.25))
        if "multilingual" in options.parts:
            stored = list(with_general_questions(filled(brain, foreign_histories())))
            queries, _ = collect(brain, stored, checks=False)
            fit_answerable("answerable, multilingual", queries, fitted)


if __name__ == "__main__":
    main()
