"""A key-value store for agent frameworks. Values come back exactly; what is indexed is masked."""

import textwrap
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Annotated

import numpy as np
from pydantic import Field

from winnowed.domain import payloads as limits
from winnowed.domain.ids import new_id
from winnowed.domain.limits import MAX_BATCH_CHARS, MAX_BATCH_MESSAGES
from winnowed.domain.paging import Count
from winnowed.domain.payloads import ABSENT, PASSAGE_CHARS, Payload, PayloadWrite
from winnowed.domain.scope import check_name
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError, InputError, LimitError
from winnowed.indexing.searchable import index_passages
from winnowed.nlp.runtime.encoder import Vector
from winnowed.store import payloads as stored
from winnowed.store import snapshots
from winnowed.store.payloads import StoredPayload
from winnowed.store.transaction import Transaction
from winnowed.text.redaction import KnownValues, Policy, redact
from winnowed.workspace import Workspace
from winnowed.write.intake import conversation_policy

MAX_TTL = timedelta(days=100 * 365)
_ENCODED_AT_ONCE = 64


def put_payloads(
    workspace: Workspace,
    collection: str,
    writes: Annotated[Sequence[PayloadWrite], Field(max_length=MAX_BATCH_MESSAGES)],
) -> None:
    """Store, replace or delete payloads, all or none. Each agent and project has its own keys."""
    _check(writes)
    shelf, policy = (
        stored.shelf_of(workspace.scope, collection),
        conversation_policy(workspace.settings),
    )
    latest = {stored.id_of(shelf, write.namespace, write.key): write for write in writes}
    texts = {id: _masked_passages(write, policy) for id, write in latest.items()}
    vectors = _encode(workspace, texts)
    with workspace.write() as tx:
        now = utc_now()
        stored.erase_expired(tx, now)
        held = stored.by_ids(tx, latest)
        for id, write in latest.items():
            if write.if_version not in (None, held[id].version if id in held else ABSENT):
                raise ConflictError(f"{write.namespace}{write.key} has changed. Read it again.")
        spaces = {write.namespace for write in writes}
        ends = {space: stored.next_position(tx, shelf, space) for space in spaces}
        new = [
            StoredPayload(
                id=id,
                agent_id=tx.scope.agent_id,
                project=tx.scope.project,
                shelf=shelf,
                namespace=write.namespace,
                key=write.key,
                # A replaced payload keeps its place and its time of creation.
                position=held[id].position if id in held else ends[write.namespace] + number,
                created_at=held[id].created_at if id in held else now,
                updated_at=now,
                version=new_id("ver"),
                session_id=write.session_id,
                ttl_seconds=write.ttl_seconds,
                expires_at=_expiry(write.ttl_seconds, now),
                citation=write.citation and redact(write.citation, policy).text,
                passages=texts[id],
                value=write.value,
                hidden=write.hidden,
            )
            for number, (id, write) in enumerate(latest.items())
            if write.value is not None
        ]
        stored.erase(tx, held)
        if any(latest[id].value is None for id in held):
            snapshots.spoil(tx)
        stored.insert(tx, new)
        index_passages(tx, [p for each in new for p in stored.passages_of(each)], vectors)


def list_payloads(
    workspace: Workspace,
    collection: str,
    namespace: str = "",
    *,
    key: str | None = None,
    query: str | None = None,
    reverse: bool = False,
    limit: Count | None = None,
    offset: Count = 0,
) -> list[Payload]:
    """The payloads whose namespace begins as given or, with a key, the one that it names.

    They come by namespace and then in the order first stored or, with a query, nearest first.
    """
    shelf = stored.shelf_of(workspace.scope, collection)
    chosen = stored.Range(shelf, namespace, utc_now(), key, reverse)
    vector = workspace.encoder.encode_query(query[:PASSAGE_CHARS]) if query else None
    with workspace.read() as tx:
        if vector is None:
            return [stored.as_payload(each) for each in stored.listed(tx, chosen, limit, offset)]
        scores = _scores(workspace, tx, stored.passage_counts(tx, chosen), vector)
        ranked = sorted(scores, key=lambda id: (scores[id] is None, -(scores[id] or 0)))
        wanted = ranked[offset:][:limit]
        rows = stored.by_ids(tx, wanted)
    return [stored.as_payload(rows[id], scores[id]) for id in wanted if id in rows]


