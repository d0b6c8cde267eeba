"""Read a query for what it asks: words, names, times, and the kind of answer that it wants."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal, get_args

from winnowed.domain.memory import MemoryType
from winnowed.domain.time import EPOCH, Period
from winnowed.text.cues import names_in
from winnowed.text.dates import DateMention, find_dates
from winnowed.text.patterns import LazyPattern
from winnowed.text.roles import role_of
from winnowed.text.terms import fold, terms, word_spans

# A pasted page is a fair query. Its start and its end, where the question usually is, are read.
READ_CHARS = 2_000

_FIRST_PERSON = LazyPattern(r"\b(?:i|my|me|myself)\b")
_QUOTED = LazyPattern(r"""["“`]([^"“”`]{2,200})(?:["”`]|$) | (?<!\w)'([^']{2,200})'(?!\w)""")
_IDENTIFIER = LazyPattern(r"(?-i:[a-z][A-Z]|[A-Z]{4}) | \w[_/.@:]+\w | [^\W\d]-?\d")
_ANCHOR = LazyPattern(r"\b(before|prior\ to|until|after|since)\ ([^,.?!]{3,120})")
_LOOKS_AHEAD = LazyPattern(
    r"\b(?:next|this|coming|tomorrow|tonight|from\ now|in\ (?:\d|a\b)|\d{4})"
)
_ASKED = {"every": 0.3, "advice": 0.4}
"""To gather a set needlessly costs little, so these need less than an even chance."""
_MOST_DATES = 3
_COUNTING_TIME = frozenset(
    terms(
        """last past next ago day week month year today yesterday tomorrow one two three four five
        six seven eight nine ten couple first second early late mid end beginning"""
    )
)
# Words that shape a question without saying what it is about.
_ASKING = frozenset(
    terms(
        """kind type sort many much long often tell remind remember recall mention know please
        currently moment nowadays still ever ago recently lately usually likely really thing
        something anything wondering"""
    )
)


@dataclass(frozen=True, slots=True)
class QueryWord:
    start: int
    end: int
    terms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Anchor:
    """An event that the question is timed by, as in "before I moved"."""

    side: Literal["before", "after"]
    terms: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    text: str
    words: tuple[QueryWord, ...]
    """The words that say what it is about."""
    terms: tuple[str, ...]
    exact: tuple[str, ...]
    """Quoted text and identifiers, folded."""
    identifiers: tuple[str, ...]
    names: tuple[str, ...]
    roles: tuple[str, ...]
    """Relations, in the order in which to follow them: "manager", then "assistant"."""
    periods: tuple[Period, ...]
    anchor: Anchor | None
    of_self: bool
    """It asks about the user, and not about somebody of theirs."""
    looks_back: bool
    """Every period that it names is over."""
    chances: Mapping[str, float] = field(default_factory=dict)
    """Of each thing that it may ask, once it has been encoded."""
    types: frozenset[MemoryType] = frozenset()
    asks: frozenset[str] = frozenset()
    open_ended: bool
    """It names no topic: "what do you know about me?", "what did I do in May?"."""

    @property
    def wants_profile(self) -> bool:
        """With no query, or one such as "what do you know about me?"."""
        return not self.text or (self.open_ended and self.of_self and not self.periods)

    def describe(self) -> dict[str, str]:
        parts = {
            "terms": self.terms,
            "exact": self.exact,
            "names": self.names,
            "relations": self.roles,
            "periods": [
                f"{each.start:%Y-%m-%d} up to {each.end:%Y-%m-%d}" for each in self.periods
            ],
            "anchor": [" ".join([self.anchor.side, *self.anchor.terms])] if self.anchor else [],
            "types": sorted(self.types),
            "asks": sorted(self.asks),
        }
        return {name: ", ".join(values) for name, values in parts.items() if values}


