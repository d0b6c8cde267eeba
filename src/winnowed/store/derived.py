"""Keep episodes and artifacts in step with the messages that they were built on."""

from collections.abc import Iterable
from dataclasses import replace

from winnowed.store import artifacts, episodes
from winnowed.store.schema.core import messages
from winnowed.store.transaction import Transaction, in_chunks


def invalidate(tx: Transaction, message_keys: Iterable[str]) -> None:
    """Take out of recall all that was built on messages whose standing has changed.

    `upkeep.refreshing.refresh_derived` puts back what remains, once the transaction is over.
    """
    keys, tx = list(message_keys), whole_user(tx)
    query = tx.select(messages, messages.c.session_id).distinct()
    session_ids = {
        row.session_id
        for chunk in in_chunks(keys)
        for row in tx.rows(query.where(messages.c.key.in_(chunk)))
    }
    found = episodes.ids_in_sessions(tx, session_ids)
    episodes.blank(tx, [each for ids in found.values() for each in ids], "stale")
    mentioned = {mention.artifact_id for mention in artifacts.mentions_in(tx, keys)}
    if mentioned:
        artifacts.unindex(tx, artifacts.roots_of(tx, mentioned))


def whole_user(tx: Transaction) -> Transaction:
    """The same transaction, seeing the records of every agent and project."""
    return replace(tx, scope=tx.scope.whole_user())
