"""`recall` and `context`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from winnowed.cli.support import JsonFlag, day, emit, fields, given, marked, open_brain, say, table
from winnowed.domain.limits import DEFAULT_BUDGET
from winnowed.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from winnowed.domain.hits import Hit, RecallTrace

app = typer.Typer()

_SHOWN_CHARS = 300

Kinds = Annotated[
    list[str] | None,
    typer.Option("--kind", help="Only memory, message, episode, artifact or document."),
]
Types = Annotated[
    list[str] | None,
    typer.Option("--type", help="Only fact, preference, event, entity or relation memories."),
]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="Only what has this tag.")]
Where = Annotated[str | None, typer.Option(help="A filter on metadata, as JSON.")]
AsOf = Annotated[str | None, typer.Option(help="Ask what was true at this ISO date or time.")]
Session = Annotated[str | None, typer.Option(help="Favour this session.")]
Spaces = Annotated[
    list[str] | None, typer.Option("--with-space", help="Search a shared space too.")
]
Effort = Annotated[str, typer.Option(help="normal, or high to rerank with a cross-encoder.")]


@app.command()
def recall(
    context: typer.Context,
    query: str,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most hits to show.")] = 10,
    kinds: Kinds = None,
    types: Types = None,
    tags: Tags = None,
    where: Where = None,
    since: Annotated[str | None, typer.Option(help="Only from this ISO date or time on.")] = None,
    until: Annotated[str | None, typer.Option(help="Only before this ISO date or time.")] = None,
    as_of: AsOf = None,
    session: Session = None,
    spaces: Spaces = None,
    effort: Effort = "normal",
    explain: Annotated[bool, typer.Option("--explain", help="Show why each hit ranks.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Find what bears on a question."""
    asked = given(
        limit=limit,
        kinds=kinds,
        types=types,
        tags=tags,
        where=_parse_where(where),
        since=since,
        until=until,
        as_of=as_of,
        session_id=session,
        spaces=spaces,
        effort=effort,
    )
    with open_brain(context) as brain:
        if explain:
            emit(brain.explain(query, **asked), as_json, _show_trace)
        else:
            emit(brain.recall(query, **asked), as_json, _show_hits)


@app.command("context")
def context_block(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="Without one: instructions and the profile.")] = "",
    budget: Annotated[int, typer.Option(help="The most tokens to use.")] = DEFAULT_BUDGET,
    as_of: AsOf = None,
    session: Session = None,
    spaces: Spaces = None,
    effort: Effort = "normal",
    as_json: JsonFlag = False,
) -> None:
    """Print a block of memory for a prompt."""
    asked = given(budget=budget, as_of=as_of, session_id=session, spaces=spaces, effort=effort)
    with open_brain(context) as brain:
        emit(brain.context(query, **asked), as_json, lambda block: say(block.text))


def _parse_where(text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f'--where takes JSON, such as {{"team": "core"}}: {error}.') from error


def _show_hits(hits: "Sequence[Hit]") -> None:
    rows = (
        (f"{hit.score:.2f}", day(hit.at), hit.type or hit.kind, _text(hit), hit.id) for hit in hits
    )
    table(("score", "date", "kind", "text", "id"), rows, empty="Nothing stored bears on that.")


def _show_trace(trace: "RecallTrace") -> None:
    fields([*trace.plan.items(), ("answerable", f"{trace.answerable:.2f}")])
    say()
    if trace.withheld:
        say("Recall abstained. The nearest were:")
    hits = trace.hits or trace.withheld
    parts = list(dict.fromkeys(name for hit in hits for name in hit.scores))
    rows = (
        (f"{hit.score:.2f}", *(f"{hit.scores.get(name, 0):+.1f}" for name in parts), _text(hit))
        for hit in hits
    )
    table(("score", *parts, "text"), rows, empty="Nothing stored bears on that.")
    say()
    say("Milliseconds: " + ", ".join(f"{name} {ms:.1f}" for name, ms in trace.milliseconds.items()))


def _text(hit: "Hit") -> str:
    text = " ".join(hit.text.split())
    if len(text) > _SHOWN_CHARS:
        text = text[: _SHOWN_CHARS - 1] + "…"
    if hit.kind == "message":
        text = f"{hit.speaker or hit.role}: {text}"
    standing = hit.standing if hit.progress in (None, "open") else hit.progress
    notes = (standing if standing != "current" else None, hit.space, hit.citation)
    return marked(hit, " ".join([text, *(f"[{note}]" for note in notes if note)]))
