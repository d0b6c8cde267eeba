"""All erasure. A plan is made from lineage, can be shown, and is carried out in one place."""

from collections.abc import Sequence
from dataclasses import replace

from winnowed.domain.erasure import Erasure
from winnowed.errors import ConflictError, InputError
from winnowed.forget.carrying import carry_out, erase_user
from winnowed.forget.finishing import finish
from winnowed.forget.names import Naming
from winnowed.forget.plan import ErasurePlan
from winnowed.forget.targets import Target
from winnowed.store import memories, messages, notes
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace


def forget(
    workspace: Workspace,
    id: str | None = None,
    *,
    session_id: str | None = None,
    entity: str | None = None,
    everything: bool = False,
    dry_run: bool = False,
    include: Sequence[str] = (),
    confirm: str | None = None,
) -> Erasure:
    """Erase at once and for good, with the source text and all that was derived from it.

    Give one of: the `id` of a memory, message, episode, artifact or document; a `session_id`; an
    `entity`'s name or id; or `everything=True` for the whole user.

    `dry_run` returns the plan and changes nothing. `include` takes ids from its `unsure` list, to
    erase the words there too. `confirm` takes its `digest`, and refuses if the plan has changed.
    """
    given = [value for value in (id, session_id, entity) if value is not None]
    if len(given) + everything != 1 or not all(value.strip() for value in given):
        raise InputError("Say what to forget: one of an id, a session, an entity, or everything.")
    if everything:
        return _forget_user(workspace, dry_run)
    target = Target(id, session_id, entity and entity.strip(), set(include), Naming(workspace))
    # Planning reads much and may run models, so it is first done without the lock.
    with workspace.read() as tx:
        planned, revision = target.plan(tx), notes.revision(tx)
    if dry_run:
        return planned.report(dry_run=True)

    def agreed_plan(tx: Transaction) -> ErasurePlan:
        plan = planned if tx.revision == revision + 1 else target.plan(tx)
        if confirm is not None and not _is_agreed(tx, target, plan.report(dry_run=False), confirm):
            raise ConflictError(
                "What would be erased has changed since that plan was made, so nothing was. "
                "Look at the plan again."
            )
        return plan

    def erase(tx: Transaction) -> tuple[Erasure, dict[str, str]]:
        plan = agreed_plan(tx)
        return plan.report(dry_run=False), carry_out(tx, plan)

    done, unembedded = workspace.commit(erase, agreed_plan)
    finish(workspace, unembedded)
    return done


def _is_agreed(tx: Transaction, target: Target, done: Erasure, confirm: str) -> bool:
    """The plan that was shown may be the one from which the caller then chose what to include."""
    if confirm == done.digest or not target.include:
        return confirm == done.digest
    return confirm == replace(target, include=()).plan(tx).report(dry_run=True).digest


def _forget_user(workspace: Workspace, dry_run: bool) -> Erasure:
    if workspace.scope != workspace.scope.whole_user():
        raise InputError("`everything` erases the whole user. Call it with no agent or project.")
    with workspace.read() if dry_run else workspace.write() as tx:
        held = messages.count_unerased(tx)
        erased = Erasure(memories=memories.count_all(tx), messages=held, dry_run=dry_run)
        if dry_run:
            return erased
        erase_user(tx)
    finish(workspace, {}, everything=True)
    return erased
