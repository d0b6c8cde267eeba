"""Erase for good, after showing what would go."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from winnowed.cli.support import JsonFlag, StoreChoice, emit, inert, open_brain, say
from winnowed.errors import InputError

if TYPE_CHECKING:
    from winnowed.domain.erasure import Affected, Erasure

app = typer.Typer()

_SHOWN = 40


@app.command()
def forget(
    context: typer.Context,
    id: Annotated[
        str | None, typer.Argument(help="A memory, message, episode, artifact or document.")
    ] = None,
    session: Annotated[str | None, typer.Option(help="Erase this conversation.")] = None,
    entity: Annotated[str | None, typer.Option(help="Erase all about this name.")] = None,
    everything: Annotated[bool, typer.Option("--everything", help="Erase this user.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    include: Annotated[
        list[str] | None, typer.Option(help="An unsure record to erase too. Repeat for several.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Erase for good, with the source text and all that was derived from it."""
    if everything and not (yes or dry_run):
        target: StoreChoice = context.obj
        whose = f"user {target.user!r}" if target.space is None else f"the space {target.space!r}"
        raise InputError(f"This erases all of {whose}. Add --yes to confirm.")
    what: dict[str, Any] = {"session_id": session, "entity": entity, "everything": everything}
    what["include"] = include or ()
    with open_brain(context) as brain:
        if not yes and not dry_run:
            plan = brain.forget(id, **what, dry_run=True)
            what["confirm"] = plan.digest
            if plan.exceeds:
                _ask(plan)
        result = brain.forget(id, **what, dry_run=dry_run)
    if entity and not (result.records or result.unsure or result.elsewhere or as_json):
        say(f"No memory or message has the name {entity!r}. `winnowed entities` lists names.")
    else:
        emit(result, as_json, lambda _: say("\n".join(erasure_lines(result))))


def _ask(plan: "Erasure") -> None:
    shown = inert("\n".join(erasure_lines(plan)))
    print(f"{shown}\nErase all this for good? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if answer.strip().lower() not in ("y", "yes"):
        print(file=sys.stderr)
        raise InputError("Nothing was erased, as more would go than was named. Add --yes to agree.")


def erasure_lines(erasure: "Erasure") -> Iterator[str]:
    verb = "Would erase" if erasure.dry_run else "Erased"
    yield f"{verb} {erasure.memories} memories, and text from {erasure.messages} messages."
    if erasure.dry_run:
        yield from _listed(erasure.records, erasure.unlisted)
    if erasure.unsure:
        yield "These may be about it too, and stay. To erase their words, add --include ID."
        yield from _listed(erasure.unsure, 0)
    if erasure.elsewhere:
        yield (
            f"{erasure.elsewhere} more records stay, under other agents or projects. "
            "To reach them, leave out --agent and --project."
        )


def _listed(records: Sequence["Affected"], unlisted: int) -> Iterator[str]:
    for each in records[:_SHOWN]:
        yield f"  {each.action:<6}{each.kind:<9}{each.link:<8}{each.id}  {each.text}"
    if more := len(records[_SHOWN:]) + unlisted:
        yield f"  … and {more} more. --json lists them."
