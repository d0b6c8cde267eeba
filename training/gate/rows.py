"""Turn labelled messages into one row of features and targets for each clause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from training.gate.examples import ANY_JUNK, BORROWED, DEPENDENT, TALK, Example, Mark
from winnowed.models.encoder import Encoder
from winnowed.write.extraction.clauses import Clause
from winnowed.write.extraction.features import dense_features, lexical_features
from winnowed.write.extraction.heads import Dense
from winnowed.write.extraction.labels import CATEGORIES, DIRECTIVES, NOT_OWN_VOICE, TYPES, Label
from winnowed.write.extraction.reading import Reading, read, read_whole

_TYPES = dict(zip(("fact", "pref", "event", "entity", "rel"), range(len(TYPES)), strict=True))
_JUNK = set(Label) - DIRECTIVES - {Label.KEEP}
_GROUPS = {ANY_JUNK: _JUNK, TALK: _JUNK - NOT_OWN_VOICE, BORROWED: NOT_OWN_VOICE}
_POINTS_ELSEWHERE = re.compile(r"\b(?:s?he|it|they|him|her|them|that|there)\b", re.IGNORECASE)
# A clause that the splitter left mixed is kept if this much of it should be.
_KEPT_SHARE = 0.35
_SAME_SHARE = 0.85
UNKNOWN = -1


@dataclass(frozen=True, slots=True)
class Row:
    example: Example
    clause: Clause
    lexical: list[int]
    dense: Dense | None
    mark: Mark

    @property
    def allowed(self) -> list[bool]:
        """For each label, whether it would be a right answer."""
        return _allowed(Label.KEEP if self.mark.keeps else self.mark.label)

    @property
    def type(self) -> int:
        return _TYPES.get(self.mark.label.partition("/")[0], UNKNOWN)

    @property
    def category(self) -> int:
        category = self.mark.label.partition("/")[2]
        return CATEGORIES.index(category) if category in CATEGORIES else UNKNOWN

    @property
    def dependent(self) -> int:
        """Whether it needs what was said before. Only LongMemEval's labels always say so."""
        if self.mark.label == DEPENDENT:
            return 1
        told = self.example.source == "longmemeval" or not _POINTS_ELSEWHERE.search(
            self.clause.text
        )
        return 0 if told and self.type != UNKNOWN else UNKNOWN

    @property
    def small_talk(self) -> int:
        """Whether its message is two people chatting, and not someone using an assistant."""
        if self.example.source in ("profile", "recombined", "multilingual", "languages"):
            return UNKNOWN
        return int(self.example.source in ("chat", "persona", "weak-persona"))


def rows_of(examples: Sequence[Example], encoder: Encoder | None) -> Iterator[Row]:
    for example in examples:
        reading = read_whole(example.text) if example.whole else read(example.text)
        marks = _clause_marks(example, reading)
        if not any(marks):
            continue
        lexical = lexical_features(reading)
        seen = reading.text if reading.needs_own_encoding else example.text
        dense = dense_features(reading.clauses, encoder.encode([seen])[0]) if encoder else None
        for at, mark in enumerate(marks):
            if mark:
                small = Dense(*(part.astype(np.float16) for part in dense[at])) if dense else None
                yield Row(example, reading.clauses[at], lexical[at], small, mark)


@cache
def _allowed(label: str) -> list[bool]:
    right = _GROUPS.get(label) or {Label(label)}
    return [each in right for each in Label]


def _clause_marks(example: Example, reading: Reading) -> list[Mark | None]:
    marks: list[Mark | None] = []
    for clause in reading.clauses:
        nearest = max(example.marks, key=partial(_likeness, clause), default=None)
        host = None if clause.host is None else marks[clause.host]
        if nearest and _likeness(clause, nearest) >= _SAME_SHARE:
            marks.append(nearest)
        elif clause.host is None:
            # A fact that can be lifted out is no reason to keep the request around it.
            inner = [c for c in reading.clauses if c.host == len(marks)]
            own = [m for m in example.marks if not any(c.start == m.start for c in inner)]
            marks.append(_covering(own, clause))
        elif host is None or host.keeps or example.source.startswith("weak"):
            marks.append(None)
        else:
            marks.append(_covering(example.marks, clause))
    return marks


def _likeness(clause: Clause, mark: Mark) -> float:
    overlap = min(mark.end, clause.end) - max(mark.start, clause.start)
    return overlap / max(mark.end - mark.start, clause.end - clause.start, 1)


def _covering(marks: Sequence[Mark], clause: Clause) -> Mark | None:
    def share(mark: Mark) -> float:
        overlap = min(mark.end, clause.end) - max(mark.start, clause.start)
        return max(overlap, 0) / max(clause.end - clause.start, 1)

    # A mark inside a larger one labels a lifted statement, and says nothing of its host.
    outer = [
        mark
        for mark in marks
        if not any(o is not mark and o.start <= mark.start and mark.end <= o.end for o in marks)
    ]
    directives = [mark for mark in outer if mark.label in DIRECTIVES]
    for group in (directives, [mark for mark in outer if mark.keeps]):
        if sum(map(share, group)) >= _KEPT_SHARE:
            return max(group, key=share)
    best = max(outer, key=share, default=None)
    return best if best and share(best) > 0.3 else None
