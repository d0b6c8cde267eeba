"""The agenda: what is open, and what is coming."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from winnowed.domain.memory import Rival
from winnowed.domain.rivalry import day_of, with_rivals
from winnowed.domain.time import MICROSECOND, Period


@dataclass(frozen=True, slots=True)
class EarlierPlan:
    id: str
    text: str
    when: Period | None


@dataclass(frozen=True, slots=True, kw_only=True)
class AgendaItem:
    id: str
    """Its memory's, for `complete` and `cancel`."""
    text: str
    form: Literal["plan", "task"]
    when: Period | None
    """When a plan takes place, or a task is due."""
    overdue: bool = False
    at: datetime
    """When it was last said."""
    hedged: bool = False
    session_id: str | None = None
    message_ids: tuple[str, ...] = ()
    moved_from: tuple[EarlierPlan, ...] = ()
    """The latest first."""
    possibly_replaces: tuple[Rival, ...] = ()
    possibly_replaced_by: tuple[Rival, ...] = ()

    def __str__(self) -> str:
        was = next((each.when for each in self.moved_from), None)
        notes = (
            "overdue" if self.overdue else None,
            "unsure" if self.hedged else None,
            f"moved from {_days(was)}" if was else "moved" if self.moved_from else None,
            f"said {day_of(self.at)}",
        )
        due = "Due " if self.form == "task" else ""
        label = f"{due}{_days(self.when)}: " if self.when else ""
        return with_rivals(self, f"{label}{self.text} ({', '.join(filter(None, notes))})")


@dataclass(frozen=True, slots=True, kw_only=True)
class Agenda:
    open: tuple[AgendaItem, ...] = ()
    """Tasks by their due date, then the undated tasks and plans, the latest said first."""
    coming: tuple[AgendaItem, ...] = ()
    """Plans whose date has not passed, the soonest first."""
    omitted: int = 0
    """How many more the limit left out."""

    def __iter__(self) -> Iterator[AgendaItem]:
        return iter((*self.open, *self.coming))

    def __str__(self) -> str:
        return self.as_text()

    def as_text(self, *, ids: bool = False) -> str:
        blocks = [
            "\n  ".join([name, *(f"{item} [{item.id}]" if ids else str(item) for item in items)])
            for name, items in (("Open", self.open), ("Coming", self.coming))
            if items
        ]
        blocks += [f"And {self.omitted:,} more."] if self.omitted else []
        return "\n\n".join(blocks) or "Nothing is open, and nothing is coming."


def _days(period: Period) -> str:
    first, last = period.start.date(), (period.end - MICROSECOND).date()
    return f"{first} to {last}" if last > first else str(first)
