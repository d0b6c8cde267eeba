"""A caller's word on which memories a new one replaces."""

from collections.abc import Sequence

from winnowed.domain.memory import Memory
from winnowed.errors import ConflictError
from winnowed.write.reconcile import moves
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.policy import covers, entrenchment


def check_replaceable(old: Memory) -> None:
    if old.status not in ("active", "archived"):
        later = f" Name its later version, {old.superseded_by}." if old.superseded_by else ""
        raise ConflictError(f"Not stored: {old.id} is already {old.status}.{later}")


def replace_with(ledger: Ledger, new_id: str, old_ids: Sequence[str]) -> None:
    """One that is pinned, from a stronger source or seen more widely goes to review instead."""
    for old_id in dict.fromkeys(old_ids):
        old, new = ledger.get(old_id), ledger.get(new_id)
        if old_id == new_id or old.status not in ("active", "archived"):
            continue
        if entrenchment(new) >= entrenchment(old) and covers(new, old):
            moves.supersede(ledger, old_id, new_id, ledger.begin("supersede"))
        elif old_id not in (rival.id for rival in new.possibly_replaces):
            ledger.queue(old_id, new_id, "said to replace a memory that it may not", 1.0)
