"""Whether one text repeats another, word for word."""

import re
from collections.abc import Iterable

_RUN = 6
_WORD = re.compile(r"\w+")
_MOST_LINES, _LINE_CHARS = 20, 600


def runs_of(text: str) -> set[str]:
    """Each run of words that is too long to be said again by chance."""
    words = _WORD.findall(text.lower())
    return {" ".join(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1)}


def lines_repeated(said: str, texts: Iterable[str]) -> list[str]:
    """The lines of prose in these texts that share a run of words with what was said."""
    own = runs_of(said)
    lines = (line[:_LINE_CHARS] for text in texts if own for line in text.splitlines())
    found = (line for line in lines if line.count(" ") >= _RUN - 1 and own & runs_of(line))
    return list(dict.fromkeys(line.strip() for line in found))[:_MOST_LINES]
