"""List imports, have the models catch up with one, and redo one."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from winnowed.conversations.jobs.reports import POLL_SECONDS
from winnowed.conversations.jobs.retries import lease_end
from winnowed.conversations.receiving import work_now
from winnowed.domain.imports import DateOrder, Import, Timekeeping
from winnowed.domain.paging import PageSize, Position
from winnowed.domain.time import utc_now
from winnowed.domain.zones import zone_named
from winnowed.errors import ConflictError, InputError
from winnowed.forget.finishing import finish
from winnowed.store import imports, jobs
from winnowed.transfer.imports.mending import Correction, mend
from winnowed.workspace import Workspace


def list_imports(
    workspace: Workspace, *, id: str | None = None, limit: PageSize = 100, offset: Position = 0
) -> list[Import]:
    """Imports, the newest first. Given an `id`, that one alone."""
    with workspace.read() as tx:
        found = imports.find(tx, id=id, limit=limit, offset=offset)
        return [imports.describe(tx, row) for row in found]


def finish_import(
    workspace: Workspace,
    id: str,
    *,
    earlier: Sequence[str] = (),
    wait: Annotated[float, Field(ge=0, le=600)] = 0,
) -> int:
    """Have the models read an import, for about `wait` seconds or else in the background.

    Returns how many messages are still to be read. `earlier` names imports that it continues,
    which are read with it.
    """
    with workspace.write() as tx:
        imports.hold(tx, id, None)
    ids = {id, *earlier}
    if not wait:
        workspace.resources.wake_worker()
    deadline = time.monotonic() + wait
    while True:
        with workspace.read() as tx:
            unread = imports.unread(tx, ids)
        if not unread or time.monotonic() >= deadline:
            return unread
        with workspace.write() as tx:
            job = jobs.claim_imported(tx, ids, utc_now(), lease_end(workspace.settings))
        if job is None:
            time.sleep(10 * POLL_SECONDS)
        else:
            work_now(workspace.scoped(jobs.scope_of(job)), job.id)


def redo_import(
    workspace: Workspace,
    id: str,
    *,
    me: str | Sequence[str] | None = None,
    timezone: str | None = None,
    date_order: DateOrder | None = None,
    wait: bool = True,
) -> Import:
    """Draw an import's memories anew from its stored messages, without the file.

    `me`, `timezone` and `date_order` mend those of the import; `me=[]` is none of the speakers.
    Pins and edits of those memories are lost. With `wait=False` the models read in the background.
    """
    zone_named(timezone)
    if not workspace.settings.keep_messages:
        raise ConflictError("This store keeps no messages. Undo the import, and import the file.")
    with workspace.write() as tx:
        before = imports.describe(tx, imports.get(tx, id))
        if date_order and before.date_order is None:
            raise InputError("The dates of that import can be read in only one order.")
        if timezone is not None and before.timezone is None:
            raise InputError("The times of that import state their own zone.")
        owners, corrections = _owners(before, [me] if isinstance(me, str) else me), []
        for job in imports.jobs_of(tx, id):
            was = imports.times_of(job) or Timekeeping()
            if date_order and was.orders and date_order not in was.orders:
                raise InputError(f"The dates of that import cannot be {date_order}.")
            order = date_order if date_order and was.orders else was.date_order
            now = replace(was, zone=timezone or was.zone, date_order=order)
            corrections.append(Correction(job, was, now, owners))
        _, unembedded = mend(tx, corrections, always=True)
    finish(workspace, unembedded or {})
    while finish_import(workspace, id, wait=60 * wait) and wait:
        pass
    with workspace.read() as tx:
        return imports.describe(tx, imports.get(tx, id))


def _owners(before: Import, me: Sequence[str] | None) -> dict[str, bool]:
    if me is None:
        return {}
    known = {name.casefold() for name in before.speakers}
    if stranger := next((name for name in me if name.casefold() not in known), None):
        raise InputError(
            f"Nobody in that import is called {stranger!r}. It has {list(before.speakers)[:30]}."
        )
    wanted = {name.casefold() for name in me}
    return {name: name.casefold() in wanted for name in before.speakers}
