"""What all commands share: opening the brain, and printing."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from winnowed.errors import ConfigError, WinnowedError
from winnowed.text.inert import escaped_json, without_controls

if TYPE_CHECKING:
    from rich.progress import Progress

    from winnowed.api.embedded import Engine
    from winnowed.brain import Brain
    from winnowed.domain.rivalry import Rivalled

T = TypeVar("T")
_UPGRADE_SECONDS = 2
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@dataclass(frozen=True, slots=True)
class StoreChoice:
    store: str | None
    tenant: str
    user: str
    agent: str | None
    project: str | None
    space: str | None

    def within(self, brain: "Brain") -> "Brain":
        """The user's brain, or else the shared space that was asked for."""
        return brain if self.space is None else brain.space(self.space)


@contextmanager
def open_brain(context: typer.Context, **settings: Any) -> Iterator["Brain"]:
    from winnowed.brain import Brain
    from winnowed.config import users_zone

    target: StoreChoice = context.obj
    scope = {"tenant": target.tenant, "agent_id": target.agent, "project": target.project}
    # A short command should not linger over jobs that others queued.
    options: dict[str, Any] = {"background": False, "timezone": users_zone(), **scope, **settings}
    with Brain(target.store, user_id=target.user, **options) as brain:
        yield target.within(brain)
        if not options["background"]:
            _upgrade_a_little(brain)


def _upgrade_a_little(brain: "Brain") -> None:
    """Whoever uses only the command has no background thread to bring their store up to date."""
    from winnowed.api.embedded import Engine

    if not (isinstance(brain.backend, Engine) and brain.backend.upgrader.is_due):
        return
    sys.stdout.flush()
    try:
        left = brain.upgrade(seconds=_UPGRADE_SECONDS).left
    except WinnowedError as error:
        print(f"The store's upgrade is put off. {inert(error)}", file=sys.stderr)
        return
    if left:
        hint = f"The store's upgrade has {left:,} records to go. `winnowed upgrade` finishes it."
        print(hint, file=sys.stderr)


def engine_of(brain: "Brain", needed_by: str) -> "Engine":
    from winnowed.api.embedded import Engine

    if not isinstance(brain.backend, Engine):
        raise ConfigError(
            f"{needed_by} needs the database itself, not a server. "
            "Give --store a folder or a Postgres URL."
        )
    return brain.backend


def given(**options: object) -> dict[str, Any]:
    """The options that were set, for an operation to check."""
    return {name: value for name, value in options.items() if value is not None}


def emit(value: T, as_json: bool, render: Callable[[T], object]) -> None:
    """Print a result: as JSON, or through `render` for people."""
    if as_json:
        from pydantic_core import to_json

        sys.stdout.flush()
        sys.stdout.buffer.write(f"{escaped_json(to_json(value, indent=2).decode())}\n".encode())
    else:
        render(value)


def inert(value: object) -> str:
    """Stored text without the control codes that a terminal would obey."""
    return "" if value is None else without_controls(str(value))


def say(text: object = "") -> None:
    print(inert(text))


def table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "Nothing found."
) -> None:
    """Print rows under headings. A column called "id" is never wrapped, so it can be copied."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        grid.add_column(column, overflow="fold", no_wrap=column == "id")
    for row in rows:
        grid.add_row(*(Text(inert(cell)) for cell in row))
    if not grid.row_count:
        say(empty)
        return
    console = Console(width=None if sys.stdout.isatty() else 160)
    with console.capture() as drawn:
        console.print(grid)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def fields(pairs: Iterable[tuple[str, object]]) -> None:
    for name, value in pairs:
        if value not in (None, "", (), [], {}):
            say(f"{name:<14}{value}")


def marked(record: "Rivalled", text: str | None = None) -> str:
    """Its text, with the other side of any possible change that it is part of."""
    from winnowed.domain.rivalry import with_rivals

    if not (record.possibly_replaces or record.possibly_replaced_by):
        return record.text if text is None else text
    with in_local_time():
        return with_rivals(record, text)


def in_local_time() -> AbstractContextManager[None]:
    """For records that word their own dates."""
    from winnowed.domain.zones import calling_from

    return calling_from(_zone_name())


def day(moment: datetime | None) -> str:
    return local(moment).date().isoformat() if moment else ""


def local(moment: datetime) -> datetime:
    from winnowed.domain.time import as_local
    from winnowed.domain.zones import zone_named

    return as_local(moment, zone_named(_zone_name()))


@cache
def _zone_name() -> str | None:
    from winnowed.config import load_settings, users_zone

    return load_settings(timezone=users_zone()).timezone


def progress() -> "Progress":
    """A progress bar on standard error, shown only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)
