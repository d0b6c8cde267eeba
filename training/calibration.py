"""Fit the odds that a statement replaces a nominee, on lives that reader and judge never saw."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from training.corpus.lives import lives
from training.corpus.records import Life
from training.hearing import Heard, alone, heard
from training.judge.pairs import REPLACING
from training.judge.public import mined_pairs
from training.weights import save_weights
from winnowed.config import load_settings
from winnowed.nlp.judge import load_judge
from winnowed.write.reconcile import nominees
from winnowed.write.reconcile.odds import Claim, Claims, signs
from winnowed.write.reconcile.verdicts import Thresholds


@dataclass(frozen=True, slots=True)
class Case:
    group: str
    claims: Claims
    replaces: bool | None
    """None where the labels do not say."""
    nominated: bool = True


def _cases(life: Life) -> Iterator[Case]:
    standing: list[Heard] = []
    for new in heard(life):
        claim = Claim.of(said := new.candidate)
        rivals = [old for old in standing if nominees.may_meet(old.candidate, said)]
        near = [
            nominees.nearness(said.statement, said.topic, old.statement, old.topic)
            for old in (each.candidate for each in rivals)
        ]
        chosen = nominees.worth_judging(near, said.changes)
        for at, old in enumerate(rivals):
            replaces = _replaces(life, old, new)
            if replaces or at in chosen:
                yield Case(life.name, (Claim.of(old.candidate), claim), replaces, at in chosen)
            if replaces:
                standing.remove(old)
        standing.append(new)


def _replaces(life: Life, old: Heard, new: Heard) -> bool | None:
    """A link from another part of the new turn, or to words that were not heard, says nothing."""
    ids = {each.id for each in old.labelled}
    relations = {link.relation for s in new.labelled for link in s.links if link.target in ids}
    if relations:
        return not relations.isdisjoint(REPLACING)
    before, now = (life.sessions[each.place[0]].turns[each.place[1]] for each in (old, new))
    ids = ids or {each.id for each in before.stretches}
    is_linked = any(link.target in ids for each in now.stretches for link in each.links)
    return None if is_linked or old.place == new.place or not new.labelled else False


def _public_cases(data: Path) -> Iterator[Case]:
    for pair, _ in mined_pairs(data / "longmemeval-s-dev.jsonl.xz", held=True):
        claims = Claim.of(alone(pair.old)), Claim.of(alone(pair.new))
        yield Case(pair.new, claims, pair.bearings[0] in REPLACING)


def _report(title: str, chances: np.ndarray, right: np.ndarray, changes: int) -> None:
    for least in (Thresholds().doubt, Thresholds().replace, 0.8):
        taken = right[chances >= least]
        print(
            f"{title}, at {least}: {taken.sum() / changes:.3f} of {changes} changes caught,"
            f" and {taken.mean():.3f} of {len(taken)} retirements right"
        )


def _signs(cases: Sequence[Case]) -> list[dict[str, float]]:
    settings = load_settings()
    judge = load_judge(settings.judge_base, cache=settings.model_cache, threads=1)
    pairs = [each.claims for each in cases]
    judged = judge.judge([(old.statement, new.statement) for old, new in pairs])
    return signs(pairs, [each.of(*REPLACING) for each in judged])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    given = parser.parse_args()
    cases = [*(c for life in lives(held=True) for c in _cases(life)), *_public_cases(given.data)]
    changes = sum(bool(each.replaces) for each in cases)
    cases = [each for each in cases if each.nominated]
    print(f"{sum(bool(each.replaces) for each in cases) / changes:.3f} of changes are nominated")
    found = _signs(cases)
    known = [at for at, each in enumerate(cases) if each.replaces is not None]
    features = np.array([list(found[at].values()) for at in known], float)
    right, groups = (
        np.array([cases[at].replaces for at in known]),
        [cases[at].group for at in known],
    )
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=2000)
    unseen = cross_val_predict(
        model, features, right, groups=groups, cv=GroupKFold(5), method="predict_proba"
    )
    _report("The judge alone", 1 / (1 + np.exp(-features[:, 1])), right, changes)
    _report("Calibrated", unseen[:, 1], right, changes)
    weights = dict(zip(found[0], model.fit(features, right).coef_[0], strict=True))
    print(", ".join(f"{name} {weight:.2f}" for name, weight in weights.items()))
    save_weights({name: torch.tensor(weight) for name, weight in weights.items()}, given.out)


if __name__ == "__main__":
    main()
