"""Artifact versions, the messages that mention them, and the keys that find them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import Row, bindparam, func, select

from winnowed.domain.artifacts import ArtifactKind, Mention, Version
from winnowed.domain.time import in_offset, offset_seconds
from winnowed.store import entries
from winnowed.store.schema.core import messages
from winnowed.store.schema.episodes import artifact_keys, artifact_mentions, artifacts
from winnowed.store.transaction import Condition, Transaction, equal_to, in_chunks, in_scope

_LATEST_MENTIONS = (
    select(artifacts.c.root_id, artifact_mentions.c.position)
    .where(*in_scope(artifact_mentions), *in_scope(artifacts))
    .where(artifacts.c.id == artifact_mentions.c.artifact_id)
    .where(artifact_mentions.c.session_id == bindparam("session"))
    .where(artifact_mentions.c.action != "shapes")
    .order_by(artifact_mentions.c.position.desc())
    .limit(200)
)


def insert(tx: Transaction, versions: Iterable[Version]) -> None:
    rows = ({**asdict(v), "utc_offset": offset_seconds(v.at), "stale": False} for v in versions)
    tx.insert(artifacts, rows)


def add_mentions(tx: Transaction, mentions: Iterable[Mention]) -> None:
    tx.insert(artifact_mentions, map(asdict, mentions))


def set_keys(tx: Transaction, root_id: str, keys: Iterable[int]) -> None:
    tx.delete(artifact_keys, artifact_keys.c.root_id == root_id)
    tx.insert(artifact_keys, ({"key": key, "root_id": root_id} for key in keys))


def chains(tx: Transaction, root_ids: Iterable[str]) -> dict[str, list[Version]]:
    """The visible versions of each chain, oldest first, less what withdrawn messages gave them."""
    query = tx.select(artifacts).where(*tx.visible(artifacts))
    query = query.order_by(artifacts.c.at, artifacts.c.id)
    stored = [
        version_from(row)
        for chunk in in_chunks(root_ids)
        for row in tx.rows(query.where(artifacts.c.root_id.in_(chunk)))
    ]
    hidden = _withdrawn(tx, {key for v in stored for key in (v.message_key, v.request_key) if key})
    found: dict[str, list[Version]] = {}
    for version in stored:
        if version.request_key in hidden:
            version = replace(version, label="", rationale="")
        if version.message_key not in hidden:
            found.setdefault(version.root_id, []).append(version)
    return found


def _roots(
    tx: Transaction, *conditions: Condition, limit: int | None = None, offset: int = 0
) -> list[str]:
    """The chains with a visible version that meets the conditions, the last changed first."""
    root = artifacts.c.root_id
    query = tx.select(artifacts, root).where(*tx.visible(artifacts), *conditions).group_by(root)
    query = query.order_by(func.max(artifacts.c.at).desc(), root.desc())
    return [row.root_id for row in tx.rows(query.limit(limit).offset(offset))]


def latest_roots(
    tx: Transaction, kind: ArtifactKind | None, session_id: str | None, limit: int, offset: int
) -> list[str]:
    chosen = equal_to(artifacts, kind=kind, session_id=session_id)
    return _roots(tx, *chosen, limit=limit, offset=offset)


def stale_roots(tx: Transaction) -> list[str]:
    return _roots(tx, artifacts.c.stale.is_(True))


def roots_of(tx: Transaction, ids: Iterable[str]) -> list[str]:
    found = (root for chunk in in_chunks(ids) for root in _roots(tx, artifacts.c.id.in_(chunk)))
    return list(dict.fromkeys(found))


def roots_of_file(tx: Transaction, path: str, project: str | None) -> list[str]:
    return _roots(tx, artifacts.c.heading == path, artifacts.c.project == project, limit=1)


def roots_in_session(tx: Transaction, session_id: str) -> dict[str, int]:
    """The chains that a session has lately touched, each with the position where it last did."""
    rows = tx.rows(_LATEST_MENTIONS, session=session_id)
    return {row.root_id: row.position for row in reversed(rows)}


def roots_with_keys(tx: Transaction, keys: Collection[int], limit: int) -> list[str]:
    """The chains that share the most keys."""
    root = artifact_keys.c.root_id
    query = tx.select(artifact_keys, root).where(artifact_keys.c.key.in_(keys)).group_by(root)
    query = query.order_by(func.count().desc(), root.desc()).limit(limit)
    return [row.root_id for row in tx.rows(query)]


def mentions_of(tx: Transaction, artifact_ids: Iterable[str]) -> list[Mention]:
    return _mentions(tx, "artifact_id", artifact_ids)


def mentions_in(tx: Transaction, message_keys: Iterable[str]) -> list[Mention]:
    return _mentions(tx, "message_key", message_keys)


def version_ids(tx: Transaction, root_ids: Iterable[str]) -> list[str]:
    """Every version of the chains, whatever its ties and visibility."""
    query = tx.select(artifacts, artifacts.c.id)
    return [
        row.id
        for chunk in in_chunks(root_ids)
        for row in tx.rows(query.where(artifacts.c.root_id.in_(chunk)))
    ]


def unindex(tx: Transaction, root_ids: Sequence[str]) -> None:
    """Take chains out of recall until they are embedded again."""
    entries.remove(tx, version_ids(tx, root_ids))
    for chunk in in_chunks(root_ids):
        tx.update(artifacts, artifacts.c.root_id.in_(chunk), stale=True)
        tx.delete(artifact_keys, artifact_keys.c.root_id.in_(chunk))


def mark_indexed(tx: Transaction, root_ids: Iterable[str]) -> None:
    for chunk in in_chunks(root_ids):
        tx.update(artifacts, artifacts.c.root_id.in_(chunk), stale=False)


def rewrite(tx: Transaction, version: Version) -> None:
    """Store what an erasure has left of it."""
    tx.update(artifacts, artifacts.c.id == version.id, **asdict(version))


def erase(tx: Transaction, ids: Iterable[str]) -> None:
    """Delete versions, whose chains the caller has unindexed."""
    for chunk in in_chunks(ids):
        tx.delete(artifact_mentions, artifact_mentions.c.artifact_id.in_(chunk))
        tx.delete(artifacts, artifacts.c.id.in_(chunk))


def _mentions(tx: Transaction, column: str, values: Iterable[str]) -> list[Mention]:
    query = tx.select(artifact_mentions, *(artifact_mentions.c[n] for n in Mention.__slots__))
    found = [
        Mention(**row._asdict())
        for chunk in in_chunks(values)
        for row in tx.rows(query.where(artifact_mentions.c[column].in_(chunk)))
    ]
    return sorted(found, key=lambda each: (each.message_key, each.artifact_id, each.action))


def _withdrawn(tx: Transaction, keys: Iterable[str]) -> set[str]:
    query = tx.select(messages, messages.c.key).where(messages.c.visibility == "withdrawn")
    return {
        row.key
        for chunk in in_chunks(keys)
        for row in tx.rows(query.where(messages.c.key.in_(chunk)))
    }


def version_from(row: Row[Any]) -> Version:
    fields = {name: getattr(row, name) for name in Version.__slots__}
    return replace(Version(**fields), at=in_offset(row.at, row.utc_offset))
