"""Whether one text repeats another, word for word."""

import re
from collections.abc import Iterable
from functools import cached_property

_RUN = 6
_WORD = re.compile(r"\w+")
_MOST_LINES, _LINE_CHARS = 20, 600


def runs_of(text: str) -> set[str]:
    """Each run of words that is too long to be said again by chance."""
    words = _WORD.findall(text.lower())
    return {" ".join(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1)}


class TextRead:
    """A text that may be repeated later. It is taken apart once, and only if that is asked."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _prose(self) -> list[tuple[str, set[str]]]:
        lines = (line[:_LINE_CHARS] for line in self._text.splitlines())
        return [(line.strip(), runs_of(line)) for line in lines if line.count(" ") >= _RUN - 1]

    def lines_with(self, runs: set[str]) -> list[str]:
        return [line for line, own in self._prose if not runs.isdisjoint(own)]


def lines_repeated(said: str, texts: Iterable[TextRead]) -> list[str]:
    """The lines of prose in these texts that share a run of words with what was said."""
    own = runs_of(said)
    found = (line for text in texts if own for line in text.lines_with(own))
    return list(dict.fromkeys(found))[:_MOST_LINES]
