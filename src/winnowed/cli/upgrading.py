"""`upgrade`, `reembed` and `reread`: bring a store up to today's models."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli.support import JsonFlag, emit, open_brain, progress, say, table

if TYPE_CHECKING:
    from rich.progress import Progress

    from winnowed.domain.upkeep import Rereading

app = typer.Typer()
_SLICE_SECONDS, _SLICE_MESSAGES = 3, 100
_SHOWN_STEPS = 50


@app.command()
def upgrade(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Finish bringing a store from an earlier release up to date. It stays in use meanwhile."""
    with open_brain(context) as brain, progress() as bar:
        advance, done = _advancing(bar, "Upgrading"), 0
        while True:
            part = brain.upgrade(seconds=_SLICE_SECONDS)
            advance(done := done + part.done, part.left)
            if part.finished:
                break
    told = f"The store is up to date, with the encoder {part.encoder}."
    emit(replace(part, done=done), as_json, lambda _: say(told))


@app.command()
def reembed(
    context: typer.Context,
    encoder: Annotated[str, typer.Argument(help="A model's name on Hugging Face, or a folder.")],
    as_json: JsonFlag = False,
) -> None:
    """Convert the whole store to another encoder. If it is cut short, run it again to go on."""
    # The store is opened with the encoder that it has, whatever the settings ask for.
    with open_brain(context, encoder=None) as brain, progress() as bar:
        advance, done = _advancing(bar, "Embedding"), 0
        while True:
            part = brain.reembed(encoder, seconds=_SLICE_SECONDS)
            advance(done := done + part.entries, part.left)
            if part.finished:
                break
    told = f"Embedded {done} entries with {encoder}."
    emit(replace(part, entries=done), as_json, lambda _: say(told))


@app.command()
def reread(
    context: typer.Context,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Read a user's stored messages again with today's models, and mend their memories."""
    with open_brain(context) as brain, progress() as bar:
        advance = _advancing(bar, "Reading")
        done = brain.reread(dry_run=dry_run, limit=_SLICE_MESSAGES)
        while done.next:
            advance(done.messages, done.left)
            part = brain.reread(dry_run=dry_run, limit=_SLICE_MESSAGES, after=done.next)
            done = replace(
                part,
                messages=done.messages + part.messages,
                counts=dict(Counter(done.counts) + Counter(part.counts)),
                steps=done.steps + part.steps,
            )
    emit(done, as_json, _show_rereading)


def _show_rereading(done: "Rereading") -> None:
    if done.steps:
        rows = ((s.kind, s.text, s.detail) for s in done.steps[:_SHOWN_STEPS])
        table(("step", "memory", "was, or why"), rows)
    if len(done.steps) > _SHOWN_STEPS:
        say(f"… and {len(done.steps) - _SHOWN_STEPS:,} more, which --json lists.")
    counted = ", ".join(f"{kind}: {count:,}" for kind, count in done.counts.items())
    changed = f"{'Would change' if done.dry_run else 'Changed'}: {counted}"
    say(f"Read {done.messages:,} messages. {changed if counted else 'Nothing to change'}.")


def _advancing(bar: "Progress", title: str) -> Callable[[int, int], None]:
    """Shows what is done and left: as a bar, or in a log as a line for each tenth."""
    task, tenths = bar.add_task(title, total=None), 0

    def advance(done: int, left: int) -> None:
        nonlocal tenths
        bar.update(task, completed=done, total=done + left)
        if bar.disable and left and 10 * done // (done + left) > tenths:
            tenths = 10 * done // (done + left)
            print(f"{title}: {done:,} of {done + left:,}", file=sys.stderr)

    return advance
