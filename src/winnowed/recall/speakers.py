"""Questions about a speaker. In a chat between people, their own turns say "I", not their name."""

import re
from dataclasses import dataclass

import numpy as np

from winnowed.recall.plan import Plan
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Mask
from winnowed.text.patterns import LazyPattern
from winnowed.text.terms import terms

_MAIN_SHARE = 0.15
_SAMPLE = 2_000
_PRONOUN = LazyPattern(r"\b(?:(s?he)|his|her)\b")


@dataclass(frozen=True, slots=True)
class Speakers:
    named: Mask
    """By speaker code: whether the query names that speaker."""
    terms: frozenset[str]
    """Terms that only name a main speaker, and so say nothing about which turn is meant."""


def find_speakers(index: ScopeIndex, plan: Plan) -> Speakers:
    named = np.zeros(len(index.speakers), np.bool_)
    main = set()
    sample = index["speaker"][:: len(index) // _SAMPLE | 1]
    for term in plan.terms:
        if codes := index.speakers_called(term, terms):
            named[codes] = True
            if sum(np.count_nonzero(sample == code) for code in codes) > _MAIN_SHARE * len(sample):
                main.add(term)
    return Speakers(named, frozenset(main if len(main) < len(plan.terms) else ()))


def in_own_words(plan: Plan, speakers: Speakers) -> str:
    """The query as the one speaker that it names would put it. Every word keeps its offset."""
    if not speakers.terms or np.count_nonzero(speakers.named) != 1:
        return plan.text
    text = _PRONOUN.compiled.sub(_first_person, plan.text)
    names = [word for word in plan.words if speakers.terms.issuperset(word.terms)]
    starts = {word.start for word in names}
    for word in names:
        owns = text.startswith("'s", word.end)
        end = word.end + 2 * owns
        said = "" if end + 1 in starts else "my" if owns else "I"
        text = text[: word.start] + said.ljust(end - word.start) + text[end:]
    return text


def _first_person(pronoun: re.Match[str]) -> str:
    return ("I" if pronoun[1] else "my").ljust(len(pronoun[0]))
