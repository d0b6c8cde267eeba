"""The words that a search of stored text looks for."""

import re
from dataclasses import dataclass

from winnowed.text.terms import STOP_WORDS, fold, stem

_LONGEST_STEMMED = 100


@dataclass(frozen=True, slots=True)
class SoughtWords:
    words: tuple[str, ...]
    """Folded."""

    def are_in(self, text: str) -> bool:
        """All of them, whole or as parts."""
        folded = fold(text)
        return all(word in folded for word in self.words)


def sought_words(query: str | None) -> SoughtWords:
    return SoughtWords(tuple(fold(query or "").split()))


def longest_roots(text: str, count: int) -> list[str]:
    """What a folded text's longest words share with their other forms: "stud" of "studies"."""
    words = {_root(word) for word in re.findall(r"[^\W_]+", text) if word not in STOP_WORDS}
    return sorted(words, key=lambda word: (-len(word), word))[:count]


def _root(word: str) -> str:
    shared = stem(word[:_LONGEST_STEMMED])
    while not word.startswith(shared):
        shared = shared[:-1]
    return shared if len(shared) >= 3 else word
