"""Calibrate relevance: the chance that a query can be answered, and that each hit is evidence.

    python -m training.relevance --store FOLDER locomo.json longmemeval.jsonl.xz [--write]

Run it after `training.fusion`. Besides the data sets' own unanswerable questions, each large
history is asked a few that were written for another. The untuned stores are only measured.
"""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.datasets import History
from benchmarks.recall import fill
from training.fusion import FOLDS, Floats, arguments, histories, rankings, save
from training.questions import chatty_histories, small_histories
from winnowed import Brain
from winnowed.recall import relevance
from winnowed.recall.choosing import adjustments, choose

QUERY_PENALTY, HIT_PENALTY = 1e-3, 1e-4
PADDING_SESSIONS = (2, 4, 8, 16)
LARGE = ("LoCoMo", "LongMemEval")
CAUTION = {"LoCoMo, borrowed": 0.3, "LongMemEval, borrowed": 0.3, "padded": 0.5, "chatty": 1.5}
UNTUNED = "untuned"
ABSTAIN_BELOW = 0.34


@dataclass(frozen=True, slots=True)
class Sample:
    group: str
    fold: int
    """`FOLDS` for an untuned sample."""
    features: dict[str, float]
    right: bool
    known: float | None = None
    """The chance, where a rule gives it and the model is not asked."""


def padded(known: Sequence[History]) -> Iterator[History]:
    """The small stores again, among chores from LongMemEval's filler, which answer nothing."""
    chance = random.Random(0)
    chores = [
        replace(session, messages=[turn for turn in session.messages if turn["role"] == "user"])
        for history in known
        for session in history.sessions
        if session.origin.startswith(("sharegpt", "ultrachat"))
    ]
    for history in known:
        if history.dataset == "small" and chores:
            picked = chance.sample(chores, chance.choice(PADDING_SESSIONS))
            filler = [
                replace(each, id=f"chore {n}") for n, each in enumerate(picked) if each.messages
            ]
            sessions = [*filler, *history.sessions]
            yield History(f"padded-{history.id}", "padded", sessions, history.questions)


def with_strangers(known: Sequence[History]) -> Iterator[History]:
    """Give each large history questions from histories of the other data set."""
    chance = random.Random(0)
    large = [each for each in known if each.dataset in LARGE]
    for history in known:
        others = [each for each in large if each.dataset != history.dataset]
        count = len(history.questions) // 8 or 1 if others and history.dataset in LARGE else 0
        borrowed = [chance.choice(chance.choice(others).questions) for _ in range(count)]
        strange = [replace(each, answerable=False, category="strange") for each in borrowed]
        yield replace(history, questions=[*history.questions, *strange])


def collect(brain: Brain, stored: Sequence[History]) -> tuple[list[Sample], list[Sample]]:
    queries, hits = [], []
    for history in with_strangers(stored):
        # A padded or chatty store has the small one's questions, and so shares its fold.
        fold = (
            zlib.crc32(history.id.removeprefix("padded-").removeprefix("chatty-").encode()) % FOLDS
        )
        fold = FOLDS if history.dataset == UNTUNED else fold
        for question, ranking, ids in rankings(brain, history):
            scores = sum((ranking.parts | adjustments(ranking)).values(), np.zeros(1))
            if not (choices := choose(ranking, scores)):
                continue
            group = history.dataset + (", borrowed" if question.category == "strange" else "")
            sample = Sample(group, fold, {}, question.answerable)
            known = relevance.beyond_doubt(ranking, choices)
            sentences = list(relevance.evidence(ranking, choices)) if known is None else []
            # Only the question as a whole has a label, so it goes to its best-matched sentence.
            features = max(sentences, key=lambda each: each["average word"], default={})
            queries.append(replace(sample, features=features, known=known))
            standings = relevance.standings([choice.score for choice in choices], scores)
            hits += [
                replace(
                    sample,
                    group="hit",
                    features=features,
                    right=ids[choice.candidate] in question.turns,
                )
                for choice, features in zip(choices, standings, strict=True)
                if question.answerable
            ]
    return queries, hits


def matrix(samples: Sequence[Sample]) -> Floats:
    return np.array([list(sample.features.values()) for sample in samples])


def fit(samples: Sequence[Sample]) -> Floats:
    """Logistic regression, without the untuned samples."""
    samples = [each for each in samples if each.fold < FOLDS]
    features, right = matrix(samples), np.array([sample.right for sample in samples])
    # Where much is stored, a wrong silence costs far more than a few idle hits.
    shares = np.array([1 if each.right else CAUTION.get(each.group, 1) for each in samples])
    shares = shares / shares.sum()
    scales = features.std(axis=0).clip(0.05)
    strength = HIT_PENALTY if samples[0].group == "hit" else QUERY_PENALTY

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = features @ weights
        penalty = strength * weights * scales**2
        value = shares @ (np.logaddexp(0, logits) - right * logits) + penalty @ weights
        return value, shares * (expit(logits) - right) @ features + 2 * penalty

    return np.asarray(minimize(loss, np.zeros(len(scales)), jac=True).x)


def cross_validate(samples: Sequence[Sample]) -> Floats:
    fitted = [fit([each for each in samples if each.fold != fold]) for fold in range(FOLDS + 1)]
    return np.asarray(
        expit((matrix(samples) * [fitted[each.fold] for each in samples]).sum(axis=1))
    )


def doubtful(queries: Sequence[Sample]) -> list[Sample]:
    return [each for each in queries if each.known is None]


def report(queries: Sequence[Sample], hits: Sequence[Sample]) -> None:
    estimates = iter(cross_validate(doubtful(queries)))
    abstained = (
        np.array([next(estimates) if q.known is None else q.known for q in queries]) < ABSTAIN_BELOW
    )
    print("Abstained, cross-validated:")
    for group, right in sorted({(each.group, each.right) for each in queries}):
        among = abstained[[(each.group, each.right) == (group, right) for each in queries]]
        print(
            f"  {group}, {'answerable' if right else 'unanswerable'}: {among.sum()} of {len(among)}"
        )
    chances, evidence = cross_validate(hits), np.array([each.right for each in hits])
    print("Hits that are evidence, by estimated chance:")
    for low in np.arange(0, 1, 0.2):
        if (among := (chances >= low) & (chances < low + 0.2)).any():
            print(f"  {chances[among].mean():.2f}: {evidence[among].mean():.2f} of {among.sum()}")


def main() -> None:
    options = arguments(__doc__)
    with Brain(options.store) as brain:
        stored = list(histories(brain, options.files, options.every))
        stored += [*padded(stored), *chatty_histories(), *small_histories(UNTUNED)]
        for history in stored:
            fill(brain.scoped(user_id=history.id), history)
        queries, hits = collect(brain, stored)
    report(queries, hits)
    if options.write:
        for model, samples in (("answerable", doubtful(queries)), ("hit", hits)):
            save(model, dict(zip(samples[0].features, fit(samples), strict=True)))
        save("abstain", {"below": ABSTAIN_BELOW})


if __name__ == "__main__":
    main()