def payload_namespaces(workspace: Workspace, collection: str) -> list[str]:
    """The namespaces of a collection that hold anything."""
    chosen = stored.Range(stored.shelf_of(workspace.scope, collection), "", utc_now())
    with workspace.read() as tx:
        return stored.namespaces(tx, chosen)


def renew_payloads(workspace: Workspace, collection: str, keys: Sequence[tuple[str, str]]) -> None:
    """Start the lifetimes of these payloads again. Each is named by namespace and key."""
    shelf, now = stored.shelf_of(workspace.scope, collection), utc_now()
    with workspace.write() as tx:
        stored.erase_expired(tx, now)
        for id, row in stored.by_ids(tx, [stored.id_of(shelf, *key) for key in keys]).items():
            stored.set_expiry(tx, id, _expiry(row.ttl_seconds, now))


def _check(writes: Sequence[PayloadWrite]) -> None:
    for write in writes:
        sizes = (
            ("value", len(write.value or ""), limits.MAX_PAYLOAD_CHARS),
            ("indexed text", sum(map(len, write.index)), limits.MAX_INDEXED_CHARS),
            ("namespace", len(write.namespace.encode()), limits.MAX_NAMESPACE_BYTES),
        )
        for part, size, most in sizes:
            if size > most:
                raise LimitError(
                    f"A payload's {part} may be {most:,} long, not {size:,}. Split or shorten it."
                )
        if write.ttl_seconds is not None and not 0 <= write.ttl_seconds <= MAX_TTL.total_seconds():
            raise InputError("A lifetime must be from zero to 100 years. For no end, give none.")
        if write.session_id is not None:
            check_name("session_id", write.session_id)
    if sum(len(write.value or "") for write in writes) > MAX_BATCH_CHARS:
        raise LimitError(f"One call takes {MAX_BATCH_CHARS:,} characters. Send it in parts.")


def _masked_passages(write: PayloadWrite, policy: Policy) -> list[str]:
    if write.value is None or not write.index:
        return []
    # A field may be a secret only by its name, which the whole value shows and its text does not.
    known = KnownValues(redact(write.value, policy).secrets)
    return [
        passage
        for text in write.index
        for passage in textwrap.wrap(
            redact(text, policy, known=known).text, PASSAGE_CHARS, replace_whitespace=False
        )
    ]


def _encode(workspace: Workspace, texts: dict[str, list[str]]) -> dict[str, Vector]:
    ids = [entry for id, each in texts.items() for entry in stored.entry_ids(id, len(each))]
    flat = [text for each in texts.values() for text in each]
    vectors = [
        encoding.pool()
        for start in range(0, len(flat), _ENCODED_AT_ONCE)
        for encoding in workspace.encoder.encode(flat[start : start + _ENCODED_AT_ONCE])
    ]
    return dict(zip(ids, vectors, strict=True))


def _expiry(ttl_seconds: float | None, now: datetime) -> datetime | None:
    return None if ttl_seconds is None else now + timedelta(seconds=ttl_seconds)


def _scores(
    workspace: Workspace, tx: Transaction, sizes: Mapping[str, int], query: Vector
) -> dict[str, float | None]:
    """Each payload's best cosine, or None if it has no passage."""
    index = workspace.index(tx)
    scores: dict[str, float | None] = dict.fromkeys(sizes)
    with index.lock:
        workspace.check_encoder(index)
        found = [
            (id, index.row_of[entry])
            for id, count in sizes.items()
            for entry in stored.entry_ids(id, count)
            if entry in index.row_of
        ]
        if found and index.vectors is not None:
            cosines = index.vectors.cosines(np.array([row for _, row in found]), query)
            # In rising order, so that each payload is left with its best.
            scores.update((found[n][0], float(cosines[n])) for n in np.argsort(cosines))
    return scores