def plan_query(query: str, now: datetime) -> Plan:
    text = query.strip().replace("’", "'")
    if len(text) > READ_CHARS:
        text = f"{text[: READ_CHARS // 2]} {text[-READ_CHARS // 2 :]}"
    dates = find_dates(text, now)
    spans = word_spans(text)
    words = [QueryWord(start, end, tuple(terms(text[start:end]))) for start, end in spans]
    undated = [w for w in words if not any(date.start <= w.start < date.end for date in dates)]
    telling = [word for word in undated if not _ASKING.issuperset(word.terms)] or undated
    open_ended = all(_ASKING.issuperset(word.terms) for word in undated)
    dropped = _ASKING.difference(term for word in telling for term in word.terms)
    # A date is looked for by time. Only its names, such as "Easter" or "2019", are looked up too.
    dated = (term for date in dates for term in terms(text[date.start : date.end]))
    dropped |= {
        term for term in dated if term in _COUNTING_TIME or (len(term) < 3 and term.isdigit())
    }
    periods = tuple(period for date in dates[:_MOST_DATES] for period in _periods(text, date, now))
    roles = _roles(text, spans)
    quoted = ["".join(groups).strip() for groups in _QUOTED.compiled.findall(text)]
    tokens = (text[word.start : word.end] for word in telling)
    identifiers = list(filter(_IDENTIFIER.compiled.search, tokens))
    # A word or two and nothing else is a look-up, as if it were quoted.
    if not identifiers and not dates and 0 < len(text.split()) <= min(len(words), 2):
        quoted.append(text[words[0].start : words[-1].end])
    elif not words and " " in text:
        quoted.append(text.strip("?!. "))
    return Plan(
        text=text,
        words=tuple(telling),
        terms=tuple(
            dict.fromkeys([*(t for t in terms(text) if t not in dropped), *terms(" ".join(roles))])
        ),
        exact=tuple(dict.fromkeys(fold(piece) for piece in [*quoted, *identifiers] if piece)),
        identifiers=tuple(map(fold, identifiers)),
        names=tuple(names_in(text, opening=False)),
        roles=roles,
        periods=periods,
        anchor=None if dates else _anchor(text),
        of_self=not roles and _FIRST_PERSON.compiled.search(text) is not None,
        looks_back=bool(periods) and all(period.end <= now for period in periods),
        open_ended=open_ended,
    )


def with_asks(plan: Plan, chances: Mapping[str, float]) -> Plan:
    found = {name for name, chance in chances.items() if chance > _ASKED.get(name, 0.5)}
    found |= {"past"} if plan.looks_back else set()
    found |= {"many"} if found & {"every", "timeline"} else set()
    found -= {"past"} if "present" in found else set()
    types: set[MemoryType] = {each for each in get_args(MemoryType) if each in found}
    return replace(plan, chances=chances, types=frozenset(types), asks=frozenset(found - types))


def _periods(text: str, date: DateMention, now: datetime) -> list[Period]:
    start, end = date.period.start - date.slack, date.period.end + date.slack
    phrase = text[max(0, date.start - 10) : date.end]
    if date.role == "until":
        return [Period(min(EPOCH, start), end)]
    if date.role == "since" and "as of" not in phrase.lower():
        return [Period(start, max(end, now))]
    if start <= now or _LOOKS_AHEAD.compiled.search(phrase):
        return [Period(start, end)]
    # A bare "in December" or "on Tuesday" may as well be the last one as the next.
    cycle = timedelta(days=7 if "day" in phrase.lower() and end - now < timedelta(days=8) else 365)
    return [Period(start, end), Period(start - cycle, end - cycle)]


def _anchor(text: str) -> Anchor | None:
    found = _ANCHOR.compiled.search(text)
    if found is None or not (event := tuple(terms(found[2]))):
        return None
    return Anchor("after" if found[1].lower() in ("after", "since") else "before", event)


def _roles(text: str, spans: list[tuple[int, int]]) -> tuple[str, ...]:
    """ "Sarah's manager's assistant" and "the assistant of Sarah's manager" give the same order."""
    owned: list[str] = []
    owning: list[str] = []
    for start, end in spans:
        if role := role_of(text[start:end]):
            if re.match(r" (?:of|to)\b", text[end : end + 4]):
                owning.insert(0, role)
            elif re.search(
                r"(?i)(?:'s|s'|\bmy|\bour|\bhis|\bher|\btheir) (?:\w+ )?$", text[:start][-30:]
            ):
                owned.append(role)
    return (*owned, *owning)
