"""`profile` and `agenda`."""

from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli.support import JsonFlag, emit, given, in_local_time, open_brain, say

if TYPE_CHECKING:
    from winnowed.domain.agenda import Agenda
    from winnowed.domain.profile import Profile

app = typer.Typer()

Now = Annotated[str | None, typer.Option(help="Take this ISO date or time as the present.")]


@app.command()
def profile(
    context: typer.Context,
    limit: Annotated[int | None, typer.Option(help="The most values of one attribute.")] = None,
    as_of: Annotated[str | None, typer.Option(help="Who they were at this ISO date.")] = None,
    ids: Annotated[bool, typer.Option("--ids", help="Show ids, to correct a line by.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show who the user is now: home, work, people, health, instructions and tastes."""
    with open_brain(context) as brain:
        found = brain.profile(**given(limit=limit, as_of=as_of))
    emit(found, as_json, lambda _: _show(found, ids))


@app.command()
def agenda(
    context: typer.Context,
    now: Now = None,
    limit: Annotated[int | None, typer.Option(help="The most items of each kind.")] = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Other people's too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show open tasks and coming plans. `complete ID` and `cancel ID` close one."""
    with open_brain(context) as brain:
        found = brain.agenda(everyone=everyone, **given(now=now, limit=limit))
    emit(found, as_json, lambda _: _show(found, ids=True))


def _show(found: "Profile | Agenda", ids: bool) -> None:
    with in_local_time():
        say(found.as_text(ids=ids))
