"""Which notes no longer show what the brain holds."""

from winnowed.domain.pages import Subject
from winnowed.notes.folder import Folder
from winnowed.store import artifacts, entities, memories, notes, pages, rivals
from winnowed.store.index.layout import RESET
from winnowed.store.schema import core
from winnowed.store.schema import episodes as built
from winnowed.store.schema.memories import memories as memory_table
from winnowed.store.transaction import Transaction

MARKED = "possible changes"


def outdated(tx: Transaction, folder: Folder, *, thorough: bool) -> set[str]:
    """The keys of the notes to render again.

    Every record that has a note has search entries, so their revisions show what has changed. A
    thorough look does not rely on that for anything that was erased.
    """
    known = int(folder.get("revision") or -1)
    changed = {row.id for row in notes.entries_since(tx, known)} if known >= 0 else {RESET}
    if RESET in changed or notes.revision(tx) < known:
        return folder.keys() | _active_memories(tx) | _generated(tx)
    # A review can open or close with no change to one side's entry, or to either's.
    marked = set((folder.get(MARKED) or "").split()) ^ set(possible_changes(tx).split())
    keys = _behind(tx, folder, changed, {id for pair in marked for id in pair.split(">")})
    if thorough:
        keys |= (folder.keys("memory") ^ _active_memories(tx)) | _generated(tx)
        keys |= folder.keys() - folder.keys("memory")
    return keys


def possible_changes(tx: Transaction) -> str:
    """The linked pairs, for the folder to keep under `MARKED`."""
    linked = sorted(rivals.of(tx).items())
    return " ".join(f"{id}>{later.id}" for id, sides in linked for later in sides.later)


def _behind(tx: Transaction, folder: Folder, changed: set[str], remarked: set[str]) -> set[str]:
    rows = memories.rows_by_ids(tx, changed | remarked)
    keys = {f"memory:{row.id}" for row in rows}
    others = changed - {row.id for row in rows}
    said = notes.lookup(tx, core.messages.c.key, core.messages.c.session_id, others)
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
    return keys | on_pages | (existing ^ folder.keys("page"))


def _built_on(tx: Transaction, folder: Folder, entry_ids: set[str]) -> set[str]:
    chunks = built.document_chunks.c
    found = {
        "episode": notes.lookup(tx, built.episodes.c.id, built.episodes.c.id, entry_ids),
        "artifact": notes.lookup(tx, built.artifacts.c.id, built.artifacts.c.root_id, entry_ids),
        "document": notes.lookup(tx, chunks.id, chunks.document_id, entry_ids),
    }
    keys = {f"{kind}:{record}" for kind, records in found.items() for record in records.values()}
    if entry_ids.difference(*found.values()):
        # A deleted row cannot say what it was part of.
        keys |= folder.keys("artifact") | folder.keys("document")
    return keys


def _active_memories(tx: Transaction) -> set[str]:
    active = memory_table.c.status == "active"
    return {f"memory:{each}" for each in notes.distinct(tx, memory_table.c.id, active)}


def _pages(tx: Transaction) -> set[str]:
    return {f"page:{subject.page_id}" for subject in pages.subjects(tx)}


def _generated(tx: Transaction) -> set[str]:
    columns = {
        "session": core.sessions.c.id,
        "episode": built.episodes.c.id,
        "artifact": built.artifacts.c.root_id,
        "document": built.documents.c.id,
    }
    listed = {f"{kind}:{each}" for kind in columns for each in notes.distinct(tx, columns[kind])}
    return listed | _pages(tx)
