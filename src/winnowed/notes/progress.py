"""What one sync has done so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from winnowed.domain.notes import NoteProblem, NotesReport
from winnowed.errors import ConflictError, InputError


@dataclass(slots=True)
class SyncProgress:
    erasing: bool = False
    """Something has been forgotten, which comes before leaving a person's edit alone."""
    erasures: str = ""
    """How many there had been when it began."""
    outdated: set[str] = field(default_factory=set)
    added: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    written: int = 0
    removed: int = 0

    @contextmanager
    def naming_problems(self, path: str) -> Iterator[None]:
        """One bad note is reported, and does not stop the others."""
        try:
            yield
        except (InputError, ConflictError) as error:
            self.problems.setdefault(path, str(error))

    def named_problems(self) -> tuple[NoteProblem, ...]:
        return tuple(NoteProblem(*problem) for problem in sorted(self.problems.items()))

    def report(self, folder: str, commit: str | None) -> NotesReport:
        return NotesReport(
            folder=folder,
            added=tuple(self.added),
            edited=tuple(self.edited),
            deleted=tuple(self.deleted),
            conflicts=tuple(self.conflicts),
            problems=self.named_problems(),
            written=self.written,
            removed=self.removed,
            commit=commit,
        )
