"""What importing and exporting need of a brain, whether it is local or remote."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol, Self

from winnowed.config import Settings
from winnowed.domain.memory import Memory
from winnowed.domain.reports import Job
from winnowed.domain.scope import Scope

if TYPE_CHECKING:
    from winnowed.exchange.export.operations import ExportPage, Overlap


class Destination(Protocol):
    @property
    def scope(self) -> Scope: ...
    @property
    def settings(self) -> Settings: ...
    def scoped(self, *, agent_id: str | None = ..., project: str | None = ...) -> Self: ...

    # Each of these is an operation.
    @property
    def extract(self) -> Callable[..., Job]: ...
    @property
    def remember(self) -> Callable[..., Memory]: ...
    @property
    def memories(self) -> Callable[..., Iterable[Memory]]: ...
    @property
    def export_page(self) -> Callable[..., "ExportPage"]: ...
    @property
    def export_snapshot(self) -> Callable[..., int]: ...
    @property
    def match_records(self) -> Callable[..., "Overlap"]: ...
    @property
    def restore_records(self) -> Callable[..., int]: ...
    @property
    def finish_restore(self) -> Callable[..., None]: ...
