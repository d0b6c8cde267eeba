"""Which parts of which messages say what is being forgotten. Pure functions."""

import re
from collections.abc import Callable, Iterable, Sequence

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.lifecycle.wording import GAP
from winnowed.text.cues import names_in
from winnowed.text.sentences import sentences
from winnowed.text.terms import fold, terms

Cut = tuple[int, int]
REPLY_REACH = 2
"""An assistant's turn this soon after a statement is a reply to it."""
RESTATED_SHARE = 0.75


def sentences_where(text: str, says_it: Callable[[str], bool]) -> list[Cut]:
    return [(start, end) for start, end in sentences(text) if says_it(text[start:end])]


class Echoes:
    """Finds sentences that repeat a memory. The nearer to its source, the less must match."""

    def __init__(self, memory: Memory, origins: Sequence[Message]) -> None:
        speaker = set(terms(memory.speaker or ""))
        names = terms(" ".join(names_in(memory.text, opening=False)))
        self._origins = origins
        self._words = set(terms(memory.text)) - speaker
        codes = (word for word in self._words if len(word) > 3 and not word.isalpha())
        self._names = {*names, *codes} - speaker
        self._enough = max(2, RESTATED_SHARE * len(self._words))
        self.may_lack = max(0, int(len(self._words) - self._enough)) + 1
        """How many of its words a restatement can seem to lack, with one spelled another way."""
        self._verbatim = fold(memory.text).strip(" .!")

    def in_message(self, message: Message) -> list[Cut]:
        near = (origin for origin in self._origins if origin.session_id == message.session_id)
        gaps = [message.position - origin.position for origin in near]
        replies = message.role != "user" and any(0 < gap <= REPLY_REACH for gap in gaps)
        telling = self._words if replies else self._names if gaps else set()

        def says_it(text: str) -> bool:
            held = set(terms(text))
            restates = len(held & self._words) >= self._enough or self._verbatim in fold(text)
            return restates or bool(held & telling)

        # Most messages fail as a whole, which spares splitting them.
        return sentences_where(message.text, says_it) if says_it(message.text) else []


def naming(names: Iterable[str]) -> Callable[[str], bool]:
    """A test for whether a text has any of the names as a whole word."""
    either = "|".join(re.escape(fold(name)) for name in names)
    pattern = re.compile(rf"(?<![a-z0-9])(?:{either})(?![a-z0-9])")
    return lambda text: pattern.search(fold(text)) is not None


def sparing(cuts: Iterable[Cut], kept: Iterable[Cut]) -> list[Cut]:
    """The cuts without the spans that surviving memories rest on."""
    left = list(cuts)
    for start, end in kept:
        pieces = (piece for a, b in left for piece in ((a, min(b, start)), (max(a, end), b)))
        left = [(a, b) for a, b in pieces if a < b]
    return left


def cut_out(text: str, cuts: Iterable[Cut]) -> str:
    """Blank the spans. The length stays, so that other memories' offsets stay right."""
    letters = list(text)
    for start, end in cuts:
        size = len(letters[start:end])
        letters[start:end] = (GAP if size >= len(GAP) else "").ljust(size)
    return "".join(letters)
