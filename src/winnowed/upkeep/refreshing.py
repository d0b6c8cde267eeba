"""Rebuild the episodes, artifacts and chunks that a withdrawal or an erasure touched."""

from winnowed.artifacts.revisions import embed_chains, index_chains
from winnowed.documents.passages import embed_chunks, passage_of
from winnowed.episodes.writing import rewrite_stale
from winnowed.indexing.searchable import index_passages
from winnowed.store import artifacts, documents
from winnowed.workspace import Workspace


def owns_id(record_id: str) -> bool:
    """Whether the id is that of an episode, an artifact, a document or a chunk."""
    return record_id.startswith(("epi_", "art_", "doc_", "chk_"))


def refresh_derived(workspace: Workspace) -> int:
    """Put back into recall what is left of the records that a withdrawal or erasure touched."""
    workspace = workspace.scoped(workspace.scope.whole_user())
    return _refresh_chains(workspace) + _refresh_chunks(workspace) + rewrite_stale(workspace)


def _refresh_chains(workspace: Workspace) -> int:
    with workspace.read() as tx:
        roots = artifacts.stale_roots(tx)
        found = artifacts.chains(tx, roots)
    if not roots:
        return 0
    vectors = embed_chains(workspace, list(found.values()))
    with workspace.write() as tx:
        # A chain that changed while the encoder ran is left for the refresh after that change.
        now = artifacts.chains(tx, roots)
        same = [root for root in roots if now.get(root) == found.get(root)]
        index_chains(tx, [now[root] for root in same if root in now], vectors)
        artifacts.mark_indexed(tx, same)
    return len(same)


def _refresh_chunks(workspace: Workspace) -> int:
    with workspace.read() as tx:
        stale = documents.stale_chunks(tx)
    if not stale:
        return 0
    vectors = embed_chunks(workspace, stale)
    with workspace.write() as tx:
        same = set(stale).intersection(documents.stale_chunks(tx))
        for chunk in same:
            passage = passage_of(documents.get(tx, chunk.document_id), chunk)
            index_passages(tx, [passage], vectors)
            documents.mark_indexed(tx, chunk.id)
    return len(same)
