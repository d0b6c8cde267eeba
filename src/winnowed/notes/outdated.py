"""Which notes no longer show what the brain holds."""

from winnowed.domain.pages import Subject
from winnowed.notes.folder import Folder
from winnowed.store import artifacts, entities, memories, notes, pages, rivals
from winnowed.store.index.layout import RESET
from winnowed.store.transaction import Transaction

MARKED = "possible changes"


def outdated(tx: Transaction, folder: Folder, *, thorough: bool) -> set[str]:
    """The keys of the notes to render again.

    Every record that has a note has search entries, so their revisions show what has changed. A
    thorough look does not rely on that for anything that was erased.
    """
    known = int(folder.state.get("revision") or -1)
    changed = notes.entries_since(tx, known) if known >= 0 else {RESET}
    if RESET in changed or notes.revision(tx) < known:
        return folder.state.keys() | _active_memories(tx) | _generated(tx)
    # A review can open or close with no change to one side's entry, or to either's.
    marked = set((folder.state.get(MARKED) or "").split()) ^ set(possible_changes(tx).split())
    keys = _behind(tx, folder, changed, {id for pair in marked for id in pair.split(">")})
    if thorough:
        keys |= (folder.state.keys("memory") ^ _active_memories(tx)) | _generated(tx)
        keys |= folder.state.keys() - folder.state.keys("memory")
    return keys


def possible_changes(tx: Transaction) -> str:
    """The linked pairs, for the folder to keep under `MARKED`."""
    linked = sorted(rivals.of(tx).items())
    return " ".join(f"{id}>{later.id}" for id, sides in linked for later in sides.later)


def _behind(tx: Transaction, folder: Folder, changed: set[str], remarked: set[str]) -> set[str]:
    rows = memories.gists(tx, changed | remarked)
    keys = {f"memory:{row.id}" for row in rows}
    others = changed - {row.id for row in rows}
    said = notes.noted_under(tx, "session", others)
    keys |= {f"session:{session_id}" for session_id in said.values()}
    if others := others - said.keys():
        keys |= _built_on(tx, folder, others)
    if said:
        # Hiding a message changes the artifacts that it holds.
        held = {mention.artifact_id for mention in artifacts.mentions_in(tx, said)}
        keys |= {f"artifact:{root}" for root in artifacts.roots_of(tx, held)}

    touched = {pages.PROFILE} if rows else set()
    touched.update(*(pages.topics_of(row.category, row.tags) for row in rows))
    named = entities.mentions_in(tx, (row.id for row in rows))
    touched.update(Subject("entity", mention.entity_id) for mention in named)
    existing = _pages(tx)
    on_pages = existing & {f"page:{subject.page_id}" for subject in touched}
    return keys | on_pages | (existing ^ folder.state.keys("page"))


def _built_on(tx: Transaction, folder: Folder, entry_ids: set[str]) -> set[str]:
    kinds = ("episode", "artifact", "document")
    found = {kind: notes.noted_under(tx, kind, entry_ids) for kind in kinds}
    keys = {f"{kind}:{record}" for kind, records in found.items() for record in records.values()}
    if entry_ids.difference(*found.values()):
        # A deleted row cannot say what it was part of.
        keys |= folder.state.keys("artifact") | folder.state.keys("document")
    return keys


def _active_memories(tx: Transaction) -> set[str]:
    return {f"memory:{each}" for each in memories.all_ids(tx, "active")}


def _pages(tx: Transaction) -> set[str]:
    return {f"page:{subject.page_id}" for subject in pages.subjects(tx)}


def _generated(tx: Transaction) -> set[str]:
    listed = {f"{kind}:{each}" for kind, ids in notes.all_noted(tx).items() for each in ids}
    return listed | _pages(tx)
