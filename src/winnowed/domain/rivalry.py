"""How the two sides of a possible change are ordered and worded, wherever they are shown."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Protocol, TypeVar

from winnowed.domain.memory import Rival
from winnowed.domain.time import as_local
from winnowed.domain.zones import callers_zone


class Rivalled(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def possibly_replaces(self) -> Sequence[Rival]: ...
    @property
    def possibly_replaced_by(self) -> Sequence[Rival]: ...


T = TypeVar("T", bound=Rivalled)


def later_first(records: Iterable[T]) -> list[T]:
    """The same order, except that a possible change is moved up to just before what it replaces."""
    waiting = {record.id: record for record in records}
    ordered: list[T] = []
    for id in list(waiting):
        stack = [waiting.pop(id)] if id in waiting else []
        while stack:
            later = next((r.id for r in stack[-1].possibly_replaced_by if r.id in waiting), None)
            if later is None:
                ordered.append(stack.pop())
            else:
                stack.append(waiting.pop(later))
    return ordered


def with_rivals(record: Rivalled, text: str | None = None) -> str:
    """A record's text on one line, among those that it may replace or be replaced by."""
    parts = [f"Possible change {_quoted(each)}" for each in record.possibly_replaced_by]
    parts.append(f"{'Before that: ' if parts else ''}{record.text if text is None else text}")
    parts += (f"Possible change from {_quoted(each)}" for each in record.possibly_replaces)
    return " | ".join(" ".join(part.split()) for part in parts)


def day_of(moment: datetime) -> str:
    return as_local(moment, callers_zone()).date().isoformat()


def _quoted(rival: Rival) -> str:
    speaker = f", according to {rival.speaker}" if rival.speaker else ""
    return f"({day_of(rival.at)}{speaker}): {rival.text}"
