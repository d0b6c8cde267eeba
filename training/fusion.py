"""Fit the weights that fuse the retrievers, and cross-validate them by conversation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.datasets import History, Question
from training.stores import arguments, histories, rankings, save
from winnowed import Brain
from winnowed.store.index.layout import STATUSES

Floats = NDArray[np.float64]

FOLDS = 5
# The data sets hold few or no such questions, so these weights are set and not fitted.
FIXED = {
    "exact": 3.5,
    "the name asked about": 3.0,
    "along the relations": 6.0,
    "held in the period": 2.5,
    "a summary": -1.0,
    "said by another, when asked about the user": -4.0,
    "over, when asked about now": -2.0,
    "behind its prompt, when asked what it said": 1.05,
    # A fact that the gate kept should beat talk about it, which these questions do not reward.
    "remembered": 0.3,
    "a hop away": 0.5,
    "on the asked side of an event": 0.1,
    "by a machine": -2.5,
    # The data sets ask evenly about all of a history, which people do not.
    "recent": 0.1,
    # Fitted freely, this would make a nearer text rank lower.
    "cosine above two deviations": -0.5,
}
# A better match never tells against a candidate. Left free, these learn a writer's habits.
MATCHES = ("cosine", "words", "bm25", "terms held", "like the best")
PENALTY = 0.02
# Only the first ten matter, so evidence that a few others outrank should cost little.
TOLERATED_RIVALS = 2.0
SHARES = {"chats": 3, "LongMemEval": 0.5, "Memora": 0.1, "lives": 0.5, "small": 0.3}
SMALL = ("lives", "small")


@dataclass(frozen=True, slots=True)
class Example:
    dataset: str
    history: str
    question: Question
    names: list[str]
    features: Floats
    evidence: NDArray[np.bool_]
    sessions: list[str | None]


def examples_of(brain: Brain, history: History) -> Iterator[Example]:
    session_of = {turn["id"]: each.id for each in history.sessions for turn in each.messages}
    for question, ranking, ids, _ in rankings(brain, history):
        if question.answerable and question.turns:
            named = {
                name: values
                for found in ranking.features.values()
                for name, values in found.items()
            }
            evidence = np.array([id in question.turns for id in ids])
            # Recall shows the present value in place of one that was replaced, so that is no rival.
            replaced = ranking.pool.column("status") == STATUSES.index("superseded")
            kept = evidence | ~ranking.pool.with_keys(replaced)[ranking.pool.own]
            yield Example(
                history.dataset,
                history.id,
                question,
                list(named),
                np.array(list(named.values()), np.float64).T[kept],
                evidence[kept],
                [session_of.get(id or "") for id in compress(ids, kept)],
            )


def fit(examples: Sequence[Example], start: Floats | None = None) -> Floats:
    """Minimise a softmax loss of each piece of evidence against its question's other candidates."""
    usable = [each for each in examples if each.evidence.any() and not each.evidence.all()]
    names = usable[0].names
    counts = {name: sum(each.dataset == name for each in usable) for name in SHARES}
    rivals = np.concatenate([each.features[~each.evidence] for each in usable]).astype(np.float32)
    right = np.concatenate([each.features[each.evidence] for each in usable])
    numbers = np.arange(len(usable))
    rival_of = np.repeat(numbers, [np.count_nonzero(~each.evidence) for each in usable])
    right_of = np.repeat(numbers, [np.count_nonzero(each.evidence) for each in usable])
    shares = np.array([SHARES[e.dataset] / counts[e.dataset] / e.evidence.sum() for e in usable])[
        right_of
    ]
    # In a small store only the first hit matters.
    tolerance = np.array([1 if e.dataset in SMALL else TOLERATED_RIVALS for e in usable])[right_of]
    scales = rivals.std(axis=0).clip(0.2)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled / scales
        odds = np.exp(np.clip(rivals @ weights.astype(np.float32), -60, 60), dtype=np.float64)
        total = np.bincount(rival_of, odds)[right_of]
        ratio = total * np.exp(-right @ weights) / tolerance
        pull = shares * ratio / (1 + ratio)
        push = odds * np.bincount(right_of, pull / total)[rival_of]
        gradient = (push.astype(np.float32) @ rivals - pull @ right) / scales
        return shares @ np.log1p(ratio) + PENALTY * scaled @ scaled, gradient + 2 * PENALTY * scaled

    bounds = [
        (FIXED[n] * s,) * 2 if n in FIXED else (0 if n.startswith(MATCHES) else None, None)
        for n, s in zip(names, scales, strict=True)
    ]
    first = np.zeros(len(names)) if start is None else start * scales
    found = minimize(
        loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6}
    )
    return np.asarray(found.x / scales)


def measure(example: Example, weights: Floats) -> list[float]:
    order = np.argsort(-example.features @ weights, kind="stable")
    share = example.evidence[order[:10]].sum() / len(example.question.turns)
    sessions = list(dict.fromkeys(example.sessions[at] for at in order))[:5]
    reachable = example.evidence.sum() / len(example.question.turns)
    first = example.evidence[order[0]]
    return [share, share == 1, example.question.sessions <= set(sessions), first, reachable]


def cross_validate(examples: Sequence[Example], start: Floats) -> list[list[float]]:
    """Score each example with weights that were fitted without its conversation."""
    order = {name: at for at, name in enumerate(dict.fromkeys(each.history for each in examples))}
    fold_of = [order[each.history] % FOLDS for each in examples]
    fitted = [
        fit([each for each, own in zip(examples, fold_of, strict=True) if own != fold], start)
        for fold in range(FOLDS)
    ]
    return [measure(each, fitted[fold]) for each, fold in zip(examples, fold_of, strict=True)]


def report(title: str, examples: Sequence[Example], scores: Sequence[Sequence[float]]) -> None:
    print(f"{title:16} recall@10  all@10  sessions@5  first  among candidates")
    for dataset in SHARES:
        if rows := [
            row for each, row in zip(examples, scores, strict=True) if each.dataset == dataset
        ]:
            print(f"  {dataset:14}", *(f"{value:9.3f}" for value in np.mean(rows, axis=0)))


def main() -> None:
    options = arguments(__doc__)
    with Brain(options.store) as brain:
        examples = [e for history in histories(brain, options) for e in examples_of(brain, history)]
    weights = fit(examples)
    report("fitted on all", examples, [measure(each, weights) for each in examples])
    report("cross-validated", examples, cross_validate(examples, weights))
    save("fusion", dict(zip(examples[0].names, weights, strict=True)))


if __name__ == "__main__":
    main()
