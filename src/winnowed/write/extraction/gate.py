"""The relevance gate: how likely each clause is to be worth remembering, and if not, why not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from winnowed.domain.memory import MemoryType
from winnowed.errors import ModelError
from winnowed.models.encoder import Encoding
from winnowed.models.matrices import Matrix, softmax
from winnowed.text.patterns import LazyPattern
from winnowed.write.extraction.clauses import Clause, is_question, is_request
from winnowed.write.extraction.features import dense_features, lexical_features
from winnowed.write.extraction.grammar import SELF
from winnowed.write.extraction.heads import (
    CATEGORY_COLUMNS,
    DEPENDENT_COLUMN,
    LABEL_COLUMNS,
    LEXICAL,
    SMALL_TALK_COLUMN,
    TYPE_COLUMNS,
    WEIGHTS,
    Head,
    head_name,
    load_head,
)
from winnowed.write.extraction.labels import CATEGORIES, DIRECTIVES, NOT_OWN_VOICE, TYPES, Label
from winnowed.write.extraction.languages import asks, is_pleasantry
from winnowed.write.extraction.leaning import Setting, leanings, small_talk_share
from winnowed.write.extraction.reading import Reading

# Bounds the memory that a message of very many clauses takes.
_AT_ONCE = 256
_NO_SETTING = Setting()
_LABELS = tuple(Label)
_ABOUT_OTHER_THINGS = (Label.PLEASANTRY, Label.REQUEST, Label.PASSING, Label.GENERAL)
_DIRECTIVE_COLUMNS = [at for at, label in enumerate(Label) if label in DIRECTIVES]
# Added to the log-odds of a clause that the encoder cannot read: better kept than lost.
_BENEFIT_OF_THE_DOUBT = 1.5
_QUOTATION = LazyPattern(r'"(?:[^"\ ]+\ ){5}[^"]+"\.?')
_COUNTERFACTUAL = LazyPattern(
    r"""\W*(?:(?:and|but|so|well|oh|now|honestly|man),?\ ){0,2}
    (?:(?:if\ (?:only\ )?(?:i|we|my|our)|had\ (?:i|we)|were\ (?:i|we))\b.{0,200}
      (?:\b(?:would|could|might)|'d\b)(?!\ (?:like|prefer|rather|you))
      |suppos(?:e|ing)\ |(?:imagine|pretend|assume)\ (?:that\ )?(?:i|we|my)\b|let's\ say[ ]
      |hypothetically
      |(?:yeah,?\ right|oh,?\ sure|sure),?\ and\ i'm\b|as\ if\ i\b|it's\ not\ (?:that|as\ if
      |like)\ i\b|i'm\ not\ saying\b)"""
)


@dataclass(frozen=True, slots=True)
class Verdict:
    score: float
    """The chance that the clause is worth keeping."""
    otherwise: Label
    """What it most likely is, if it is not."""
    otherwise_score: float
    type: MemoryType
    category: str
    small_talk: bool
    dependent: float
    """The chance that it cannot be understood without what was said before."""
    directive: Label
    """The directive that it is most like."""
    directive_score: float

    @property
    def is_borrowed(self) -> bool:
        """Whether it is clearly not in the speaker's own, sincere voice."""
        return self.otherwise in NOT_OWN_VOICE and self.otherwise_score > 0.5


@dataclass(frozen=True, slots=True)
class Gate:
    head: Head | None
    """The head trained on this encoder's vectors, if one is shipped."""
    lexical: Head

    def judge(
        self, reading: Reading, encoding: Encoding | None, setting: Setting = _NO_SETTING
    ) -> list[Verdict]:
        """A verdict for each clause."""
        if not reading.clauses:
            return []
        head = self._head_for(encoding)
        logits = self.logits(reading, encoding)
        small_talk = small_talk_share(float(logits[:, SMALL_TALK_COLUMN].mean()), setting)
        logits[:, 0] += leanings(reading.clauses, chances_of(logits), small_talk, setting)
        verdicts = _verdicts(logits, small_talk > 0.5)
        for at, clause in enumerate(reading.clauses):
            if verdicts[at].otherwise is Label.VAGUE:
                verdicts[at] = replace(verdicts[at], otherwise=_kind_of_vague(clause, logits[at]))
            if clause.english and _COUNTERFACTUAL.compiled.match(clause.text):
                verdicts[at] = _overruled(verdicts[at], Label.UNASSERTED)
            elif _QUOTATION.compiled.fullmatch(clause.text):
                verdicts[at] = _overruled(verdicts[at], Label.QUOTED)
            elif (not clause.english or len(clause.text) < 25) and is_pleasantry(clause.text):
                verdicts[at] = _overruled(verdicts[at], Label.PLEASANTRY)
            elif not clause.english and asks(clause.text) and not (head and head.multilingual):
                verdicts[at] = _overruled(verdicts[at], Label.QUESTION)
        return verdicts

    def logits(self, reading: Reading, encoding: Encoding | None) -> Matrix:
        """The head's own outputs. Without vectors that it knows, the gate reads words alone."""
        head, clauses, words = self._head_for(encoding), reading.clauses, lexical_features(reading)
        parts = [slice(at, at + _AT_ONCE) for at in range(0, len(clauses), _AT_ONCE)]
        return np.concatenate([self._logits(head, clauses[p], words[p], encoding) for p in parts])

    def _head_for(self, encoding: Encoding | None) -> Head | None:
        tokens = encoding.tokens if encoding else np.empty((0, 0))
        fits = self.head and len(tokens) and tokens.shape[1] == self.head.dimensions
        return self.head if fits else None

    def _logits(
        self,
        head: Head | None,
        clauses: Sequence[Clause],
        words: Sequence[Sequence[int]],
        encoding: Encoding | None,
    ) -> Matrix:
        if head and encoding:
            logits = head.logits(words, dense_features(clauses, encoding))
        else:
            logits = self.lexical.logits(words, None)
        others = [at for at, clause in enumerate(clauses) if not clause.english]
        if others and not (head and head.multilingual):
            logits[others] = self.lexical.logits([words[at] for at in others], None)
            logits[np.ix_(others, [0, *_DIRECTIVE_COLUMNS])] += _BENEFIT_OF_THE_DOUBT
        return logits


def gate_for(encoder: str) -> Gate:
    lexical = load_head(LEXICAL)
    if lexical is None:
        raise ModelError(f"The gate's weights are missing from {WEIGHTS}. Reinstall Winnowed.")
    return Gate(load_head(head_name(encoder)), lexical)


def chances_of(logits: Matrix) -> Matrix:
    """For each clause, the chance of each label."""
    return softmax(logits[:, LABEL_COLUMNS])


def _kind_of_vague(clause: Clause, logits: Matrix) -> Label:
    """Much training data says only "junk", so the head calls requests and reactions vague too."""
    if is_question(clause.text):
        return Label.QUESTION
    if is_request(clause.text):
        return Label.REQUEST
    if SELF.compiled.search(clause.text):
        return Label.VAGUE
    return max(_ABOUT_OTHER_THINGS, key=lambda label: logits[_LABELS.index(label)])


def _overruled(verdict: Verdict, label: Label) -> Verdict:
    return replace(verdict, score=0.0, otherwise=label, otherwise_score=1.0)


def _verdicts(logits: Matrix, small_talk: bool) -> list[Verdict]:
    chances = chances_of(logits).tolist()
    dependence = (0.5 + 0.5 * np.tanh(logits[:, DEPENDENT_COLUMN] / 2)).tolist()
    types = logits[:, TYPE_COLUMNS].argmax(axis=1).tolist()
    categories = logits[:, CATEGORY_COLUMNS].argmax(axis=1).tolist()
    verdicts = []
    for row, kind, category, dependent in zip(chances, types, categories, dependence, strict=True):
        otherwise = row.index(max(row[1:]), 1)
        directive = max(_DIRECTIVE_COLUMNS, key=row.__getitem__)
        verdict = Verdict(
            score=round(row[0], 3),
            otherwise=_LABELS[otherwise],
            otherwise_score=round(row[otherwise], 3),
            type=TYPES[kind],
            category=CATEGORIES[category],
            small_talk=small_talk,
            dependent=dependent,
            directive=_LABELS[directive],
            directive_score=round(sum(row[at] for at in _DIRECTIVE_COLUMNS), 3),
        )
        verdicts.append(verdict)
    return verdicts
