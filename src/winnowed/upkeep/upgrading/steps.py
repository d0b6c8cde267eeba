"""Bring what an earlier release stored up to today's models, in small steps that each commit."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from winnowed import config
from winnowed.errors import ConflictError
from winnowed.store import encoders, integrity, unread, waiting
from winnowed.upkeep.upgrading.converting import convert
from winnowed.upkeep.upgrading.describing import describe_unread
from winnowed.upkeep.upgrading.due import is_outdated
from winnowed.workspace import Workspace

Seconds = Annotated[float, Field(ge=0)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Upgrade:
    finished: bool
    done: int
    """Memories that this call read, and entries that it embedded."""
    left: int
    encoder: str
    """The one that recall now uses."""


@dataclass(frozen=True, slots=True)
class Reembedding:
    encoder: str
    users: int
    entries: int
    """Those that this call embedded."""
    left: int = 0
    finished: bool = True


def upgrade(workspace: Workspace, *, seconds: Seconds | None = None) -> Upgrade:
    """Bring a store from an earlier release up to today's models, for every user.

    An open brain does this by itself in the background. With `seconds` it stops after about that
    long, and the next call goes on from there.
    """
    done = _work(steps(workspace), seconds)
    with workspace.database.connect() as connection:
        recorded = encoders.recorded(connection)
        left = sum(unread.counts(connection).values())
        if is_old := is_outdated(recorded):
            left += sum(encoders.unconverted_counts(connection).values())
    finished = not (left or is_old)
    return Upgrade(finished=finished, done=done, left=left, encoder=recorded.present or "")


def reembed(workspace: Workspace, encoder: str, *, seconds: Seconds | None = None) -> Reembedding:
    """Embed the whole store, for every user, with another encoder, which it then keeps.

    The store stays in use with its old encoder until all is done. If this is cut short, or stops
    after about `seconds`, the next call goes on from there.
    """
    done = _work(convert(workspace, encoder, is_chosen=True), seconds)
    with workspace.database.connect() as connection:
        recorded, users = encoders.recorded(connection), len(integrity.users(connection))
        if recorded.next == encoder:
            left = sum(encoders.unconverted_counts(connection).values())
            return Reembedding(encoder, users, done, left, finished=False)
    if recorded.present != encoder:
        other = recorded.next or recorded.present
        raise ConflictError(f"Another process began to convert the store to {other}. Try again.")
    return Reembedding(encoder, users, done)


def steps(workspace: Workspace) -> Iterator[int]:
    """Yields how many records each step brought up to date."""
    with workspace.database.connect() as connection:
        users, recorded = unread.counts(connection), encoders.recorded(connection)
        waited = waiting.users(connection) if workspace.languages.is_at_hand() else []
    for scope in waited:
        from winnowed.upkeep.upgrading.catching_up import catch_up

        yield from catch_up(workspace.scoped(scope))
    for scope in users:
        yield from describe_unread(workspace.scoped(scope))
    if is_outdated(recorded):
        yield from convert(workspace, config.DEFAULT_ENCODER, is_chosen=False)


def _work(coming: Iterator[int], seconds: float | None) -> int:
    began, done = time.monotonic(), 0
    for count in coming:
        done += count
        if seconds is not None and time.monotonic() - began >= seconds:
            break
    return done
