"""What the models read of a very long message. All of it is stored, and found by keyword."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from winnowed.domain.findings import Rejection, Span
from winnowed.domain.messages import Message
from winnowed.indexing.analysis import wants_vector
from winnowed.text.cues import has_cue

_REASON = "from here on, a very long message is stored whole but read only in part"
_LONGEST_READ_WHOLE = 32_000
_OPENING, _CLOSING, _BETWEEN = 12_000, 8_000, 40_000
_LONGEST_SENTENCE, _QUOTED = 600, 100
_SENTENCE = re.compile(r"(?:[^\n.!?。]|[.!?](?!\s)){1,4000}+[.!?。]?")
# These tell the extractor where pasted text begins and ends.
_FENCE = re.compile(r"\s*(?:```|~~~|</?[\w-]+>\s*$)")


def texts_to_embed(messages: Iterable[Message]) -> dict[str, str]:
    return {said.key: said.text for said in abridged(filter(wants_vector, messages))}


def abridged(messages: Iterable[Message]) -> list[Message]:
    """With blanks in place of what is not read, so that offsets still hold."""
    return [
        replace(said, text=_blanked(said.text)) if _is_abridged(said) else said for said in messages
    ]


def abridged_text(text: str) -> str:
    return _blanked(text) if len(text) > _LONGEST_READ_WHOLE else text


def left_unread(messages: Iterable[Message]) -> list[Rejection]:
    """A report for each message that is abridged."""
    return [
        Rejection(Span(said, _OPENING, _OPENING + _QUOTED), "screen", _REASON)
        for said in filter(_is_abridged, messages)
    ]


def _is_abridged(message: Message) -> bool:
    return message.role == "user" and len(message.text) > _LONGEST_READ_WHOLE


def _blanked(text: str) -> str:
    pieces, position = [], 0
    for start, end in _worth_reading(text):
        gap = text[position:start]
        pieces += ["\n".ljust(len(gap)) if gap.strip() else gap, text[start:end]]
        position = end
    return "".join(pieces).ljust(len(text))


def _worth_reading(text: str) -> Iterator[tuple[int, int]]:
    """People put their own words before and after what they paste, or say "I" in between."""
    room = _BETWEEN
    for found in _SENTENCE.finditer(text):
        start, end = found.span()
        if start < _OPENING or end > len(text) - _CLOSING:
            yield start, end
        elif end - start <= min(room, _LONGEST_SENTENCE) and (
            has_cue("first_person", found[0]) or _FENCE.match(found[0])
        ):
            room -= end - start
            yield start, end
