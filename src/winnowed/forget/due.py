"""Erase what has had its time: withdrawals, old messages and frameworks' expired items."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from winnowed.domain.reviews import WITHDRAWAL_GRACE
from winnowed.domain.time import EPOCH, utc_now
from winnowed.forget import statements
from winnowed.forget.carrying import carry_out, clear_copies
from winnowed.forget.finishing import finish
from winnowed.forget.names import Naming
from winnowed.forget.plan import ErasurePlan
from winnowed.store import changes, consolidation, entries, memories, messages, metadata, payloads
from winnowed.store.transaction import Transaction, in_chunks
from winnowed.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Due:
    withdrawals: int
    messages: int


def erase_due(workspace: Workspace, now: datetime | None, *, dry_run: bool) -> Due:
    """`now` can put an erasure off, and never brings one forward."""
    now = min(now or utc_now(), utc_now())
    cutoff, naming = now - WITHDRAWAL_GRACE, Naming(workspace)

    def plan_withdrawals(tx: Transaction) -> ErasurePlan:
        plan = ErasurePlan(tx.scope)
        for memory in memories.withdrawn_before(tx, cutoff):
            plan.erase(memory, "named")
        hidden = messages.by_keys(tx, changes.hidden_messages(tx, cutoff))
        plan.cut_whole((each for each in hidden if each.visibility == "withdrawn"), "named")
        if plan.records:
            statements.plan_statements(tx, plan, naming)
        return plan

    with workspace.read() as tx:
        plan, old = plan_withdrawals(tx), _old_messages(workspace, tx, now)
    if dry_run:
        return Due(len(plan.memories), len(old))

    def erase(tx: Transaction) -> tuple[ErasurePlan, dict[str, str], int]:
        due = plan_withdrawals(tx) if plan.records else plan
        return due, carry_out(tx, due) if due.records else {}, payloads.erase_expired(tx, now)

    plan, unembedded, expired = workspace.commit(erase, plan_withdrawals)
    # The memories, episodes and artifacts that were drawn from old messages stay.
    for keys in in_chunks(old):
        with workspace.write() as tx:
            messages.set_visibility(tx, keys, "erased")
            entries.remove(tx, keys)
            consolidation.blank_rejections(tx, keys)
            metadata.sweep(tx)
            clear_copies(tx)
    if plan.records or old or expired:
        finish(workspace, unembedded)
    return Due(len(plan.memories), len(old))


def _old_messages(workspace: Workspace, tx: Transaction, now: datetime) -> list[str]:
    days = workspace.settings.message_days
    if days is None or days > (now - EPOCH).days:
        return []
    return consolidation.messages_before(tx, now - timedelta(days=days))
