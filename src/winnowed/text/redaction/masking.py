"""Run every finder over a text and replace what the policy masks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from string import ascii_letters, digits

from winnowed.text.redaction.answers import find_answers
from winnowed.text.redaction.codes import find_codes
from winnowed.text.redaction.dictation import find_dictated
from winnowed.text.redaction.emails import find_emails
from winnowed.text.redaction.keys import find_keys
from winnowed.text.redaction.names import find_assignments
from winnowed.text.redaction.numbers import find_numbers
from winnowed.text.redaction.passwords import find_passwords
from winnowed.text.redaction.repeats import KnownValues, is_worth_tracking
from winnowed.text.redaction.spans import Policy, SensitiveClass, Span, mask_of
from winnowed.text.redaction.surroundings import find_by_surroundings
from winnowed.text.redaction.tables import find_cells

# A mask can bring a label within reach of the next value, so the result is read again.
_MOST_PASSES = 8
# Full-width forms, other scripts' digits and odd spaces, each to one character so offsets hold.
_PLAIN = (
    {ord(char) + 0xFEE0: char for char in ascii_letters + digits + "@+-._="}
    | {zero + n: str(n) for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for n in range(10)}
    | dict.fromkeys((0xA0, 0x2009, 0x202F, 0x3000), " ")
)


@dataclass(frozen=True, slots=True)
class Redacted:
    """A text with masks in it, the classes masked, and the values, to pass on as `known`."""

    text: str
    masked: tuple[SensitiveClass, ...] = ()
    secrets: tuple[str, ...] = field(default=(), repr=False)


def redact(text: str, policy: Policy, known: Iterable[str] = (), question: str = "") -> Redacted:
    """Mask each class that the policy does not keep, and any repeat of a `known` value.

    `question` is the turn before this one, which may have asked for a password or a number.
    To mask many texts with the same values, pass them as `KnownValues`.
    """
    earlier = known if isinstance(known, KnownValues) else KnownValues(known)
    found = KnownValues()
    masked: dict[SensitiveClass, None] = {}
    for _ in range(_MOST_PASSES):
        spans = [span for span in _find(text, question) if policy.get(span.kind) != "keep"]
        for start, end, kind in spans:
            if is_worth_tracking(text[start:end]):
                found.update([text[start:end]], kind)
        spans += [*found.find(text), *earlier.find(text)]
        if not spans:
            break
        spans = _merge(spans)
        masked.update(dict.fromkeys(span.kind for span in spans))
        text = _replace(text, spans)
    return Redacted(text, tuple(masked), tuple(found))


def _find(text: str, question: str) -> Iterator[Span]:
    """Finders in order of precedence: of two spans that start together, the first names it."""
    text = text.translate(_PLAIN) if not text.isascii() else text
    lowered = text.lower()
    yield from find_assignments(text, lowered)
    yield from find_passwords(text, lowered)
    yield from find_codes(text, lowered)
    yield from find_emails(text, lowered)
    yield from find_numbers(text)
    yield from find_dictated(text)
    yield from find_keys(text, lowered)
    yield from find_cells(text)
    yield from find_by_surroundings(text)
    yield from find_answers(text, question)


def _merge(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _replace(text: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for start, end, kind in spans:
        pieces += [text[position:start], mask_of(kind)]
        position = end
    return "".join([*pieces, text[position:]])
