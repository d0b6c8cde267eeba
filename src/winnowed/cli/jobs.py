"""Background work."""

import signal
from typing import TYPE_CHECKING, Annotated, Any

import typer

from winnowed.cli.support import JsonFlag, emit, open_brain, say, table
from winnowed.errors import ConfigError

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
    from winnowed.engine.embedded import Engine
    from winnowed.store.opening import wait_for_database

    if not drain:
        store = context.obj.store
        settings = load_settings(**({} if store is None else {"store": store}))
        wait_for_database(settings.store, settings.timeout)
    with open_brain(context) as brain:
        if not isinstance(engine := brain.backend, Engine):
            raise ConfigError(
                "A worker needs the database itself. Give --store a folder or Postgres."
            )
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
    asked: Any = status
    with open_brain(context) as brain:
        emit(brain.jobs(status=asked, limit=limit), as_json, _show)


@app.command()
def retry(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Queue a failed job again."""
    with open_brain(context) as brain:
        emit(brain.retry(id), as_json, lambda job: _show([job]))


def _show(found: list["Job"]) -> None:
    rows = ((j.id, j.status, j.session_id, j.stored, j.attempts, j.error) for j in found)
    table(("id", "status", "session", "messages", "attempts", "error"), rows, empty="No jobs.")
