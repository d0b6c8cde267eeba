"""The chance that a statement replaces an earlier one: by the reader, and then with the judge.

The judge sees one pair. News of a change sways it towards every pair that holds that news, so what
counts most is how a pair stands among the others of its later statement.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from winnowed.domain.attributes import BEGUN_BY_EVENTS
from winnowed.domain.findings import Candidate, Vector
from winnowed.domain.memory import Form
from winnowed.nlp.weights import FOLDER, load_weights
from winnowed.write.reconcile.nominees import nearness

_SUREST = 7.0
"""In log odds. Beyond this, the models' differences are noise."""
_AMONG_PEOPLE = -1.2
"""In log odds. Friends' talk holds far fewer changes than the lives that were fitted on."""
_IN_OTHER_LANGUAGES = -0.5
"""In log odds. Those were fitted on few lives, and a wrong retirement costs more than a miss."""
_WORTH_A_PASS, _MAY_REPEAT, _MOST_JUDGED = 0.05, 0.9, 4


@dataclass(frozen=True, slots=True, eq=False)
class Claim:
    """A statement, whether new or stored, as it is compared."""

    statement: str
    topic: Vector
    attribute: str | None
    form: Form | None
    speaker: str | None
    changes: float = 0.03
    """The chance that it tells of a change. That is not stored, so a memory is taken not to."""

    @classmethod
    def of(cls, new: Candidate) -> "Claim":
        return cls(new.statement, new.topic, new.attribute, new.form, new.speaker, new.changes)

    @property
    def is_over(self) -> bool:
        begins_a_state = self.attribute in BEGUN_BY_EVENTS
        return self.form == "past" or (self.form == "event" and not begins_a_state)


Claims = tuple[Claim, Claim]
"""An earlier and a later one."""
Signs = dict[str, float]


def worth_judging(pairs: Sequence[Claims], weights: Mapping[str, float] | None = None) -> list[int]:
    """The places of one statement's pairs that may be a change or a repeat. Most have none."""
    found = signs(pairs)
    priors = _chances(pairs, found, weights or _weights("prior"))
    nearest = sorted(range(len(found)), key=lambda at: -found[at]["nearness"])
    likeliest = sorted(range(len(found)), key=lambda at: -priors[at])
    chosen = [at for at in nearest[:2] if found[at]["nearness"] >= _MAY_REPEAT]
    chosen += [at for at in likeliest if priors[at] >= _WORTH_A_PASS and at not in chosen]
    return chosen[:_MOST_JUDGED]


def chances(
    pairs: Sequence[Claims], judged: Sequence[float], foreign: Sequence[bool]
) -> list[float]:
    """`judged` is a judge's own chance for each pair: the multilingual one's, where `foreign`."""
    found = judged_signs(pairs, judged)
    english = _chances(pairs, found, _weights("judged"))
    others = _chances(pairs, found, _multilingual_weights()) if any(foreign) else english
    return [each[is_foreign] for *each, is_foreign in zip(english, others, foreign, strict=True)]


def signs(pairs: Sequence[Claims]) -> list[Signs]:
    """What is known without the judge."""
    near = [nearness(old.statement, old.topic, new.statement, new.topic) for old, new in pairs]
    return [
        {
            "bias": 1.0,
            "nearness": nearby,
            "behind the nearest": behind,
            "tells of a change": _log_odds(new.changes),
            "one attribute": old.attribute == new.attribute,
            "was over already": old.is_over,
        }
        for (old, new), nearby, behind in zip(pairs, near, _behind(pairs, near), strict=True)
    ]


def judged_signs(pairs: Sequence[Claims], judged: Sequence[float]) -> list[Signs]:
    odds = [_log_odds(chance) for chance in judged]
    return [
        {"judged": own, "behind the best judged": behind, **known}
        for known, own, behind in zip(signs(pairs), odds, _behind(pairs, odds), strict=True)
    ]


def _behind(pairs: Sequence[Claims], values: Sequence[float]) -> list[float]:
    """How far each pair's value is from the best among those with its later claim."""
    best: dict[Claim, float] = {}
    for (_, new), value in zip(pairs, values, strict=True):
        best[new] = max(best.get(new, value), value)
    return [best[new] - value for (_, new), value in zip(pairs, values, strict=True)]


def _chances(
    pairs: Sequence[Claims], found: Sequence[Signs], weights: Mapping[str, float]
) -> list[float]:
    sums = (
        sum(weights[name] * value for name, value in each.items())
        + _AMONG_PEOPLE * (new.speaker is not None)
        for (_, new), each in zip(pairs, found, strict=True)
    )
    return [1 / (1 + math.exp(-each)) for each in sums]


def _log_odds(chance: float) -> float:
    return max(-_SUREST, min(math.log((chance + 1e-6) / (1 - chance + 1e-6)), _SUREST))


def _multilingual_weights() -> Mapping[str, float]:
    fitted = _weights("judged", "odds-multilingual")
    return {**fitted, "bias": fitted["bias"] + _IN_OTHER_LANGUAGES}


@cache
def _weights(stage: str, file: str = "odds") -> Mapping[str, float]:
    fitted = load_weights(FOLDER / f"{file}.safetensors", layers=False)
    named = ((name.partition("."), weight) for name, weight in fitted.items())
    return {name: float(weight) for (its_stage, _, name), weight in named if its_stage == stage}
