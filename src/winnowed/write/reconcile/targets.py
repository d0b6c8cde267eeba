"""Which memories "forget where I live" or "I was wrong about the allergy" points at."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import Literal

from winnowed.text.roles import ROLE_WORDS
from winnowed.write.reconcile.claims.attributes import ATTRIBUTES, Holds
from winnowed.write.reconcile.claims.cues import Cue
from winnowed.write.reconcile.claims.tokens import Kind, Token, class_keys, key_of, tokenise
from winnowed.write.reconcile.claims.vocabulary import SELF, entries
from winnowed.write.reconcile.judge.readings import Reading, naming_terms

_READ_CHARS = 400
_QUOTING = ("said", "told", "claimed", "mentioned", "telling", "mentioning")
_QUOTES = re.compile(
    r"(?:\bi|^\W*)(?:['’](?:ve|d|m))?"
    r"(?: ?\b(?:should(?:n['’]?t)?(?:['’]ve)?|not|never|have|had(?:n['’]?t)?|really|"
    r"probably|regret)"
    rf")* ?\b(?:{'|'.join(_QUOTING)})\b"
)
_WHOLE_SESSION = re.compile(
    r"\b(?:everything|all|whole|entire)\b.*\b(?:chat|conversation|session|today)\b"
)
_WHOLE_USER = re.compile(
    r"\b(?:everything|all|anything)\b.*\b(?:about|on|of) me\b"
    r"|\ball (?:of )?(?:my|your) (?:memories|data)\b"
)
_POINTS_BACK = re.compile(
    r"\b(?:that|this|those|last|just|above|previous|jk|kidding|joking|joke|lied|das|eso|ça)\b"
)
_ORDINAL = re.compile(
    r"\bthe (?:(first|second|third) (?:of (?:those|these|them|the two)|one|point)|(former|latter))"
    r"\b(?= ?[^\w ]| ?$| (?:please|pls|was|is)\b)"
)
_PLACES = {"first": 0, "former": 0, "second": 1, "third": 2, "latter": -1}
_JUST_SAID = re.compile(r"\bjust (?:said|told|wrote)")
# Talk of forgetting that asks for nothing.
_NO_REQUEST = re.compile(
    r"^\W*(?:did|have|had|how|why|do) (?:\w+ )?(?:you|i)\b|\bi(?:['’]ll|['’]d| \w+)? forg[eo]t"
    r"|^\W*(?:please )?(?:don['’]?t|do not|never) forget[^.;]*[.!]?$"
    r"|^\W*(?:\w+,? )?forget it, i"
)


@dataclass(frozen=True, slots=True)
class Request:
    topic: frozenset[str]
    """What it names. Empty where it only points back: "forget that"."""
    names: frozenset[str]
    reach: Literal["nothing", "some", "session", "everything"]
    points_back: bool
    is_vague: bool
    """Its object is a bare "that", so any other words may be no topic at all."""
    place: int | None
    """The index, among the things just said, of the one it picks: "the first of those"."""


def parse_request(text: str) -> Request:
    """The topic is in the clauses that ask. "It's private" and other reasons are no part of it."""
    clauses: list[list[Token]] = [[]]
    for token in tokenise(text):
        if token.kind is Kind.BREAK and token.key != "and":
            clauses.append([])
        else:
            clauses[-1].append(token)
    clauses = [clause for clause in clauses if not _retains(clause)]
    asking = [at for at, clause in enumerate(clauses) if any(map(_asks, clause))]
    # With no topic in those, it may come first ("the choir thing, forget it") or anywhere.
    quoting = [at for at, clause in enumerate(clauses) if any(t.word in _QUOTING for t in clause)]
    places = (quoting, asking, range(asking[0]) if asking else range(len(clauses)))
    found = ([token for at in each for token in _topic_of(clauses[at])] for each in places)
    named = next(filter(None, found), [])
    lowered = text[:_READ_CHARS].lower()
    ordinal = _ORDINAL.search(lowered)
    place = None
    if ordinal and all(token.word in ordinal[0].split() for token in named):
        named, place = [], _PLACES[ordinal[1] or ordinal[2]]
    reach: Literal["nothing", "some", "session", "everything"] = "some"
    if _NO_REQUEST.search(lowered):
        reach = "nothing"
    elif _WHOLE_SESSION.search(lowered):
        reach = "session"
    elif not named and _WHOLE_USER.search(lowered):
        reach = "everything"
    return Request(
        frozenset(token.key for token in named),
        frozenset(token.key for token in named if token.kind in (Kind.NAME, Kind.NUMBER)),
        reach,
        points_back=_POINTS_BACK.search(lowered) is not None,
        is_vague=any(map(_has_bare_object, clauses)) or _JUST_SAID.search(lowered) is not None,
        place=place,
    )


def quotes(text: str) -> bool:
    """Whether the speaker refers to something that they said before, or regrets saying it."""
    return _QUOTES.search(text[:_READ_CHARS].lower()) is not None


def _has_bare_object(clause: Sequence[Token]) -> bool:
    """True of "take that back", but not of "that deadline" or "forget that I smoke"."""
    return any(
        token.word in ("that", "this", "it")
        and (after is None or not (_names_topic(after) or after.key in SELF or after.key == "the"))
        for token, after in zip_longest(clause, clause[1:])
    )


def _retains(clause: Sequence[Token]) -> bool:
    """True of "but keep the bit about my sister" and of "don't forget that I'm diabetic"."""
    keys = {token.key for token in clause}
    if Cue.NOT in keys:
        return "forget" in keys
    return bool(clause) and clause[0].key in class_keys("request_retain") and "out" not in keys


def _asks(token: Token) -> bool:
    return token.key in class_keys("request_act") or token.key in (Cue.FIX, Cue.END)


def _topic_of(clause: Sequence[Token]) -> list[Token]:
    return [
        token
        for token, after in zip_longest(clause, clause[1:])
        if _names_topic(token)
        or (token.key in class_keys("request_modifier") and after and _names_topic(after))
    ]


def _names_topic(token: Token) -> bool:
    if token.kind is Kind.WORD:
        return token.key not in class_keys("request_act") and token.key not in class_keys(
            "request_padding"
        )
    return token.kind <= Kind.CALENDAR and token.word != "one"


@cache
def _topics() -> dict[str, set[str]]:
    """For each word, attribute and sort, the terms of the topics that it belongs to."""
    topics: dict[str, set[str]] = defaultdict(set)
    for names, members in entries("topics"):
        for member in members.split():
            topics[member if member[0] in "[<" else key_of(member)].update(
                map(key_of, names.split())
            )
    return dict(topics)


def best_matches(request: Request, asked: Reading, known: Mapping[str, Reading]) -> list[str]:
    """The memories that cover most of the request's topic. None, where none covers enough."""
    scores = {memory_id: _cover(request, asked, reading) for memory_id, reading in known.items()}
    best = max(scores.values(), default=0.0)
    return [memory_id for memory_id, score in scores.items() if score == best > 0]


