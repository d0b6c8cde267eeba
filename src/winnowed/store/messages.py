"""Sessions and their messages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Row, ScalarSelect, Text, bindparam, cast, select

from winnowed.domain import ids
from winnowed.domain.messages import Message, Session, Visibility
from winnowed.domain.time import EPOCH, in_offset, offset_seconds
from winnowed.store import metadata
from winnowed.store.schema.core import forgotten, messages, sessions
from winnowed.store.transaction import Transaction, in_chunks, in_scope

_SESSION = select(sessions).where(*in_scope(sessions), sessions.c.id == bindparam("session"))
_GROW_SESSION = sessions.update().where(*in_scope(sessions), sessions.c.id == bindparam("session"))
_IN_SESSION = (*in_scope(messages), messages.c.session_id == bindparam("session"))
_BETWEEN = (
    select(messages)
    .where(*_IN_SESSION, messages.c.position.between(bindparam("first"), bindparam("last")))
    .order_by(messages.c.position)
)
_LATEST = (
    select(messages)
    .where(*_IN_SESSION)
    .order_by(messages.c.position.desc())
    .limit(bindparam("count"))
)
_WITH_DIGESTS = select(
    *messages.c["position", "id", "digest", "at", "utc_offset", "visibility"]
).where(*_IN_SESSION, messages.c.digest.in_(bindparam("digests", expanding=True)))
_FORGOTTEN = select(forgotten.c.digest, forgotten.c.at).where(
    *in_scope(forgotten), forgotten.c.digest.in_(bindparam("digests", expanding=True))
)
_ERASED: dict[str, Any] = {"text": "", "name": None, "metadata": {}, "visibility": "erased"}


class Digested(NamedTuple):
    position: int
    id: str
    digest: str
    at: datetime
    visibility: Visibility


def find_session(tx: Transaction, session_id: str) -> Session | None:
    rows = tx.rows(_SESSION, session=session_id)
    return session_from(rows[0]) if rows else None


def append(
    tx: Transaction, session: Session | None, new: Sequence[Message], digests: Sequence[str]
) -> None:
    """Add messages to the end of their session, or start the session with them."""
    times = [message.at for message in new]
    if session:
        times += [session.started_at, session.ended_at]
    last = new[-1]
    extent = {"started_at": min(times), "ended_at": max(times), "message_count": last.position + 1}
    if session:
        tx.connection.execute(_GROW_SESSION, tx.parameters(session=session.id, **extent))
    else:
        ties = {"agent_id": last.agent_id, "project": last.project}
        tx.insert(sessions, [{"id": last.session_id, **ties, **extent}])
    tx.insert(messages, (_row(tx, *each) for each in zip(new, digests, strict=True)))


def between(tx: Transaction, session_id: str, start: int = 0, stop: int = 2**31) -> list[Message]:
    """A session's messages by position, whatever their ties and visibility."""
    rows = tx.rows(_BETWEEN, session=session_id, first=start, last=stop - 1)
    return [message_from(tx, row) for row in rows]


def latest(tx: Transaction, session_id: str, count: int) -> list[Message]:
    """A session's last messages, newest first."""
    return [message_from(tx, row) for row in tx.rows(_LATEST, session=session_id, count=count)]


def latest_of_tools(tx: Transaction, count: int) -> list[Message]:
    """The newest visible turns of tools, in any session, apart from whole files."""
    query = tx.select(messages).where(*tx.visible(messages), messages.c.role == "tool")
    query = query.where(messages.c.visibility == "visible", ~messages.c.text.startswith("Wrote "))
    query = query.order_by(messages.c.key.desc()).limit(count)
    return [message_from(tx, row) for row in tx.rows(query)]


def by_keys(tx: Transaction, keys: Iterable[str]) -> list[Message]:
    return [
        message_from(tx, row)
        for chunk in in_chunks(keys)
        for row in tx.rows(tx.select(messages).where(messages.c.key.in_(chunk)))
    ]


def with_digests(tx: Transaction, session_id: str, digests: Iterable[str]) -> list[Digested]:
    return [
        Digested(
            row.position, row.id, row.digest, in_offset(row.at, row.utc_offset), row.visibility
        )
        for chunk in in_chunks(digests)
        for row in tx.rows(_WITH_DIGESTS, session=session_id, digests=chunk)
    ]


def all_keys(tx: Transaction) -> list[str]:
    """Whatever their ties and visibility."""
    return [row.key for row in tx.rows(tx.select(messages, messages.c.key))]


def count_by_visibility(tx: Transaction) -> dict[str, int]:
    return tx.tally(messages, "visibility")


def count_unerased(tx: Transaction) -> int:
    """Whatever their ties."""
    return tx.count(messages, messages.c.visibility != "erased")


def set_visibility(tx: Transaction, keys: Iterable[str], visibility: Visibility) -> None:
    """Hide, show or erase messages. Erasing keeps only their place and digest, and is final."""
    values = _ERASED if visibility == "erased" else {"visibility": visibility}
    changed = 0
    for chunk in in_chunks(keys):
        chosen = (messages.c.key.in_(chunk), messages.c.visibility != "erased")
        changed += tx.update(messages, *chosen, **values)
    if changed and visibility == "erased":
        metadata.sweep(tx)


