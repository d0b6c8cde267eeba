"""The people, places and things in memory."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli.support import JsonFlag, day, emit, open_brain, table

if TYPE_CHECKING:
    from winnowed.domain.entities import Entity, Graph, Relation

app = typer.Typer()
entities = typer.Typer(help="List, explore, merge and split entities.")
app.add_typer(entities, name="entities")


@entities.callback(invoke_without_command=True)
def default(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand is None:
        list_entities(context, as_json=as_json)


@entities.command("list")
def list_entities(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Part of a name.")] = None,
    limit: int = 100,
    as_json: JsonFlag = False,
) -> None:
    """List entities, the most mentioned first."""
    with open_brain(context) as brain:
        emit(brain.entities(name=name, limit=limit), as_json, _show_entities)


@entities.command()
def graph(
    context: typer.Context,
    entity: Annotated[str | None, typer.Argument(help="An id or a name.")] = None,
    hops: int = 2,
    as_json: JsonFlag = False,
) -> None:
    """Show relations: those that hold now, then past ones."""
    with open_brain(context) as brain:
        emit(brain.graph(entity, hops=hops), as_json, _show_graph)


@entities.command()
def merge(context: typer.Context, keep: str, other: str, as_json: JsonFlag = False) -> None:
    """Make two entities one. Give each by id or by name."""
    with open_brain(context) as brain:
        emit(brain.merge_entities(keep, other), as_json, lambda one: _show_entities([one]))


@entities.command()
def split(
    context: typer.Context,
    entity: str,
    alias: Annotated[str | None, typer.Option(help="Move the mentions by this name.")] = None,
    memory: Annotated[list[str] | None, typer.Option(help="Move this memory. Repeatable.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Move some of an entity's mentions to a new one."""
    with open_brain(context) as brain:
        part = brain.split_entity(entity, alias=alias, memory_ids=memory or ())
    emit(part, as_json, lambda one: _show_entities([one]))


def _show_entities(found: Sequence["Entity"]) -> None:
    rows = ((e.id, e.name, e.kind, e.mentions, ", ".join(e.aliases)) for e in found)
    table(("id", "name", "kind", "memories", "also called"), rows, empty="No entities.")


def _show_graph(found: "Graph") -> None:
    names = {entity.id: entity.name for entity in (*found.entities, *found.past_entities)}
    rows = (
        (names[r.subject_id], r.predicate, names[r.object_id], _when(r))
        for r in (*found.relations, *found.past_relations)
    )
    table(("whose", "relation", "is", "when"), rows, empty="No relations.")


def _when(relation: "Relation") -> str:
    if relation.standing == "past":
        return f"past, until {day(relation.until)}" if relation.until else "past"
    return "now" if relation.standing == "present" else "possibly past"
