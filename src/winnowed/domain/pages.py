"""Pages: what is currently known on one subject, gathered from many sessions."""

from dataclasses import dataclass
from typing import Literal

from winnowed.domain.ids import digest
from winnowed.domain.memory import Memory

PageKind = Literal["profile", "topic", "entity"]


@dataclass(frozen=True, slots=True, order=True)
class Subject:
    kind: PageKind
    name: str = ""
    """A topic's category or tag, or an entity's id."""

    @property
    def page_id(self) -> str:
        return f"page_{digest(self.kind, self.name)}"


@dataclass(frozen=True, slots=True, kw_only=True)
class PageSummary:
    id: str
    kind: PageKind
    title: str
    count: int
    """The active memories on its subject."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Page(PageSummary):
    text: str
    """Markdown, with each memory's id as its source."""
    memories: tuple[Memory, ...]
    """The best confirmed first. A long page shows only the first few hundred."""
    past: tuple[Memory, ...] = ()
    """On an entity's page, the memories that were changed or ended, the latest first."""
