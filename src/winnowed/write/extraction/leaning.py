"""How far the gate's bar moves with the setting: a task for an assistant, or talk between people.

In small talk, what people say about themselves is the whole point, however slight. So a second
model asks whether the turn discloses anything, and lifts its most telling clause if it does.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from winnowed.models.matrices import Matrix
from winnowed.text.patterns import LazyPattern
from winnowed.write.extraction.clauses import Clause, is_question
from winnowed.write.extraction.grammar import FUNCTION_WORDS, SELF
from winnowed.write.extraction.heads import WEIGHTS
from winnowed.write.extraction.labels import DIRECTIVES, Label

DISCLOSURE_WEIGHTS = WEIGHTS / "disclosure.json"
_SMALL_TALK_FROM, _SMALL_TALK_RAMP = -4.0, 2.5
_AMONG_PEOPLE = 5.0
# Beside a task, much of what is said serves only that task, above all once a long reply is under
# discussion. But a turn's main news about the speaker is worse lost than a spare one is kept.
_BESIDE_A_TASK, _DISCUSSING = -1.0, -0.95
_PARTICULAR, _LIFTED, _MAIN_NEWS, _BACKGROUND = 0.5, 1.0, 1.2, 0.7
_HAS_PARTICULARS = LazyPattern(
    r"\d|(?-i:\ [\"']?[A-Z][a-zA-Z])|\b(?:last|ago|yesterday|today|tonight)\b"
)
# An order reads as a one-off request unless it says that it stands.
_STANDING = 3.0
_FROM_NOW_ON = LazyPattern(r"\b(?:from\ now\ on|(?:going|moving)\ forward\W*$|in\ future\W*$)")
_WORD = LazyPattern(r"[\w']+")
_KINDS_OF_WORD = {
    "I": {"i", "i'm", "i've", "i'd", "im"},
    "my": {"my", "mine"},
    "we": {"we", "our", "we're", "we've"},
    "you": {"you", "your", "you're", "you'll", "you've"},
    "will": {"will", "i'll", "maybe"},
    "liking": {"like", "love", "enjoy", "favorite", "favourite", "prefer", "hate", "want"},
}
_ASKING = [at for at, label in enumerate(Label) if label in (Label.QUESTION, Label.REQUEST)]
_PASSING = list(Label).index(Label.PASSING)
_JUNK = [(at, label) for at, label in enumerate(Label) if at and label not in DIRECTIVES]


@dataclass(frozen=True, slots=True)
class Setting:
    """What the turns before a message say about it."""

    discussing: bool = False
    """Whether the assistant has just answered at length."""
    opening: bool = False
    """Whether it is the speaker's first turn."""
    among_people: bool = False
    question: str = ""
    """What the speaker was just asked."""


def small_talk_share(odds: float, setting: Setting) -> float:
    """How far, from 0 to 1, a message is people chatting and not someone setting a task."""
    if setting.discussing:
        return 0.0
    odds += _AMONG_PEOPLE * setting.among_people
    return min(1.0, max(0.0, (odds - _SMALL_TALK_FROM) / _SMALL_TALK_RAMP))


def leanings(
    clauses: Sequence[Clause], chances: Matrix, small_talk: float, setting: Setting
) -> list[float]:
    """What to add to each clause's log-odds."""
    odds = [_log_odds(chance) for chance in chances[:, 0].tolist()]
    own = [at for at, clause in enumerate(clauses) if clause.english]
    standing = [_STANDING * bool(_FROM_NOW_ON.compiled.search(each.text)) for each in clauses]
    asks = bool(chances[:, _ASKING].sum(axis=1).max() > 0.5)
    moves = [0.0] * len(clauses)
    if asks or setting.discussing:
        moves = _beside_a_task(clauses, odds, setting)
    moves = [move + more for move, more in zip(moves, standing, strict=True)]
    if small_talk and own:
        weights = _weights()
        signs = signs_of_disclosure([clauses[at] for at in own], chances[own], setting.question)
        each = [sum(weights[name] * value for name, value in sign.items()) for sign in signs]
        best = own[each.index(max(each))]
        wanted = any_of_them(each) + weights["shift"] - odds[best]
        # Told to an assistant, "I'm staring at a spinner" only sounds like chat.
        passing = 0.0 if setting.among_people else float(chances[best, _PASSING])
        moves[best] += small_talk * (1 - passing) * (wanted - moves[best])
    return moves


def _beside_a_task(
    clauses: Sequence[Clause], odds: Sequence[float], setting: Setting
) -> list[float]:
    wary = _BESIDE_A_TASK + _DISCUSSING * setting.discussing
    moves = [each.english * (wary + _LIFTED * (each.host is not None)) for each in clauses]
    about_self = [at for at, clause in enumerate(clauses) if _is_about_self(clause)]
    for at in about_self:
        moves[at] += _PARTICULAR * bool(_HAS_PARTICULARS.compiled.search(clauses[at].text, 1))
    if about_self:
        main = max(about_self, key=lambda at: odds[at] + moves[at])
        moves[main] += _MAIN_NEWS + _BACKGROUND * setting.opening
    return moves


def signs_of_disclosure(
    clauses: Sequence[Clause], chances: Matrix, question: str
) -> list[dict[str, float]]:
    asks_back = any(is_question(clause.text) for clause in clauses)
    about_them = not _KINDS_OF_WORD["you"].isdisjoint(_WORD.compiled.findall(question.lower()))
    signs = []
    for at, (clause, row) in enumerate(zip(clauses, chances.tolist(), strict=True)):
        words = _WORD.compiled.findall(clause.text.lower())
        signs.append(
            {
                "bias": 1.0,
                "worth keeping": _log_odds(row[0]),
                **{f"reads as {label.name.lower()}": row[column] for column, label in _JUNK},
                **{name: not kind.isdisjoint(words) for name, kind in _KINDS_OF_WORD.items()},
                "content": math.log1p(sum(word not in FUNCTION_WORDS for word in words)),
                "lifted": clause.host is not None,
                "opens the turn": at == 0,
                "answers": at == 0 and bool(question),
                "was asked about themselves": about_them,
                "asks back": asks_back,
            }
        )
    return signs


def any_of_them(odds: Sequence[float]) -> float:
    """The log-odds that at least one of several independent things holds."""
    surprise = float(np.logaddexp(0, odds).sum()) + 1e-9
    return surprise + math.log(-math.expm1(-surprise))


def _is_about_self(clause: Clause) -> bool:
    text = clause.text
    own = SELF.compiled.search(text) or text.lower().startswith(("as a ", "as an "))
    return clause.english and bool(own) and not is_question(text)


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-6) / (1 - chance + 1e-6))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(DISCLOSURE_WEIGHTS.read_bytes())
    return weights
