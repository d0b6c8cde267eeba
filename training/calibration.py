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
from winnowed.nlp import judge, polyglot_judge
from winnowed.nlp.deberta import load_model
from winnowed.write.reconcile import nominees
from winnowed.write.reconcile.odds import Claim, Claims, Signs, judged_signs, signs, worth_judging
from winnowed.write.reconcile.verdicts import Thresholds


@dataclass(frozen=True, slots=True)
class Case:
    group: str
    claims: Claims
    replaces: bool | None
    """None where the labels do not say."""


Shortlist = list[Case]
"""The pairs of one later statement."""


def _shortlists(life: Life, missed: list[Case], multilingual: bool) -> Iterator[Shortlist]:
    """`missed` gains the changes that are not shortlisted."""
    standing: list[Heard] = []
    for new in heard(life, multilingual=multilingual):
        claim = Claim.of(said := new.candidate)
        rivals = [old for old in standing if nominees.may_meet(old.candidate, said)]
        rivals.sort(
            key=lambda old: (
                -nominees.nearness(
                    said.statement, said.topic, old.candidate.statement, old.candidate.topic
                )
            )
        )
        cases = [
            Case(life.name, (Claim.of(old.candidate), claim), _replaces(life, old, new))
            for old in rivals
        ]
        yield cases[: nominees.SHORTLIST]
        missed += [each for each in cases[nominees.SHORTLIST :] if each.replaces]
        ended = [old for old, case in zip(rivals, cases, strict=True) if case.replaces]
        standing = [*(old for old in standing if old not in ended), new]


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


def _public_shortlists(data: Path) -> Iterator[Shortlist]:
    for pair, _ in mined_pairs(data / "longmemeval-s-dev.jsonl.xz", held=True):
        claims = Claim.of(alone(pair.old)), Claim.of(alone(pair.new))
        yield [Case(pair.new, claims, pair.bearings[0] in REPLACING)]


def _fit(cases: Sequence[Case], found: Sequence[Signs]) -> tuple[dict[str, float], np.ndarray]:
    """The weights, and each labelled case's chance by weights fitted without its group."""
    known = [at for at, each in enumerate(cases) if each.replaces is not None]
    features = np.array([list(found[at].values()) for at in known], float)
    right, groups = [cases[at].replaces for at in known], [cases[at].group for at in known]
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=2000)
    unseen = cross_val_predict(
        model, features, right, groups=groups, cv=GroupKFold(5), method="predict_proba"
    )
    weights = dict(zip(found[0], model.fit(features, right).coef_[0], strict=True))
    print(", ".join(f"{name} {weight:.2f}" for name, weight in weights.items()))
    return weights, unseen[:, 1]


def _judged(cases: Sequence[Case], multilingual: bool) -> list[float]:
    settings = load_settings(threads=1)
    model = (
        polyglot_judge.load_model(settings) if multilingual else load_model(settings, judge.WEIGHTS)
    )
    pairs = [(old.statement, new.statement) for old, new in (each.claims for each in cases)]
    return [each.of(*REPLACING) for each in judge.Judge(model).judge(pairs)]


def _report(title: str, chances: np.ndarray, cases: Sequence[Case], changes: int) -> None:
    right = np.array([each.replaces for each in cases if each.replaces is not None])
    for least in (Thresholds().doubt, Thresholds().replace, 0.8):
        taken = right[chances >= least]
        print(
            f"{title}, at {least}: {taken.sum() / changes:.3f} of {changes} changes caught,"
            f" and {taken.mean():.3f} of {len(taken)} retirements right"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--multilingual", action="store_true")
    given = parser.parse_args()
    missed: list[Case] = []
    other = given.multilingual
    told = [life for life in lives(held=True) if life.kind != "group"]
    # The lives in other languages are few, so English ones help, heard by the same models.
    told = [*told[::3], *lives(held=True, foreign=True)] if other else told
    shortlists = [each for life in told for each in _shortlists(life, missed, other)]
    shortlists += () if other else _public_shortlists(given.data)
    cases = [case for each in shortlists for case in each]
    changes = len(missed) + sum(bool(each.replaces) for each in cases)
    prior, _ = _fit(cases, signs([each.claims for each in cases]))
    nominated = [
        each[at]
        for each in shortlists
        for at in worth_judging([case.claims for case in each], prior)
    ]
    caught = sum(bool(each.replaces) for each in nominated)
    print(f"{caught / changes:.3f} of changes are among {len(nominated)} nominated pairs")
    judged = _judged(nominated, other)
    weights, unseen = _fit(nominated, judged_signs([each.claims for each in nominated], judged))
    labelled = [each.replaces is not None for each in nominated]
    _report("The judge alone", np.array(judged)[labelled], nominated, changes)
    _report("Calibrated", unseen, nominated, changes)
    if other:
        own = np.array(["tongue" in each.group for each in nominated if each.replaces is not None])
        total = sum(bool(e.replaces) for e in (*cases, *missed) if "tongue" in e.group)
        _report(
            "Other languages", unseen[own], [e for e in nominated if "tongue" in e.group], total
        )
    stages = {"prior": prior, "judged": weights}
    save_weights(
        {f"{stage}.{n}": torch.tensor(w) for stage in stages for n, w in stages[stage].items()},
        given.out,
    )


if __name__ == "__main__":
    main()
