"""Forgetting, for what is derived from conversations and files."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Row, Table

from winnowed.lifecycle.artifacts.reading import chain_of
from winnowed.lifecycle.artifacts.revisions import embed_chains, index_chains
from winnowed.lifecycle.documents.passages import embed_chunks, passage_of
from winnowed.lifecycle.episodes.writing import rewrite_stale
from winnowed.lifecycle.narrowing import holding_a_phrase
from winnowed.lifecycle.wording import GAP
from winnowed.store import artifacts, documents, entries, episodes, memories
from winnowed.store.derived import invalidate, whole_user
from winnowed.store.schema import episodes as tables
from winnowed.store.transaction import Condition, Transaction, in_chunks
from winnowed.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")

_MAKES = ("creates", "updates")
_PAGE = 500
# A shorter fragment, such as "yes", is part of texts that have nothing to do with it.
MIN_FRAGMENT_BYTES = 8


def owns_id(record_id: str) -> bool:
    """Whether the id is that of an episode, an artifact, a document or a chunk."""
    return record_id.startswith(("epi_", "art_", "doc_", "chk_"))


def erase_record(tx: Transaction, record_id: str) -> bool:
    """Erase an episode, a whole artifact chain or a whole document. Messages are left alone."""
    if record_id.startswith("epi_"):
        episodes.blank(tx, [episodes.get(tx, record_id).id], "erased")
    elif record_id.startswith("art_"):
        roots = [chain_of(tx, record_id)[0].root_id]
        ids = artifacts.version_ids(tx, roots)
        invalidate(tx, [mention.message_key for mention in artifacts.mentions_of(tx, ids)])
        artifacts.unindex(tx, roots)
        artifacts.erase(tx, ids)
    elif record_id.startswith("doc_"):
        documents.erase(tx, documents.get(tx, record_id).id)
    elif record_id.startswith("chk_"):
        documents.erase(tx, documents.get_chunk(tx, record_id).document_id)
    return owns_id(record_id)


def erase_derived(
    tx: Transaction,
    message_keys: Iterable[str],
    memory_ids: Iterable[str],
    fragments: Iterable[str],
    names: Iterable[str] = (),
) -> None:
    """Erase what came from these messages and memories, and these sentences wherever they stand.

    Call it while the memories still have their sources, and `refresh_derived` afterwards.
    """
    tx, keys = whole_user(tx), list(message_keys)
    cited = memories.sources_of(tx, memory_ids).values()
    sources = [source.message_key for each in cited for source in each]
    invalidate(tx, {*keys, *sources})
    column = tables.artifacts.c
    held = [m.artifact_id for m in artifacts.mentions_in(tx, keys) if m.action in _MAKES]
    _wipe_episodes_naming(tx, held)
    artifacts.erase(tx, held)
    # A label or rationale is clipped, so it may hold just a part of a forgotten sentence.
    for chunk in in_chunks({*keys, *sources}):
        asked = column.request_key.in_(chunk)
        _wipe_episodes_naming(tx, [r.id for r in tx.rows(tx.select(tables.artifacts).where(asked))])
        tx.update(tables.artifacts, asked, label="", rationale="", request_key=None)
    for chunk in in_chunks(keys):
        tx.delete(tables.artifact_mentions, tables.artifact_mentions.c.message_key.in_(chunk))
    if sought := _sought(fragments, list(names)):
        _cut_everywhere(tx, sought)


def refresh_derived(workspace: Workspace) -> int:
    """Put back into recall what is left of the records that a withdrawal or erasure touched."""
    workspace = workspace.scoped(workspace.scope.whole_user())
    return _refresh_chains(workspace) + _refresh_chunks(workspace) + rewrite_stale(workspace)


def then_refresh(
    operation: Callable[Concatenate[Workspace, P], R],
) -> Callable[Concatenate[Workspace, P], R]:
    """Wrap an operation that may withdraw, retract or restore something."""

    @wraps(operation)
    def refreshing(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> R:
        result = operation(workspace, *args, **kwargs)
        refresh_derived(workspace)
        return result

    return refreshing


def _wipe_episodes_naming(tx: Transaction, artifact_ids: list[str]) -> None:
    """Every episode that touched a chain may quote its title."""
    ids = artifacts.version_ids(tx, artifacts.roots_of(tx, artifact_ids))
    invalidate(tx, {mention.message_key for mention in artifacts.mentions_of(tx, ids)})


@dataclass(frozen=True, slots=True)
class _Sought:
    phrases: list[str]
    pattern: re.Pattern[str]

    def rows(self, tx: Transaction, table: Table, *columns: str) -> Iterator[Row[Any]]:
        """The rows that may hold a phrase in these columns."""
        return every_row(tx, table, holding_a_phrase(table.c[columns], self.phrases))


def _sought(fragments: Iterable[str], names: list[str]) -> _Sought | None:
    """Matches the fragments in any letter case and however they are wrapped, and whole names."""
    bare = {fragment.strip().rstrip(".!?。") for fragment in fragments}
    telling = [f for f in bare if len(f.encode()) >= MIN_FRAGMENT_BYTES]
    ways = [r"\s+".join(map(re.escape, f.split())) for f in sorted(telling, key=len, reverse=True)]
    for name in sorted(names, key=len, reverse=True):
        ways.append(r"(?<![a-z0-9])" + r"\s+".join(map(re.escape, name.split())) + "(?![a-z0-9])")
    pattern = re.compile(re.sub("['’]", "['’]", "|".join(ways)), re.IGNORECASE)
    return _Sought([*telling, *names], pattern) if ways else None


def _cut_everywhere(tx: Transaction, sought: _Sought) -> None:
    for row in sought.rows(tx, tables.episodes, "title", "summary", "discussed", "decided", "open"):
        lines = (row.title, row.summary, *row.discussed, *row.decided, *row.open)
        if any(map(sought.pattern.search, lines)):
            episodes.blank(tx, [row.id], "stale")
    for row in _cut(tx, tables.artifacts, sought, "text", "heading", "label", "rationale"):
        _wipe_episodes_naming(tx, [row.id])
        artifacts.unindex(tx, [row.root_id])
    for row in _cut(tx, tables.document_chunks, sought, "text", "section"):
        entries.remove(tx, [row.id])
        tx.update(tables.document_chunks, tables.document_chunks.c.id == row.id, stale=True)
    _cut(tx, tables.documents, sought, "title")


def _cut(tx: Transaction, table: Table, sought: _Sought, *columns: str) -> list[Row[Any]]:
    """Replace what is sought in these columns, and return the rows that held it."""
    changed, pattern = [], sought.pattern
    for row in sought.rows(tx, table, *columns):
        texts = {name: getattr(row, name) for name in columns}
        if cut := {n: pattern.sub(GAP, text) for n, text in texts.items() if pattern.search(text)}:
            tx.update(table, table.c.id == row.id, **cut)
            changed.append(row)
    return changed


def every_row(tx: Transaction, table: Table, *conditions: Condition) -> Iterator[Row[Any]]:
    query, last = tx.select(table).where(*conditions).order_by(table.c.id).limit(_PAGE), ""
    while rows := tx.rows(query.where(table.c.id > last)):
        yield from rows
        last = rows[-1].id


def _refresh_chains(workspace: Workspace) -> int:
    is_stale = tables.artifacts.c.stale.is_(True)
    with workspace.read() as tx:
        roots = artifacts.roots(tx, is_stale)
        found = artifacts.chains(tx, roots)
    if not roots:
        return 0
    vectors = embed_chains(workspace, list(found.values()))
    with workspace.write() as tx:
        # A chain that changed while the encoder ran is left for the refresh after that change.
        now = artifacts.chains(tx, roots)
        same = [root for root in roots if now.get(root) == found.get(root)]
        index_chains(tx, [now[root] for root in same if root in now], vectors)
        for chunk in in_chunks(same):
            tx.update(tables.artifacts, tables.artifacts.c.root_id.in_(chunk), stale=False)
    return len(same)


def _refresh_chunks(workspace: Workspace) -> int:
    table = tables.document_chunks
    with workspace.read() as tx:
        stale = documents.chunks(tx, table.c.stale.is_(True))
    if not stale:
        return 0
    vectors = embed_chunks(workspace, stale)
    with workspace.write() as tx:
        same = set(stale).intersection(documents.chunks(tx, table.c.stale.is_(True)))
        for chunk in same:
            passage = passage_of(documents.get(tx, chunk.document_id), chunk)
            entries.index_passages(tx, [passage], vectors)
            tx.update(table, table.c.id == chunk.id, stale=False)
    return len(same)
