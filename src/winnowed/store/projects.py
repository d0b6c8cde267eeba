"""The projects that were created by name, and those that records are tied to."""

from winnowed.domain.payloads import Project
from winnowed.store.schema.core import sessions
from winnowed.store.schema.episodes import documents
from winnowed.store.schema.frameworks import payloads, projects
from winnowed.store.schema.memories import memories
from winnowed.store.transaction import Transaction, equal_to

_TIED = (sessions, documents, memories, payloads)


def created(tx: Transaction, id: str | None = None) -> dict[str, str]:
    """Their names by id: all of them, or one."""
    rows = tx.rows(tx.select(projects).where(*equal_to(projects, id=id)))
    return {row.id: row.name for row in rows}


def create(tx: Transaction, project: Project) -> None:
    tx.insert(projects, [{"id": project.id, "name": project.name}])


def ids_in_use(tx: Transaction) -> set[str]:
    queries = (tx.select(t, t.c.project).where(t.c.project.is_not(None)).distinct() for t in _TIED)
    return {id for query in queries for (id,) in tx.rows(query)}


def is_in_use(tx: Transaction, id: str) -> bool:
    return any(tx.rows(tx.select(t, t.c.project).where(t.c.project == id).limit(1)) for t in _TIED)
