"""Background work."""

import signal
from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli.support import JsonFlag, emit, engine_of, given, open_brain, say, table

if TYPE_CHECKING:
    from winnowed.domain.reports import Job

app = typer.Typer()


@app.command()
def worker(
    context: typer.Context,
    drain: Annotated[bool, typer.Option("--drain", help="Exit when no job is open.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Work the queued jobs of every user in the store."""
    from winnowed.config import load_settings
    from winnowed.store.opening import wait_for_database

    if not drain:
        settings = load_settings(**given(store=context.obj.store))
        wait_for_database(settings.store, settings.timeout)
    with open_brain(context) as brain:
        engine = engine_of(brain, "A worker")
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: engine.worker.ask_to_stop())
        tried = engine.worker.run(until_idle=drain)
    emit({"jobs": tried}, as_json, lambda _: say(f"Worked {tried} jobs."))


@app.command()
def jobs(
    context: typer.Context,
    status: Annotated[str | None, typer.Option(help="queued, running, done or failed.")] = None,
    limit: int = 50,
    as_json: JsonFlag = False,
) -> None:
    """List extraction jobs, newest first."""
    with open_brain(context) as brain:
        emit(brain.jobs(**given(status=status, limit=limit)), as_json, _show)


@app.command()
def retry(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Queue a failed job again."""
    with open_brain(context) as brain:
        emit(brain.retry(id), as_json, lambda job: _show([job]))


def _show(found: list["Job"]) -> None:
    rows = ((j.id, j.status, j.session_id, j.stored, j.attempts, j.error) for j in found)
    table(("id", "status", "session", "messages", "attempts", "error"), rows, empty="No jobs.")
