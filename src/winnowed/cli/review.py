"""Decide disagreements, undo changes, and rescue what was refused."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli.support import JsonFlag, day, emit, given, open_brain, say, table

if TYPE_CHECKING:
    from winnowed.domain.reviews import Change, Contradiction, Review

app = typer.Typer()
review = typer.Typer(help="Decide between memories that may disagree.")
app.add_typer(review, name="review")

Everything = Annotated[bool, typer.Option("--all", help="Show decided reviews too.")]


@review.callback(invoke_without_command=True)
def default(
    context: typer.Context, everything: Everything = False, as_json: JsonFlag = False
) -> None:
    if context.invoked_subcommand is None:
        list_reviews(context, everything, as_json)


@review.command("list")
def list_reviews(
    context: typer.Context, everything: Everything = False, as_json: JsonFlag = False
) -> None:
    """List what waits for a decision."""
    with open_brain(context) as brain:
        emit(brain.reviews(None if everything else "open"), as_json, _show_reviews)


@review.command()
def accept(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """The new memory supersedes the old one."""
    with open_brain(context) as brain:
        emit(brain.accept(id), as_json, _show_decision)


@review.command()
def reject(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """The old memory stands, and the new one is retracted."""
    with open_brain(context) as brain:
        emit(brain.reject(id), as_json, _show_decision)


@review.command()
def keep_both(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Both memories are true."""
    with open_brain(context) as brain:
        emit(brain.keep_both(id), as_json, _show_decision)


@review.command()
def rejected(context: typer.Context, limit: int = 50, as_json: JsonFlag = False) -> None:
    """List the latest candidates that were refused, and why."""
    with open_brain(context) as brain:
        fates = brain.decisions(outcome="rejected", limit=limit)
    rows = ((fate.id, fate.reason, fate.text) for fate in fates)
    emit(fates, as_json, lambda _: table(("id", "why", "text"), rows, empty="Nothing was refused."))


@review.command()
def rescue(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Keep a candidate that was refused."""
    with open_brain(context) as brain:
        emit(brain.rescue(id), as_json, lambda memory: say(f"Kept as {memory.id}: {memory.text}"))


@review.command("undo")
@app.command()
def undo(
    context: typer.Context,
    id: Annotated[str, typer.Argument(help="A change, a review, or a memory.")],
    as_json: JsonFlag = False,
) -> None:
    """Undo a supersession, retraction, withdrawal, decision or consolidation."""
    with open_brain(context) as brain:
        emit(brain.undo(id), as_json, lambda change: say(f"Undid {change.id} ({change.kind})."))


@app.command()
def changes(
    context: typer.Context,
    kind: Annotated[str | None, typer.Option(help="Such as supersede or withdraw.")] = None,
    limit: int = 20,
    as_json: JsonFlag = False,
) -> None:
    """List the latest changes that can be undone."""
    with open_brain(context) as brain:
        emit(brain.changes(**given(kind=kind, limit=limit)), as_json, _show_changes)


@app.command()
def contradictions(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Find active memories that contradict each other."""
    with open_brain(context) as brain:
        emit(brain.contradictions(), as_json, _show_contradictions)


def _show_reviews(reviews: Sequence["Review"]) -> None:
    rows = ((each.id, each.status, each.old.text, each.new.text, each.reason) for each in reviews)
    table(("id", "status", "old", "new", "why"), rows, empty="Nothing waits for review.")


def _show_decision(decided: "Review") -> None:
    for memory in (decided.old, decided.new):
        say(f"{memory.status:<12}{memory.text}")
    say(f"To take this back: winnowed undo {decided.id}")


def _show_changes(found: Sequence["Change"]) -> None:
    rows = (
        (each.id, each.kind, day(each.at), day(each.undone_at), " ".join(each.memory_ids[:3]))
        for each in found
    )
    table(("id", "kind", "made", "undone", "memories"), rows, empty="Nothing has changed yet.")


def _show_contradictions(found: Sequence["Contradiction"]) -> None:
    rows = ((each.old.id, each.old.text, each.new.text, f"{each.score:.2f}") for each in found)
    table(("id", "older", "newer", "score"), rows, empty="No contradictions.")
