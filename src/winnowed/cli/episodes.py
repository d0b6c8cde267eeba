"""Episodes and artifacts."""

from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli.support import JsonFlag, day, emit, given, open_brain, say, table
from winnowed.errors import InputError

if TYPE_CHECKING:
    from winnowed.domain.artifacts import Artifact
    from winnowed.domain.episodes import Episode

app = typer.Typer()


@app.command()
def reflect(
    context: typer.Context,
    session: Annotated[str | None, typer.Argument(help="Left out: every idle session.")] = None,
    idle_minutes: Annotated[float, typer.Option(help="How long a session must be quiet.")] = 30,
    as_json: JsonFlag = False,
) -> None:
    """Close a session with an episode or, at the end of a day, all idle sessions."""
    with open_brain(context) as brain:
        if session is not None:
            emit(brain.reflect(session), as_json, lambda episode: say(episode.text))
        else:
            done = brain.reflect_idle(idle_minutes=idle_minutes)
            emit(done, as_json, lambda found: _episodes(found, "No idle session has new turns."))


@app.command()
def episodes(context: typer.Context, limit: int = 50, as_json: JsonFlag = False) -> None:
    """List episodes, the latest first."""
    with open_brain(context) as brain:
        empty = "No episodes. `winnowed reflect` writes them."
        emit(brain.episodes(limit=limit), as_json, lambda found: _episodes(found, empty))


@app.command()
def artifacts(
    context: typer.Context,
    kind: Annotated[str | None, typer.Option(help="code, design, plan or document.")] = None,
    limit: int = 50,
    as_json: JsonFlag = False,
) -> None:
    """List the newest version of each work product."""
    with open_brain(context) as brain:
        emit(brain.artifacts(**given(kind=kind, limit=limit)), as_json, _artifacts)


@app.command()
def diff(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Show how an artifact changed, version by version, and why."""
    from winnowed.domain.artifacts import Artifact

    with open_brain(context) as brain:
        versions: list[Artifact] = [
            each for each in brain.history(id) if isinstance(each, Artifact)
        ]
    if not versions:
        raise InputError(f"{id} is not an artifact. `winnowed artifacts` lists them.")
    emit(versions, as_json, _changes)


def _episodes(found: list["Episode"], empty: str) -> None:
    rows = ((e.id, day(e.ended_at), e.title, len(e.decided), len(e.open)) for e in found)
    table(("id", "day", "title", "decided", "open"), rows, empty=empty)


def _artifacts(found: list["Artifact"]) -> None:
    rows = ((a.id, day(a.at), a.kind, a.version, a.title) for a in found)
    table(("id", "day", "kind", "version", "title"), rows, empty="No artifacts.")


def _changes(versions: list["Artifact"]) -> None:
    for each in versions:
        say(f"Version {each.version}, {day(each.at)}, by {each.author}: {each.rationale}")
        say(f"{each.diff or each.text}\n")
