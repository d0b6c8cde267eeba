"""Read pages. They are not search entries, so they never take the place of evidence in recall."""

from collections.abc import Callable, Iterable, Sequence

from winnowed.domain.memory import Memory
from winnowed.domain.pages import Page, PageSummary, Subject
from winnowed.domain.rivalry import later_first, with_rivals
from winnowed.errors import NotFoundError
from winnowed.store import entities
from winnowed.store import pages as stored
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace

MOST_LINES = 200
_SECTIONS = {"Facts": ("fact", "entity", "relation"), "Preferences": ("preference",)}


def list_pages(workspace: Workspace) -> list[PageSummary]:
    """The profile, topic and entity pages that `consolidate` has made, the fullest first."""
    with workspace.read() as tx:
        sizes = stored.sizes(tx)
        titles = titles_of(tx, [subject for subject in stored.subjects(tx) if sizes[subject]])
    found = (
        PageSummary(id=subject.page_id, kind=subject.kind, title=title, count=sizes[subject])
        for subject, title in titles.items()
    )
    return sorted(found, key=lambda each: (-each.count, each.title))


def page(workspace: Workspace, id: str) -> Page:
    """One page, with the memories that are active and visible here at this moment."""
    with workspace.read() as tx:
        for subject in stored.subjects(tx, [id]):
            if found := read_page(tx, subject, lambda memory: memory.id):
                return found
    raise NotFoundError(f"No page has the id {id!r} here. `pages` lists them.")


def read_page(tx: Transaction, subject: Subject, cite: Callable[[Memory], str]) -> Page | None:
    memories, count = stored.members(tx, subject, MOST_LINES)
    if not memories:
        return None
    memories = later_first(memories)
    past = stored.past_members(tx, subject, MOST_LINES) if subject.kind == "entity" else []
    title = titles_of(tx, [subject])[subject]
    return Page(
        id=subject.page_id,
        kind=subject.kind,
        title=title,
        count=count,
        text=_as_markdown(title, memories, past, count, cite),
        memories=tuple(memories),
        past=tuple(past),
    )


def titles_of(tx: Transaction, subjects: Sequence[Subject]) -> dict[Subject, str]:
    named = entities.by_ids(tx, (each.name for each in subjects if each.kind == "entity"))
    names = {Subject("entity", entity.id): entity.name for entity in named}
    return {subject: names.get(subject) or _heading(subject) for subject in subjects}


def _heading(subject: Subject) -> str:
    name = subject.name.replace("_", " ") or subject.kind
    return name[0].upper() + name[1:]


def _as_markdown(
    title: str,
    memories: Sequence[Memory],
    past: Sequence[Memory],
    count: int,
    cite: Callable[[Memory], str],
) -> str:
    def section(heading: str, listed: Iterable[Memory]) -> list[str]:
        lines = [f"- {with_rivals(memory)} ({cite(memory)})" for memory in listed]
        return [f"## {heading}", "\n".join(lines)] if lines else []

    blocks = [f"# {' '.join(title.split())}"]
    present = [memory for memory in memories if memory.form != "past"]
    for heading, types in _SECTIONS.items():
        blocks += section(heading, (memory for memory in present if memory.type in types))
    events = [memory for memory in present if memory.type == "event"]
    events.sort(key=lambda event: event.occurred.start if event.occurred else event.said_at)
    blocks += section("Events", events)
    blocks += section("No longer true", [*past, *(m for m in memories if m.form == "past")])
    if count > len(memories):
        blocks.append(f"And {count - len(memories):,} more.")
    return "\n\n".join(blocks)
