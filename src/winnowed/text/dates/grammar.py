"""A small pattern language over tokens, and the parser that applies its rules.

A pattern is a list of items. An item is a tag (`MONTH`), a word, alternatives of those
(`of|in`), or `DATE` for a whole nested date. A trailing `?` makes it optional.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from winnowed.text.dates.days import Days, Unit, Viewpoint
from winnowed.text.dates.tokens import EDGE, Token

_DEEPEST_NESTING = 3


@dataclass(frozen=True, slots=True)
class Parsed:
    """What the tokens from `start` up to `end` mean."""

    start: int
    end: int
    days: Days


@dataclass(frozen=True, slots=True)
class Match:
    """The tokens that a pattern matched, with what stands on either side."""

    tokens: Sequence[Token]
    before: Token
    after: Token
    view: Viewpoint
    inner: Days | None
    is_nested: bool

    def __getitem__(self, tag: str) -> int:
        return int(self.values(tag)[0])

    def values(self, tag: str) -> list[float]:
        return [token.tags[tag] for token in self.tokens if tag in token.tags]

    def token(self, tag: str) -> Token:
        return next(token for token in self.tokens if tag in token.tags)

    def says(self, *words: str) -> bool:
        return any(token.word in words for token in self.tokens)

    @property
    def unit(self) -> Unit:
        return Unit(self["UNIT"])

    @property
    def date(self) -> Days:
        if self.inner is None:
            raise LookupError("the pattern has no DATE")
        return self.inner


Resolver = Callable[[Match], Days | None]


@dataclass(frozen=True, slots=True)
class _Item:
    choices: tuple[str, ...]
    is_optional: bool


Rule = tuple[tuple[_Item, ...], Resolver]


class Grammar:
    """Rules, filed under each word or tag with which they can begin."""

    def __init__(self, *tables: Sequence[tuple[str, Resolver]]) -> None:
        self._rules: defaultdict[str, list[tuple[Rule, set[str]]]] = defaultdict(list)
        for pattern, resolver in (rule for table in tables for rule in table):
            items = tuple(
                _Item(tuple(item.removesuffix("?").split("|")), item.endswith("?"))
                for item in pattern.split()
            )
            for index, item in enumerate(_leading(items)):
                rest = items[index + 1 :]
                seconds = {choice for second in _leading(rest) for choice in second.choices}
                is_open = "DATE" in seconds or all(later.is_optional for later in rest)
                for choice in item.choices:
                    self._rules[choice].append(((items, resolver), set() if is_open else seconds))

    def rules_at(self, tokens: Sequence[Token], position: int) -> list[Rule]:
        """The rules whose first two items fit, which for most tokens is none."""
        token, following = token_at(tokens, position), token_at(tokens, position + 1)
        return [
            rule
            for key in (token.word, *token.tags)
            for rule, seconds in self._rules.get(key, ())
            if not seconds or following.word in seconds or not seconds.isdisjoint(following.tags)
        ]


def _leading(items: Sequence[_Item]) -> Iterator[_Item]:
    """The items that could match first: up to one that is not optional."""
    for item in items:
        yield item
        if not item.is_optional:
            return


Nested = Callable[[int, Viewpoint, int], Parsed | None]


def longest_reading(
    rules: Sequence[Rule],
    tokens: Sequence[Token],
    start: int,
    view: Viewpoint,
    depth: int,
    nested: Nested,
) -> Parsed | None:
    """Apply each rule at one position; the longest match that names real days wins."""

    def read_inner(position: int) -> Parsed | None:
        return nested(position, view, depth + 1) if depth < _DEEPEST_NESTING else None

    best: Parsed | None = None
    for items, resolve in rules:
        for matched, end, inner in _matches(items, tokens, start, read_inner):
            if best is None or end > best.end:
                before, after = token_at(tokens, start - 1), token_at(tokens, end)
                # 30 February, or a count that runs off the calendar, is not a date.
                with suppress(ValueError, OverflowError):
                    if days := resolve(Match(matched, before, after, view, inner, depth > 0)):
                        best = Parsed(start, end, days)
    return best


def token_at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else EDGE


def _matches(
    items: Sequence[_Item],
    tokens: Sequence[Token],
    position: int,
    read_inner: Callable[[int], Parsed | None],
) -> Iterator[tuple[list[Token], int, Days | None]]:
    """Each way to match the items. A matched token keeps only the tag that its item asked for."""
    if not items:
        yield [], position, None
        return
    item, token = items[0], token_at(tokens, position)
    if item.choices == ("DATE",):
        if reading := read_inner(position):
            for rest, end, _ in _matches(items[1:], tokens, reading.end, read_inner):
                yield rest, end, reading.days
        return
    choice = next((c for c in item.choices if c == token.word or c in token.tags), None)
    if choice is not None:
        tags = {choice: token.tags[choice]} if choice in token.tags else {}
        for rest, end, inner in _matches(items[1:], tokens, position + 1, read_inner):
            yield (
                [Token(token.word, token.written, token.start, token.end, tags), *rest],
                end,
                inner,
            )
    if item.is_optional:
        yield from _matches(items[1:], tokens, position, read_inner)
