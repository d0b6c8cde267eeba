"""The keys under which names are looked up."""

import re
from collections.abc import Iterable

from winnowed.text.spelling import spelling_key
from winnowed.text.terms import fold

LONGEST_NAME = 5
"""In words."""
_WORD = re.compile(r"\w+(?:[-./]\w+)*[+#]*")
_POSSESSIVE = re.compile(r"['’]s\b")
_TITLES = frozenset({"the", "dr", "mr", "mrs", "ms", "miss", "prof", "professor", "doctor", "sir"})
# These are kept in a key, as they are in those that earlier releases stored.
_OTHER_TITLES = frozenset({"mx", "herr", "frau", "mme", "madame", "monsieur", "senor", "senora"})
_LEGAL_FORMS = frozenset(
    {"inc", "corp", "corporation", "ltd", "limited", "llc", "plc", "gmbh", "co", "ag", "sa"}
)


def alias_key(name: str) -> str:
    """A name without case, accents, title or legal form: "acme" for "ACME Corp.".

    A name with no letters, such as an emoji, is its own key.
    """
    words = _words(name)
    while len(words) > 1 and words[0] in _TITLES:
        words.pop(0)
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return " ".join(words) or name.strip() or name


def hint_keys(key: str) -> list[str]:
    """The keys under which a name is found by a part of it, or by another spelling."""
    words = key.split()
    return [*words[:1], *words[-1:], spelling_key(key)]


def keys_of(names: Iterable[str]) -> dict[str, str | None]:
    """Each key that finds one of the names: with that name, or with None if it is only a hint."""
    exact: dict[str, str | None] = {alias_key(name): name for name in names}
    return {hint: None for key in exact for hint in hint_keys(key)} | exact


def possible_keys(text: str) -> set[str]:
    """Every run of words in a text that could be a name."""
    words = _words(text)
    return {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, LONGEST_NAME + 1)
    }


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(_POSSESSIVE.sub("", text)))


def is_title(word: str) -> bool:
    """Of a folded word: "dr", "mrs"."""
    return (word in _TITLES and word != "the") or word in _OTHER_TITLES
