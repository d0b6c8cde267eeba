"""Put the functions of a reply back into the file that they are a part of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import dedent, indent

from winnowed.artifacts.bodies import defined_in

_LONGEST = 100_000
_CLOSER = re.compile(r"[{})\]]|end\b")
_DECORATOR = re.compile(r"\s*(?:@|#\[)")
_IMPORT = re.compile(r"import\s|from\s\S+\simport\s|using?\s|use\s|#include")
_ASIDE = re.compile(r"#|//|--|/\*|\.\.\.|…")


@dataclass(frozen=True, slots=True)
class _Definition:
    name: str
    start: int
    stop: int


def spliced(whole: str, part: str) -> str | None:
    """The whole with the part's definitions in place of its own. None if the part is no part.

    Layout alone tells where a definition ends, so this works in any language that is indented.
    """
    if len(whole) > _LONGEST:
        return None
    old, new = whole.splitlines(), dedent(part).splitlines()
    given, held = _outermost(new), list(_definitions(old))
    targets = [[each for each in held if each.name == one.name] for one in given]
    places = {found[0]: one for found, one in zip(targets, given, strict=True) if len(found) == 1}
    beside = [line for line in _outside(new, given) if not _ASIDE.match(line)]
    imports = [line for line in beside if _IMPORT.match(line)]
    # Code beside the definitions shows that the reply is a program of its own.
    if not places or len(places) < len(given) or len(imports) < len(beside):
        return None
    if not any(_is_apart(each, list(places)) for each in held):
        return None
    if any(not _is_apart(each, [other for other in places if other != each]) for each in places):
        return None
    lines = list(old)
    for place in sorted(places, key=lambda each: -each.start):
        one, margin = places[place], old[place.start][: _depth(old[place.start])]
        is_decorated = _DECORATOR.match(new[one.start])
        start = place.start if is_decorated else _past_decorators(old, place.start)
        lines[start : place.stop] = [indent(line, margin) for line in new[one.start : one.stop]]
    if lines == old:
        return None
    last = max((at for at, line in enumerate(lines) if _IMPORT.match(line)), default=-1)
    at = _end_of(lines, last) if last >= 0 else int(lines[0].startswith("#!"))
    lines[at:at] = [line for line in imports if line not in old]
    return "\n".join(lines)


def _definitions(lines: Sequence[str]) -> Iterator[_Definition]:
    for at, line in enumerate(lines):
        if name := defined_in(line.lstrip()):
            start = at
            while start and _DECORATOR.match(lines[start - 1]):
                start -= 1
            yield _Definition(name, start, _end_of(lines, at))


def _end_of(lines: Sequence[str], first: int) -> int:
    depth, stop = _depth(lines[first]), first + 1
    for at in range(stop, len(lines)):
        if text := lines[at].strip():
            closes = _depth(lines[at]) == depth and _CLOSER.match(text)
            if _depth(lines[at]) <= depth and not closes:
                break
            stop = at + 1
    return stop


def _outermost(lines: Sequence[str]) -> list[_Definition]:
    return [each for each in _definitions(lines) if not _depth(lines[each.start])]


def _outside(lines: Sequence[str], definitions: Sequence[_Definition]) -> list[str]:
    inside = {at for each in definitions for at in range(each.start, each.stop)}
    return [line for at, line in enumerate(lines) if at not in inside and line.strip()]


def _is_apart(one: _Definition, others: Sequence[_Definition]) -> bool:
    return all(one.stop <= other.start or other.stop <= one.start for other in others)


def _past_decorators(lines: Sequence[str], at: int) -> int:
    return next(n for n in range(at, len(lines)) if not _DECORATOR.match(lines[n]))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