def only_match(request: Request, known: Mapping[str, Reading]) -> list[str]:
    """The one memory that has any of the topic, however little. None, where several have."""
    found = [each for each, reading in known.items() if _matched(request, reading)]
    return found if len(found) == 1 else []


def attributes_asked(request: Request) -> list[str]:
    return [
        attribute
        for attribute in ATTRIBUTES
        if request.topic & naming_terms(attribute).union(_topics().get(f"[{attribute}]", ()))
    ]


def names_value(request: Request, reading: Reading) -> bool:
    """False where it asks by attribute alone: "my salary", not "that I earn 61,000"."""
    return bool((request.topic & reading.claim.terms) - _attribute_terms(reading))


def covered(reading: Reading) -> frozenset[str]:
    """The terms by which a request can name a memory."""
    return reading.claim.terms | _attribute_terms(reading)


def _attribute_terms(reading: Reading) -> frozenset[str]:
    claim = reading.claim
    members = (f"[{reading.attribute}]", *(f"<{sort}>" for sort in claim.values), *claim.terms)
    return reading.naming_terms.union(*(_topics().get(member, ()) for member in members))


def _matched(request: Request, reading: Reading) -> frozenset[str] | None:
    """The part of the topic that a memory has. None, where it is about someone else."""
    matched = request.topic & covered(reading)
    for required in (request.topic & ROLE_WORDS, request.names):
        if required and required.isdisjoint(matched):
            return None
    if not names_value(request, reading) and reading.claim.subject.is_other:
        return None  # "Where I live" is not where my brother lives.
    return matched


def _cover(request: Request, asked: Reading, reading: Reading) -> float:
    claim, matched = reading.claim, _matched(request, reading)
    if matched is None:
        return 0.0
    if not matched:
        agree = float(asked.attributes @ reading.attributes)
        return (
            0.1
            if agree > 0.5 and reading.holds is Holds.ONE and not claim.subject.is_other
            else 0.0
        )
    share = len(matched) / len(request.topic)
    distinctive = matched - _attribute_terms(reading) - ROLE_WORDS
    return (
        share
        if share > 0.5 or (distinctive and (share > 0.3 or distinctive & claim.names))
        else 0.0
    )
