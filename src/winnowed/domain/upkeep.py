"""What the nightly work and `doctor` report."""

from dataclasses import dataclass
from typing import Literal

from winnowed.domain.drift import DriftFinding
from winnowed.domain.notes import NotesReport

StepKind = Literal["merged", "superseded", "queued", "expired", "archived", "promoted"]


@dataclass(frozen=True, slots=True)
class Step:
    kind: StepKind
    memory_id: str
    text: str
    reason: str
    other_id: str | None = None
    """The memory that absorbed, replaced or disagrees with it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Consolidation:
    dry_run: bool
    changed: bool
    """Whether anything changed or, in a dry run, would have."""
    change_id: str | None = None
    """Pass it to `undo`."""
    examined: int = 0
    """Memories that had not been compared with their neighbours before."""
    merged: int = 0
    superseded: int = 0
    queued: int = 0
    expired: int = 0
    archived: int = 0
    promoted: int = 0
    pages: int = 0
    """Pages that are new."""
    erased_withdrawals: int = 0
    erased_messages: int = 0
    """Erasures are final. They are not part of the change."""
    steps: tuple[Step, ...] = ()
    """The first thousand of each kind."""


RereadKind = Literal[
    "added", "reworded", "restored", "superseded", "retracted", "withdrawn", "expired", "archived"
]


@dataclass(frozen=True, slots=True)
class Reread:
    kind: RereadKind
    memory_id: str
    """Or the key of a turn that was off the record and gave no memory."""
    text: str
    detail: str | None = None
    """Its old words, the memory that replaced it, or why it is not worth keeping."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rereading:
    dry_run: bool
    messages: int
    """Those that this call went through."""
    left: int
    next: str | None
    """Where to go on, or None once all are read."""
    counts: dict[str, int]
    """Of steps, by kind."""
    steps: tuple[Reread, ...]
    """The first thousand. In a dry run, the ids of new memories are not kept."""


@dataclass(frozen=True, slots=True, kw_only=True)
class UserUpkeep:
    tenant: str
    user_id: str
    episodes: int = 0
    consolidation: Consolidation | None = None
    drift: tuple[DriftFinding, ...] = ()
    """Those of the latest window."""
    notes: NotesReport | None = None
    errors: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Maintenance:
    ok: bool
    jobs: int
    users: tuple[UserUpkeep, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Fault:
    message: str
    count: int = 1
    tenant: str | None = None
    user_id: str | None = None
    repaired: bool = False
    remedy: str | None = None
    """What to do, if it was not repaired."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkup:
    ok: bool
    """No fault is left."""
    users: int
    faults: tuple[Fault, ...]
    rebuilt: int
    """Users whose search entries were made again."""
    failed_jobs: int
