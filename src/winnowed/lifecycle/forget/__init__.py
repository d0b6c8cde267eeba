"""Forgetting is real: afterwards the text is in no byte that Winnowed keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from winnowed.domain.messages import Message
from winnowed.domain.reviews import WITHDRAWAL_GRACE
from winnowed.errors import InputError, NotFoundError
from winnowed.lifecycle import derived
from winnowed.lifecycle.artifacts.reading import chain_of
from winnowed.lifecycle.forget import plans
from winnowed.lifecycle.forget.erasure import carry_out, erase_user
from winnowed.lifecycle.forget.payloads import erase_mentions, restore_meanings
from winnowed.store import changes, entries, memories, messages, payloads
from winnowed.store.schema import core
from winnowed.store.schema.memories import memories as memory_table
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace
from winnowed.write.abridging import texts_to_embed


@dataclass(frozen=True, slots=True)
class Erased:
    memories: int
    messages: int
    """Messages that lost some or all of their text."""


def forget(
    workspace: Workspace,
    id: str | None = None,
    *,
    session_id: str | None = None,
    entity: str | None = None,
    everything: bool = False,
) -> Erased:
    """Erase at once and for good, with the source text and all that was derived from it.

    Give one of: the `id` of a memory (all its versions go), message, episode, artifact or
    document; a `session_id`; an `entity`'s name or id; or `everything=True` for the whole user.
    """
    given = [value for value in (id, session_id, entity) if value is not None]
    if len(given) + everything != 1 or not all(value.strip() for value in given):
        raise InputError("Say what to forget: one of an id, a session, an entity, or everything.")
    if everything:
        return _forget_user(workspace)
    with workspace.write() as tx:
        plan = _plan(tx, id, session_id, entity)
        files = erase_mentions(tx, plan)
        shortened = carry_out(tx, plan)
    _finish(workspace, shortened)
    restore_meanings(workspace, files)
    return Erased(len(plan.memories), len(plan.cuts))


def erase_overdue(workspace: Workspace, now: datetime) -> Erased:
    """Erase what was withdrawn too long ago to be undone."""
    cutoff = now - WITHDRAWAL_GRACE
    overdue = (memory_table.c.status == "withdrawn", memory_table.c.changed_at < cutoff)
    with workspace.write() as tx:
        plan = plans.for_memories(tx, memories.find(tx, *overdue))
        plan.cut_whole(messages.by_keys(tx, changes.hidden_messages(tx, cutoff)))
        if not plan.memories and not plan.cuts:
            tx.connection.rollback()
            return Erased(0, 0)
        files = erase_mentions(tx, plan)
        shortened = carry_out(tx, plan)
    _finish(workspace, shortened)
    restore_meanings(workspace, files)
    return Erased(len(plan.memories), len(plan.cuts))


def _plan(
    tx: Transaction, id: str | None, session_id: str | None, entity: str | None
) -> plans.Plan:
    if session_id is not None:
        had_items = payloads.erase_session(tx, session_id)
        plan = plans.for_session(tx, session_id)
        if not plan.cuts and not had_items and messages.find_session(tx, session_id) is None:
            raise NotFoundError(f"There is no session {session_id!r} here.")
        return plan
    if id is None:
        return plans.for_entity(tx, entity or "")
    if id.startswith("msg_"):
        return plans.for_message(tx, id)
    if id.startswith("mem_"):
        return plans.for_memory(tx, id)
    if id.startswith("art_"):
        held_in = [version.message_key for version in chain_of(tx, id)]
        derived.erase_record(tx, id)
        return plans.for_messages(tx, messages.by_keys(tx, held_in))
    erase = derived.erase_record if derived.owns_id(id) else payloads.erase_hit
    if not erase(tx, id):
        raise NotFoundError(f"Nothing has the id {id!r} here.")
    return plans.Plan()


def _forget_user(workspace: Workspace) -> Erased:
    if workspace.scope != workspace.scope.whole_user():
        raise InputError("`everything` erases the whole user. Call it with no agent or project.")
    with workspace.write() as tx:
        held = tx.count(core.messages, core.messages.c.visibility != "erased")
        erased = Erased(tx.count(memory_table), held)
        erase_user(tx)
    _finish(workspace, [], everything=True)
    return erased


def _finish(
    workspace: Workspace, shortened: Sequence[Message], *, everything: bool = False
) -> None:
    """Clear the copies outside the tables first; then restore search for the text that is left."""
    from winnowed.exchange.notes import erase_notes

    try:
        erase_notes(workspace, everything=everything)
    finally:
        workspace.database.purge()
    derived.refresh_derived(workspace)
    if texts := texts_to_embed(shortened):
        encodings = dict(zip(texts, workspace.encoder.encode(list(texts.values())), strict=True))
        with workspace.write() as tx:
            now = texts_to_embed(messages.by_keys(tx, texts))
            entries.set_meanings(tx, dict(now.items() & texts.items()), encodings)
