"""The identifiers in a statement, as written: "room 4B", "vitamin D", "phase II", "v2.1".

Terms are stemmed and lose their function words, which is too coarse for these.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from winnowed.write.reconcile.claims.vocabulary import FUNCTION_WORDS

_WORD = re.compile(r"\w++(?:[-'’./:]\w++)*+[-+#]*+")
_MEASURE = re.compile(r"[\d.:]++(?:-?[a-z]{2,}\D*|[kK]|[aApP]\.?[mM])?")
_LETTER = re.compile(r"[a-z][-+#]*|[ivx]{2,4}")
_ALSO_WORDS = ("a", "i")


@dataclass(frozen=True, slots=True)
class Labels:
    codes: frozenset[tuple[str, str]]
    """Each identifier, after the word that comes before it."""
    pairs: frozenset[tuple[str, str]]
    """The same for every word."""

    def against(self, other: "Labels") -> frozenset[str]:
        """The words that an identifier follows, where the other gives another in its place."""
        ours, theirs = self._lacking_in(other), other._lacking_in(self)
        if ours and theirs:
            return frozenset(head for head, _ in ours | theirs)
        plain = other.pairs - self.pairs if ours else self.pairs - other.pairs
        return frozenset(
            head
            for head, code in ours | theirs
            if any((head, rival) in plain for rival in _plain_rivals(code))
        )

    def _lacking_in(self, other: "Labels") -> set[tuple[str, str]]:
        words = {word for _, word in other.pairs if word not in FUNCTION_WORDS}
        words |= {code for _, code in other.codes}
        return {pair for pair in self.codes - other.pairs if pair[1] not in words}


def labels_in(statement: str) -> Labels:
    written = _WORD.findall(statement)
    pairs = list(pairwise(["", *(word.casefold() for word in written)]))
    codes = (pair for pair, word in zip(pairs, written, strict=True) if _is_code(word, pair[0]))
    return Labels(frozenset(codes), frozenset(pairs))


def _is_code(word: str, before: str) -> bool:
    if word.lower() in _ALSO_WORDS:
        return word == "A" and bool(before)
    if not word.isascii() or "'" in word or _MEASURE.fullmatch(word):
        return False
    return word.isupper() or any(map(str.isdigit, word)) or bool(_LETTER.fullmatch(word))


def _plain_rivals(code: str) -> tuple[str, ...]:
    """What may stand in its place without looking like an identifier: "plan a", "room 4"."""
    if _LETTER.fullmatch(code):
        return _ALSO_WORDS
    return (code[:-1],) if code[:-1].isdecimal() else ()
