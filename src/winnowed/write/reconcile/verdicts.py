"""From the judge's chances, and vetoes that cannot be wrong, to how two statements bear."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Literal, cast

from winnowed.text.cues import names_in
from winnowed.text.terms import fold, terms
from winnowed.workspace import Workspace
from winnowed.write.reconcile.odds import Claims, chances

if TYPE_CHECKING:
    from winnowed.nlp.judge import Judgement
    from winnowed.nlp.labels import Bearing

Relation = Literal[
    "unrelated", "duplicate", "refines", "changes", "ends", "done", "corrects", "uncertain"
]
AGREEING: tuple[Relation, ...] = ("duplicate", "refines")
REPLACING: tuple[Relation, ...] = ("changes", "ends", "done", "corrects")
Pair = tuple[str, str]
"""An earlier and a later statement."""

_REASONS: "dict[Bearing, str]" = {
    "changes": "gives a new value",
    "ends": "says that it no longer holds",
    "done": "says that it was carried out",
    "corrects": "corrects an earlier statement",
}
# A minus, or a single letter as in "room 4A", is part of its number.
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:[.:]\d+)*(?:[a-z]\b)?")
_WORD = re.compile(r"(?:(?<!\w)-(?=\d))?\w+|[+#]")
_FOLLOWS = 0.5
_GAP = "…"
_JOINING = ("and", "but", "&", "n", "plus", "or")


@dataclass(frozen=True, slots=True)
class Verdict:
    """How the later of two statements bears on the earlier."""

    relation: Relation
    score: float
    reason: str
    rest: str | None = None
    """What still holds of the earlier one, where only a part of it ends."""


@dataclass(frozen=True, slots=True)
class Thresholds:
    merge: float = 0.7
    replace: float = 0.6
    """Retiring a true fact is worse than keeping two, so this is above one half."""
    doubt: float = 0.3


_RESEARCH = Thresholds(merge=0.9, replace=0.85)
SAME = Verdict("duplicate", 1.0, "says the same")


class Comparer:
    """The judge for one piece of work. It is asked about each pair once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._thresholds = _RESEARCH if workspace.settings.profile == "research" else Thresholds()
        self._judged: dict[Pair, Judgement] = {}
        self._implied: dict[Pair, bool] = {}

    def judgements(self, pairs: Sequence[Pair]) -> "list[Judgement]":
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._judged]:
            self._judged.update(zip(new, self._workspace.languages.judge(new), strict=True))
        return [self._judged[pair] for pair in pairs]

    def verdicts(self, pairs: Sequence[Claims]) -> list[Verdict]:
        """Pairs with one later claim compete, so ask about them together."""
        said = {pair: (pair[0].statement, pair[1].statement) for pair in pairs}
        differing = [pair for pair in said if not same_words(*said[pair])]
        judged = self.judgements([said[pair] for pair in differing])
        replaces = chances(
            differing, [each.of(*_REASONS) for each in judged], [each.is_foreign for each in judged]
        )
        decided = {
            pair: self._decide(*said[pair], judgement, chance)
            for pair, judgement, chance in zip(differing, judged, replaces, strict=True)
        }
        return [decided.get(pair, SAME) for pair in pairs]

    def _decide(self, old: str, new: str, judged: "Judgement", replaces: float) -> Verdict:
        agrees = judged.of("same", "refines")
        if agrees >= self._thresholds.merge:
            if judged.is_foreign:
                is_repeat = judged.of("same") >= self._thresholds.merge and _only_rewords(old, new)
                return Verdict(
                    "duplicate" if is_repeat else "unrelated", agrees, "says much the same"
                )
            if self._says_all_of(old, new):
                return Verdict("duplicate", agrees, "says the same in other words")
            if len(terms(new)) >= len(terms(old)) and self._says_all_of(new, old):
                return Verdict("refines", agrees, "says the same with more detail")
            return Verdict("unrelated", agrees, "each adds something")
        if replaces < self._thresholds.doubt:
            return Verdict("unrelated", replaces, "both can be true")
        if replaces < self._thresholds.replace:
            return Verdict("uncertain", replaces, "may replace an earlier memory")
        relation = max(_REASONS, key=judged.of)
        rest = _remainder(old.split(), judged.ended) if judged.partial > 0.5 else None
        return Verdict(cast(Relation, relation), replaces, _REASONS[relation], rest)

    def _says_all_of(self, kept: str, dropped: str) -> bool:
        """The judge takes much talk on one subject for a repeat. A merge must lose nothing."""
        if _lacks(kept, dropped) or _swaps_roles(kept, dropped):
            return False
        if (pair := (kept, dropped)) not in self._implied:
            self._implied[pair] = self._workspace.languages.follows(*pair) >= _FOLLOWS
        return self._implied[pair]


def _only_rewords(old: str, new: str) -> bool:
    """No model of inference knows the language, so the new one must be hardly longer."""
    is_longer = len(terms(new)) > len(terms(old)) + 1
    return not (is_longer or _lacks(old, new) or _swaps_roles(old, new))


def plain_words(statement: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(statement)))


def same_words(one: str, other: str) -> bool:
    return plain_words(one) == plain_words(other)


def particulars(statement: str) -> set[str]:
    """Its numbers and capitalised names, which a statement that says the same must have too."""
    numbers = _NUMBER.findall(statement.replace(",", "").lower())
    return {*numbers, *terms(" ".join(names_in(statement, opening=False)))}


def _lacks(one: str, other: str) -> bool:
    words = (term for term in terms(one) if not term.isdigit())
    return not particulars(other) <= {*particulars(one), *words}


def _swaps_roles(one: str, other: str) -> bool:
    """Two words have changed places and nothing else has, as in "tea over coffee"."""
    first, second = plain_words(one), plain_words(other)
    differing = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
    return len(first) == len(second) and len(differing) == 2 and differing[0] == differing[1][::-1]


def _remainder(words: Sequence[str], ended: Iterable[float]) -> str | None:
    """The words that still hold, with a gap for those that do not."""
    flags = [chance > 0.5 for chance in ended]
    flags += [False] * (len(words) - len(flags))
    runs = [
        [] if gone else [word for word, _ in run]
        for gone, run in groupby(zip(words, flags, strict=True), key=lambda each: each[1])
    ]
    if all(runs) or len(terms(" ".join(word for run in runs for word in run))) < 1:
        return None
    if not runs[0] and runs[1][0].lower() in _JOINING:
        runs[1] = runs[1][1:]
    elif not runs[-1] and runs[-2][-1].lower() in _JOINING:
        return _with_gaps([*runs[:-2], runs[-2][:-1]]).rstrip(",") + "."
    return _with_gaps(runs)


def _with_gaps(runs: Iterable[Sequence[str]]) -> str:
    return " ".join(" ".join(run) or _GAP for run in runs)
