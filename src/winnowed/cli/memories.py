"""Store, inspect and correct memories."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from winnowed.cli.support import JsonFlag, day, emit, fields, given, marked, open_brain, say, table
from winnowed.errors import InputError

if TYPE_CHECKING:
    from winnowed.conversations.inspection import Stats
    from winnowed.domain.memory import Memory

app = typer.Typer()

_RIVALS = ("possibly_replaced_by", "possibly_replaces")
Tags = Annotated[list[str] | None, typer.Option("--tag", help="Repeat for several.")]
Type = Annotated[str | None, typer.Option(help="fact, preference, event, entity or relation.")]
When = Annotated[str | None, typer.Option(help="When it was said, in ISO 8601. Default: now.")]
Ended = Annotated[str | None, typer.Option(help="When it came about, in ISO 8601. Default: now.")]


@app.command()
def remember(
    context: typer.Context,
    text: str,
    tags: Tags = None,
    type: Type = None,
    at: When = None,
    as_json: JsonFlag = False,
) -> None:
    """Store one statement."""
    with open_brain(context) as brain:
        memory = brain.remember(text, **given(tags=tags, type=type, at=at))
    emit(memory, as_json, _show_one_line)


@app.command("list")
def list_memories(
    context: typer.Context,
    status: Annotated[
        str,
        typer.Option(help="active, superseded, retracted, withdrawn, expired, archived or all."),
    ] = "active",
    type: Type = None,
    tags: Tags = None,
    limit: int | None = None,
    as_json: JsonFlag = False,
) -> None:
    """List memories."""
    asked: Any = None if status == "all" else status
    with open_brain(context) as brain:
        found = list(brain.memories(status=asked, **given(type=type, tags=tags, limit=limit)))
    emit(found, as_json, _show_table)


@app.command()
def show(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Show a memory, episode, artifact or document in full."""
    with open_brain(context) as brain:
        emit(brain.get(id), as_json, _show_in_full)


@app.command()
def history(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Show every version of a memory or artifact, oldest first."""
    with open_brain(context) as brain:
        emit(brain.history(id), as_json, _show_versions)


@app.command()
def update(
    context: typer.Context,
    id: str,
    text: Annotated[str | None, typer.Argument()] = None,
    at: Annotated[str | None, typer.Option(help="When it was really said, in ISO 8601.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Correct a memory's wording or date. The old wording stays in its history."""
    if text is None and at is None:
        raise InputError("There is nothing to change. Give the new text, or --at.")
    with open_brain(context) as brain:
        emit(brain.update(id, text, **given(at=at)), as_json, _show_one_line)


@app.command()
def pin(
    context: typer.Context,
    id: str,
    off: Annotated[bool, typer.Option("--off", help="Unpin it.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Protect a memory from being replaced or archived without review."""
    with open_brain(context) as brain:
        emit(brain.pin(id, not off), as_json, _show_one_line)


@app.command()
def retract(context: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Mark a memory as never having been true. It stays in history."""
    with open_brain(context) as brain:
        emit(brain.retract(id), as_json, _show_one_line)


@app.command()
def end(context: typer.Context, id: str, at: Ended = None, as_json: JsonFlag = False) -> None:
    """Mark a memory as no longer true. It stays in history."""
    with open_brain(context) as brain:
        emit(brain.end(id, **given(at=at)), as_json, _show_one_line)


@app.command()
def complete(context: typer.Context, id: str, at: Ended = None, as_json: JsonFlag = False) -> None:
    """Mark a plan or a task as done."""
    with open_brain(context) as brain:
        emit(brain.complete(id, **given(at=at)), as_json, _show_one_line)


@app.command()
def cancel(context: typer.Context, id: str, at: Ended = None, as_json: JsonFlag = False) -> None:
    """Mark a plan or a task as cancelled."""
    with open_brain(context) as brain:
        emit(brain.cancel(id, **given(at=at)), as_json, _show_one_line)


@app.command()
def stats(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Count what is stored."""
    with open_brain(context) as brain:
        emit(brain.stats(), as_json, _show_stats)


def _show_one_line(memory: "Memory") -> None:
    pinned = ", pinned" if memory.pinned else ""
    say(f"{memory.id} ({memory.type}, {_standing(memory)}{pinned}): {marked(memory)}")


def _standing(memory: "Memory") -> str:
    return memory.progress or memory.status


def _show_table(found: Sequence["Memory"]) -> None:
    from winnowed.domain.rivalry import later_first

    table(
        ("id", "type", "status", "said", "memory"),
        ((m.id, m.type, _standing(m), day(m.said_at), marked(m)) for m in later_first(found)),
        empty="No memories. Add some with `winnowed remember TEXT` or `winnowed import FILE`.",
    )


def _show_versions(versions: Sequence[Any]) -> None:
    from winnowed.domain.memory import Memory

    if not isinstance(versions[0], Memory):
        for version in versions:
            _show_in_full(version)
        return
    rows = ((m.id, _standing(m), day(m.valid_from), day(m.valid_to), marked(m)) for m in versions)
    table(("id", "status", "from", "until", "memory"), rows)


def _show_in_full(record: Any) -> None:
    from pydantic_core import to_jsonable_python

    values = to_jsonable_python(record)
    sides = [side for name in _RIVALS for side in values.pop(name, ())]
    if text := values.pop("text", None):
        say((marked(record) if sides else text) + "\n")
    values["review"] = [side["review_id"] for side in sides]
    values.pop("sources", None)
    fields((name.replace("_", " "), _readable(value)) for name, value in values.items())


def _show_stats(counts: "Stats") -> None:
    fields((name.replace("_", " "), _readable(getattr(counts, name))) for name in counts.__slots__)


def _readable(value: object) -> object:
    if isinstance(value, dict):
        return ", ".join(f"{key} {item}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return round(value, 2) if isinstance(value, float) else value
