"""Take an import back. Unlike forgetting, that does not keep the same words out afterwards."""

from collections.abc import Sequence

from winnowed.domain.erasure import Erasure
from winnowed.domain.messages import Message
from winnowed.errors import ConflictError
from winnowed.forget import survivors
from winnowed.forget.carrying import carry_out
from winnowed.forget.finishing import finish
from winnowed.forget.plan import ErasurePlan
from winnowed.forget.targets import plan_said
from winnowed.store import erasure, imports, memories, messages
from winnowed.store.derived import invalidate
from winnowed.store.jobs import StoredJob
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace


def undo_import(
    workspace: Workspace, id: str, *, dry_run: bool = False, confirm: str | None = None
) -> Erasure:
    """Erase the messages that an import stored, and what came from them alone.

    What they had replaced holds again, and the file can be imported anew. `dry_run` and `confirm`
    are those of `forget`.
    """
    with workspace.read() if dry_run else workspace.write() as tx:
        plan, work = _plan_undoing(tx, id)
        done = plan.report(dry_run=dry_run)
        if dry_run:
            return done
        if confirm not in (None, done.digest):
            raise ConflictError(
                "What would be erased has changed since that plan was made, so nothing was. "
                "Look at the plan again."
            )
        # What the user had forgotten keeps its place, and so stays out under any date order.
        forgotten = messages.forgotten_keys(tx, plan.cuts)
        unembedded = carry_out(tx, plan)
        imports.drop_decisions(tx, (job.id for job in work))
        imports.vacate(tx, [said for key, said in plan.messages.items() if key not in forgotten])
        imports.remove(tx, id)
    finish(workspace, unembedded)
    return done


def _plan_undoing(tx: Transaction, id: str) -> tuple[ErasurePlan, Sequence[StoredJob]]:
    work = imports.jobs_of(tx, imports.get(tx, id).id)
    plan = ErasurePlan(tx.scope, keeps_out=False)
    said = [
        each for job in work for each in messages.between(tx, job.session_id, job.start, job.stop)
    ]
    plan_said(tx, plan, said, "named")
    for memory in memories.by_ids(tx, imports.memory_ids(tx, id)):
        is_said_elsewhere = any(source.message_key not in plan.cuts for source in memory.sources)
        if plan.sees(memory) and not is_said_elsewhere:
            plan.erase(memory, "named")
            plan.unsaid.add(memory.id)
    return plan, work


def erase_drawn(tx: Transaction, said: Sequence[Message]) -> dict[str, str]:
    """Erase what was drawn from messages that are to be read again. Returns what `finish` needs."""
    plan, keys = ErasurePlan(tx.scope, keeps_out=False), {message.key for message in said}
    survivors.plan_unsaying(tx, plan, keys)
    plan.artifacts |= {each.id: None for each in erasure.versions_by(tx, "message_key", keys)}
    plan.decisions.update(erasure.decisions_on(tx, keys))
    invalidate(tx, keys)
    unembedded = carry_out(tx, plan)
    erasure.unmention_artifacts(tx, keys)
    return unembedded