def rewrite(tx: Transaction, message: Message) -> None:
    """Store what an erasure has left of a message's text and metadata."""
    kept = {"text": message.text, "metadata": metadata.pack(tx, message.metadata)}
    tx.update(messages, messages.c.key == message.key, **kept)


def remask(tx: Transaction, message: Message, digest: str) -> str:
    """Store a message with more masks in it. Returns the digest that it had."""
    chosen = messages.c.key == message.key
    before: str = tx.rows(tx.select(messages, messages.c.digest).where(chosen))[0].digest
    rewrite(tx, message)
    tx.update(messages, chosen, digest=digest)
    return before


def erased(message: Message) -> Message:
    return replace(message, **_ERASED)


def untimed_mark(session_id: str, message_digest: str, *id: str) -> tuple[str, datetime]:
    """How a forgotten message is known when it comes back with no time: by its session and id."""
    return ids.digest(session_id, message_digest, *id), EPOCH


def neighbour_marks(before: str | None, own: str, after: str | None) -> set[tuple[str, datetime]]:
    """How it is known in a transcript that has no session either: by the turns beside it."""
    pairs = ((before, own), (own, after))
    return {(ids.digest(None, *pair), EPOCH) for pair in pairs if all(pair)}


def _digest_at(distance: int) -> ScalarSelect[str]:
    other = messages.alias()
    same = (other.c[name] == messages.c[name] for name in ("tenant", "user_id", "session_id"))
    beside = other.c.position == messages.c.position + distance
    return select(other.c.digest).where(*same, beside).scalar_subquery()


def forgotten_among(tx: Transaction, digests: Iterable[str]) -> set[tuple[str, datetime]]:
    chunks = in_chunks(set(digests))
    return {(row.digest, row.at) for chunk in chunks for row in tx.rows(_FORGOTTEN, digests=chunk)}


def is_forgotten(tx: Transaction, key: str) -> bool:
    """Whether `forget` took some or all of a message."""
    return bool(forgotten_keys(tx, [key]))


def forgotten_keys(tx: Transaction, keys: Iterable[str]) -> set[str]:
    query = tx.select(messages, messages.c["key", "digest", "at"])
    rows = [row for ids in in_chunks(keys) for row in tx.rows(query.where(messages.c.key.in_(ids)))]
    marks = forgotten_among(tx, (row.digest for row in rows))
    return {row.key for row in rows if (row.digest, row.at) in marks}


def mark_forgotten(tx: Transaction, keys: Iterable[str]) -> None:
    query = tx.select(messages, messages.c["session_id", "id", "digest", "at"])
    query = query.add_columns(_digest_at(-1).label("before"), _digest_at(1).label("after"))
    said = {
        mark
        for chunk in in_chunks(keys)
        for row in tx.rows(query.where(messages.c.key.in_(chunk)))
        for mark in (
            (row.digest, row.at),
            untimed_mark(row.session_id, row.digest),
            untimed_mark(row.session_id, row.digest, row.id),
            *neighbour_marks(row.before, row.digest, row.after),
        )
    }
    new = said - forgotten_among(tx, (digest for digest, _ in said))
    tx.insert(forgotten, ({"digest": digest, "at": at} for digest, at in new))


def titled(tx: Transaction, found: Sequence[Session]) -> list[Session]:
    """Titles are kept in messages' metadata, where masking and forgetting reach them."""
    other = messages.alias()
    same = (other.c[name] == sessions.c[name] for name in ("tenant", "user_id"))
    labelled = cast(other.c.metadata, Text)
    latest = (
        select(other.c.metadata)
        .where(*same, other.c.session_id == sessions.c.id, other.c.visibility == "visible")
        .where(*tx.visible(other), labelled.contains('"title"') | labelled.startswith("["))
        .order_by(other.c.position.desc())
        .limit(1)
    )
    query = tx.select(sessions, sessions.c.id, latest.scalar_subquery())
    titles = {
        id: metadata.unpack(tx, packed or {}).get("title")
        for chunk in in_chunks(session.id for session in found)
        for id, packed in tx.rows(query.where(sessions.c.id.in_(chunk)))
    }
    return [
        replace(session, title=title)
        if (title := titles.get(session.id)) and isinstance(title, str)
        else session
        for session in found
    ]


def session_from(row: Row[Any]) -> Session:
    return Session(
        row.id, row.started_at, row.ended_at, row.message_count, row.agent_id, row.project
    )


def message_from(tx: Transaction, row: Row[Any]) -> Message:
    return Message(
        key=row.key,
        id=row.id,
        session_id=row.session_id,
        position=row.position,
        role=row.role,
        text=row.text,
        at=in_offset(row.at, row.utc_offset),
        name=row.name,
        owner=row.owner,
        agent_id=row.agent_id,
        project=row.project,
        metadata=metadata.unpack(tx, row.metadata),
        visibility=row.visibility,
    )


def _row(tx: Transaction, message: Message, digest: str) -> dict[str, Any]:
    fields = {name: getattr(message, name) for name in Message.__slots__}
    fields["metadata"] = metadata.pack(tx, message.metadata)
    return {**fields, "digest": digest, "utc_offset": offset_seconds(message.at)}
