"""A person's own Markdown files, which the brain holds as documents."""

from winnowed.documents.ingestion import ingest
from winnowed.notes.format import split_note
from winnowed.store import documents
from winnowed.workspace import Workspace


def store_document(workspace: Workspace, name: str, content: bytes) -> str | None:
    """Returns the status of the ingestion, or None for a note with no text yet."""
    if not split_note(content)[1]:
        return None
    return ingest(workspace, content, name=name, format="markdown").status


def delete_document(workspace: Workspace, name: str) -> bool:
    with workspace.write() as tx:
        found = documents.find(tx, name=name)
        for document in found:
            documents.erase(tx, document.id)
    return bool(found)
