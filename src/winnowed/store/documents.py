"""Documents and their chunks."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from winnowed.domain.documents import Chunk, Document
from winnowed.errors import NotFoundError
from winnowed.store import entries, snapshots
from winnowed.store.schema.episodes import document_chunks, documents
from winnowed.store.transaction import Condition, Transaction, equal_to


def save(tx: Transaction, document: Document, chunks: Sequence[Chunk]) -> None:
    """Write a document in place of its last version. Search entries are the caller's to update."""
    _delete(tx, document.id)
    tx.insert(documents, [asdict(document)])
    tx.insert(document_chunks, ({**asdict(chunk), "stale": False} for chunk in chunks))


def get(tx: Transaction, document_id: str) -> Document:
    for document in find(tx, ids=[document_id]):
        return document
    raise NotFoundError(f"No document has the id {document_id!r} here. `documents` lists them.")


def find(
    tx: Transaction,
    *,
    ids: Collection[str] | None = None,
    name: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Document]:
    """The visible documents that have all that is given, the last changed first."""
    query = tx.select(documents).where(*tx.visible(documents), *equal_to(documents, name=name))
    query = query if ids is None else query.where(documents.c.id.in_(ids))
    query = query.order_by(documents.c.updated_at.desc(), documents.c.id)
    return [
        replace(Document(**{n: getattr(row, n) for n in Document.__slots__}), tags=tuple(row.tags))
        for row in tx.rows(query.limit(limit).offset(offset))
    ]


def chunks(tx: Transaction, *conditions: Condition) -> list[Chunk]:
    """The chunks that meet the conditions, in reading order, whatever their document's ties."""
    column = document_chunks.c
    query = tx.select(document_chunks, *(column[name] for name in Chunk.__slots__))
    query = query.where(*conditions).order_by(column.document_id, column.position)
    return [Chunk(**row._asdict()) for row in tx.rows(query)]


def chunks_of(tx: Transaction, document_id: str) -> list[Chunk]:
    return chunks(tx, document_chunks.c.document_id == document_id)


def indexed_chunks(tx: Transaction, document_id: str) -> list[Chunk]:
    column = document_chunks.c
    return chunks(tx, column.document_id == document_id, column.stale.is_(False))


def stale_chunks(tx: Transaction) -> list[Chunk]:
    return chunks(tx, document_chunks.c.stale.is_(True))


def mark_indexed(tx: Transaction, chunk_id: str) -> None:
    tx.update(document_chunks, document_chunks.c.id == chunk_id, stale=False)


def get_chunk(tx: Transaction, chunk_id: str) -> Chunk:
    for chunk in chunks(tx, document_chunks.c.id == chunk_id):
        if find(tx, ids=[chunk.document_id]):
            return chunk
    raise NotFoundError(f"No chunk has the id {chunk_id!r} here. Its document may have changed.")


def rewrite(tx: Transaction, document: Document) -> None:
    """Store what an erasure has left of its names and labels."""
    tx.update(documents, documents.c.id == document.id, **asdict(document))


def rewrite_chunk(tx: Transaction, chunk: Chunk) -> None:
    """Store what an erasure has left of it, to be embedded again."""
    tx.update(document_chunks, document_chunks.c.id == chunk.id, stale=True, **asdict(chunk))


def erase(tx: Transaction, document_id: str) -> None:
    entries.remove(tx, [chunk.id for chunk in chunks_of(tx, document_id)])
    snapshots.spoil(tx)
    _delete(tx, document_id)


def _delete(tx: Transaction, document_id: str) -> None:
    tx.delete(document_chunks, document_chunks.c.document_id == document_id)
    tx.delete(documents, documents.c.id == document_id)
