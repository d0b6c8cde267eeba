"""Run every finder over a text and replace what the policy masks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from winnowed.text.redaction.answers import find_answers
from winnowed.text.redaction.codes import find_codes
from winnowed.text.redaction.dictation import find_dictated
from winnowed.text.redaction.emails import find_emails
from winnowed.text.redaction.keys import find_keys
from winnowed.text.redaction.layouts import find_in_layouts
from winnowed.text.redaction.names import find_assignments
from winnowed.text.redaction.numbers import find_numbers
from winnowed.text.redaction.passwords import find_passwords
from winnowed.text.redaction.repeats import (
    KnownValues,
    ValueFinder,
    finder_of,
    is_everyday,
    is_worth_tracking,
    spellings_of,
)
from winnowed.text.redaction.spans import Masked, MaskSpan, Policy, mask_of
from winnowed.text.redaction.surroundings import find_by_surroundings
from winnowed.text.redaction.tables import find_cells
from winnowed.text.redaction.tags import find_private_tags
from winnowed.text.redaction.views import PlainView

# A mask can bring a label within reach of the next value, so the result is read again.
_MOST_PASSES = 8
_LINE_CHARS = 200


@dataclass(frozen=True, slots=True)
class Redacted:
    """A text with masks in it, the classes masked, and the values, to pass on as `known`."""

    text: str
    masked: tuple[Masked, ...] = ()
    secrets: tuple[str, ...] = field(default=(), repr=False)
    words: tuple[str, ...] = field(default=(), repr=False)
    """Values too ordinary to be masked wherever they stand."""


def redact(
    text: str, policy: Policy, known: Iterable[str] | ValueFinder = (), question: str = ""
) -> Redacted:
    """Mask each class that the policy does not keep, and any repeat of a `known` value.

    `question` is the turn before this one, which may have asked for a password or a number.
    To mask many texts with the same values, pass them as `KnownValues`.
    """
    earlier, found = finder_of(known), KnownValues()
    kept = {kind for kind, rule in policy.items() if rule == "keep"}
    words: dict[str, None] = {}
    masked: dict[Masked, None] = {}
    if tagged := list(find_private_tags(text)):
        text, masked = with_masks(text, tagged), {"private": None}
    for _ in range(_MOST_PASSES):
        view = PlainView(text)
        spans = [span for span in _find(view.text, question) if span.kind not in kept]
        for span in spans:
            value = view.text[span.start : span.end]
            if is_everyday(view.text, span.start, span.end):
                words[value] = None
            elif is_worth_tracking(value):
                found.update(spellings_of(value), span.kind)
        spans += [*found.find(view.text), *earlier.find(view.text)]
        spans = [*map(view.in_original, spans)]
        if len(view.text) < len(text):
            spans += [span for span in _with_backslashes(text) if span.kind not in kept]
        if not spans:
            break
        spans = _merge(spans)
        masked.update(dict.fromkeys(span.kind for span in spans))
        text = _replace(text, spans)
    return Redacted(text, tuple(masked), tuple(found), tuple(words))


def with_masks(text: str, spans: list[MaskSpan]) -> str:
    return _replace(text, _merge(spans))


def _find(text: str, question: str) -> Iterator[MaskSpan]:
    """Finders in order of precedence: of two spans that start together, the first names it."""
    lowered = text.lower()
    yield from find_assignments(text, lowered)
    yield from find_in_layouts(text, lowered)
    yield from find_passwords(text, lowered)
    yield from find_codes(text, lowered)
    yield from find_emails(text, lowered)
    yield from find_numbers(text)
    yield from find_dictated(text)
    yield from find_keys(text, lowered)
    yield from find_cells(text)
    yield from find_by_surroundings(text)
    yield from find_answers(text, question)


def _with_backslashes(text: str) -> Iterator[MaskSpan]:
    """Values in which what looks like an escape is their own: quoted ones, and those in prose."""
    lowered = text.lower()
    for span in (*find_assignments(text, lowered), *find_passwords(text, lowered)):
        if "\\" in text[span.start : span.end]:
            line = text[max(0, span.start - _LINE_CHARS) : span.start].rpartition("\n")[2]
            is_quoted = line.endswith(('"', "'")) and text.startswith(line[-1], span.end)
            is_quoted &= not line[:-1].endswith("\\")
            if is_quoted or (len(line) < _LINE_CHARS and not {'"', "\\"}.intersection(line)):
                yield span


def _merge(spans: list[MaskSpan]) -> list[MaskSpan]:
    merged: list[MaskSpan] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _replace(text: str, spans: list[MaskSpan]) -> str:
    pieces, position = [], 0
    for start, end, kind in spans:
        pieces += [text[position:start], mask_of(kind)]
        position = end
    return "".join([*pieces, text[position:]])
