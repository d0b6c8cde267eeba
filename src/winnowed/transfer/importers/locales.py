"""The words that stand beside a date and a time in each language, from Unicode's CLDR."""

import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

Hours = tuple[float, float]
"""From one hour of the day up to another, perhaps past midnight."""

Rank = tuple[int, int]
"""How far-fetched a reading is, and how many words it needs to explain away."""

_HALVES: dict[str, Hours] = {"am": (0, 12), "pm": (12, 24)}
_PATTERN_FIELD = re.compile(r"'([^']*)'|[A-Za-z{}\d]+")
_SEPARATORS = re.compile(r"[\s,،，、()（）_:/·-]+")


@dataclass(slots=True)
class _Language:
    periods: defaultdict[str, set[Hours]] = field(default_factory=lambda: defaultdict(set))
    """Such as "pm", "abends" and "凌晨"."""
    fillers: set[str] = field(default_factory=set)
    """Such as "г." and "klo"."""
    # Babel has no eras but the Gregorian ones, so the Buddhist one is added.
    eras: set[str] = field(default_factory=lambda: {"be", "พ", "ศ"})
    regions: int = 0


def words_in(text: str) -> tuple[str, ...]:
    return tuple(filter(None, _SEPARATORS.split(text.replace(".", " ").casefold())))


@lru_cache(maxsize=4096)
def hour_of_day(hour: int, words: tuple[str, ...]) -> int | None:
    """The hour out of 24, or None if no language has these words beside a time."""
    if not words or hour > 12:
        return hour
    if half := _HALVES.get("".join(words)):
        return _nearest(hour, {half})
    votes: Counter[tuple[Rank, int]] = Counter()
    for language in _languages():
        if reading := _hour_in(language, hour, words):
            votes[reading] += language.regions
    return min(votes, key=lambda reading: (reading[0], -votes[reading]))[1] if votes else None


def _hour_in(language: _Language, hour: int, words: Sequence[str]) -> tuple[Rank, int] | None:
    """With a rank, since Turkish "ÖÖ" is Estonian for night, and Arabic "م" also names an era."""
    others = language.fillers | language.eras
    for size in range(len(words), 0, -1):
        for start in range(len(words) - size + 1):
            ranges = language.periods.get("".join(words[start : start + size]))
            if ranges and others.issuperset((*words[:start], *words[start + size :])):
                rank = 1 + ranges.isdisjoint(_HALVES.values()), len(words) - size
                return rank, _nearest(hour, ranges)
    if others.issuperset(words):
        return (1 if language.fillers.issuperset(words) else 3, len(words) - 1), hour
    return None


def _nearest(hour: int, ranges: set[Hours]) -> int:
    """Phones disagree on where a part of the day ends, so the hour may lie just outside it."""

    def distance(candidate: int) -> float:
        at = candidate + 0.5
        return min(
            0 if (at - start) % 24 < (end - start) % 24 else min((start - at) % 24, (at - end) % 24)
            for start, end in ranges
        )

    halves = (hour % 12, hour % 12 + 12)
    return min(halves[::-1] if min(ranges)[0] >= 12 else halves, key=distance)


@cache
def _languages() -> list[_Language]:
    from babel import localedata

    languages: defaultdict[str, _Language] = defaultdict(_Language)
    rules: dict[str, dict[str, Hours]] = defaultdict(lambda: dict(_HALVES))
    for name in sorted(localedata.locale_identifiers()):
        # Babel's own loader would keep every locale, merged with its parents, for good.
        data = pickle.loads(Path(localedata.resolve_locale_filename(name)).read_bytes())
        code = name.partition("_")[0]
        rules[code] |= _hours_by_period(data)
        for period, word in _names(data.get("day_periods", {})):
            if period in rules[code] and (len(word) > 1 or not word.isascii()):
                languages[code].periods["".join(words_in(word))].add(rules[code][period])
        languages[code].fillers.update(_fillers(data))
        languages[code].eras.update(w for _, era in _names(data.get("eras")) for w in words_in(era))
        languages[code].regions += 1
    for language in languages.values():
        for word, hours in _HALVES.items():
            language.periods[word].add(hours)
    return list(languages.values())


def _hours_by_period(data: Mapping[str, Any]) -> dict[str, Hours]:
    listed = data.get("day_period_rules", {}).get(None, {})
    return {
        period: (rule.get("from", rule.get("at")) / 3600, rule.get("before", rule.get("at")) / 3600)
        for period, (rule, *_) in listed.items()
    }


def _names(tree: Any) -> Iterator[tuple[Any, str]]:
    """The leaves of nested dictionaries. Aliases, which repeat other leaves, are passed over."""
    for key, value in tree.items() if isinstance(tree, dict) else ():
        if isinstance(text := getattr(value, "pattern", value), str):
            yield key, text
        else:
            yield from _names(value)


def _fillers(data: Mapping[str, Any]) -> Iterator[str]:
    for kind in ("date_formats", "time_formats", "datetime_formats", "datetime_formats_relative"):
        for _, pattern in _names(data.get(kind)):
            yield from words_in(_PATTERN_FIELD.sub(lambda found: f" {found[1] or ''} ", pattern))
