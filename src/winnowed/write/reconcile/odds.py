"""The chance that a statement replaces an earlier one, by the judge and the reader together.

The judge sees one pair. News of a change sways it towards every pair that holds that news, so what
counts most is how a pair stands among the others of its later statement.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from winnowed.domain.findings import Candidate, Vector
from winnowed.domain.memory import Form
from winnowed.nlp.weights import FOLDER, load_weights
from winnowed.write.reconcile.nominees import nearness

_SUREST = 7.0
"""In log odds. Beyond this, the models' differences are noise."""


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


Claims = tuple[Claim, Claim]
"""An earlier and a later one."""


def chances(pairs: Sequence[Claims], judged: Sequence[float]) -> list[float]:
    """`judged` is the judge's own chance for each pair."""
    weights = _weights()
    sums = (sum(weights[name] * v for name, v in each.items()) for each in signs(pairs, judged))
    return [1 / (1 + math.exp(-each)) for each in sums]


def signs(pairs: Sequence[Claims], judged: Sequence[float]) -> list[dict[str, float]]:
    near = [nearness(old.statement, old.topic, new.statement, new.topic) for old, new in pairs]
    odds = [_log_odds(chance) for chance in judged]
    rivals: defaultdict[Claim, list[int]] = defaultdict(list)
    for at, (_, new) in enumerate(pairs):
        rivals[new].append(at)
    return [
        {
            "bias": 1.0,
            "judged": odds[at],
            "behind the best judged": max(odds[each] for each in rivals[new]) - odds[at],
            "nearness": near[at],
            "behind the nearest": max(near[each] for each in rivals[new]) - near[at],
            "tells of a change": _log_odds(new.changes),
            "one attribute": old.attribute == new.attribute,
            "was over already": old.form in ("event", "past"),
            "among people": new.speaker is not None,
        }
        for at, (old, new) in enumerate(pairs)
    ]


def _log_odds(chance: float) -> float:
    return max(-_SUREST, min(math.log((chance + 1e-6) / (1 - chance + 1e-6)), _SUREST))


@cache
def _weights() -> Mapping[str, float]:
    fitted = load_weights(FOLDER / "odds.safetensors", layers=False)
    return {name: float(weight) for name, weight in fitted.items()}
