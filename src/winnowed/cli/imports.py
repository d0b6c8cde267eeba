"""Bringing chats in, and taking data out."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli import FAILED
from winnowed.cli.forgetting import erasure_lines
from winnowed.cli.support import (
    JsonFlag,
    day,
    emit,
    fields,
    given,
    inert,
    open_brain,
    progress,
    say,
    table,
)

if TYPE_CHECKING:
    from winnowed.domain.imports import Import
    from winnowed.transfer.importing import ImportReport

app = typer.Typer()

_INTERRUPTED = 130
_MOST_LISTED = 8
_STAGES = {
    "checking": "Checking",
    "importing": "Importing",
    "reading": "Searchable by keyword. Drawing memories from",
}
_ORDER_HELP = "day-first, month-first or year-first, for dates like 03/04/25."


@app.command("import")
def import_chats(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="A file, a folder or a zip archive.")],
    me: Annotated[
        list[str] | None, typer.Option(help="Your name as a speaker. May be repeated.")
    ] = None,
    format: Annotated[str | None, typer.Option(help="The format, if it is misjudged.")] = None,
    date_order: Annotated[str | None, typer.Option(help=_ORDER_HELP)] = None,
    timezone: Annotated[
        str | None, typer.Option(help="Where you were, like Europe/Lisbon. Default: here.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check, and write nothing.")] = False,
    wait: Annotated[
        bool, typer.Option(help="With --no-wait, end once all is found by keyword.")
    ] = True,
    as_json: JsonFlag = False,
) -> None:
    """Import chats, or restore an export. Running it again adds only what is new.

    Running it with another --me, --timezone or --date-order mends what is stored.
    """
    can_ask = sys.stdin.isatty() and sys.stderr.isatty() and not as_json
    with open_brain(context) as brain, progress() as bar:
        task = bar.add_task("Checking", total=None)

        def show(stage: str, done: int, total: int | None) -> None:
            label = f"{_STAGES[stage]} {done:,}"
            bar.update(task, description=label, completed=done, total=total)

        def ask(question: str, choices: Sequence[str]) -> str:
            bar.stop()
            answer = _choose(question, choices)
            bar.start()
            return answer

        try:
            report = brain.import_file(
                path,
                me=me or (),
                dry_run=dry_run,
                wait=wait,
                progress=show,
                ask=ask if can_ask else None,
                **given(format=format, date_order=date_order, timezone=timezone),
            )
        except KeyboardInterrupt:
            print("Interrupted. Run the same command to go on from here.", file=sys.stderr)
            raise typer.Exit(_INTERRUPTED) from None
    emit(report, as_json, lambda done: _show_report(done, dry_run))
    for failure in report.failures:
        print(f"Not imported: {inert(failure)}", file=sys.stderr)
    if report.failures:
        raise typer.Exit(FAILED)


@app.command()
def imports(context: typer.Context, limit: int = 50, as_json: JsonFlag = False) -> None:
    """List imports, newest first."""
    with open_brain(context) as brain:
        emit(brain.imports(limit=limit), as_json, _show_imports)


@app.command("undo-import")
def undo_import(
    context: typer.Context,
    id: str,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Erase what an import stored. The file can then be imported again."""
    with open_brain(context) as brain:
        done = brain.undo_import(id, dry_run=dry_run)
    emit(done, as_json, lambda _: say("\n".join(erasure_lines(done))))


@app.command("redo-import")
def redo_import(
    context: typer.Context,
    id: str,
    me: Annotated[
        list[str] | None, typer.Option(help="Your name as a speaker. May be repeated.")
    ] = None,
    date_order: Annotated[str | None, typer.Option(help=_ORDER_HELP)] = None,
    timezone: Annotated[str | None, typer.Option(help="Where you were.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Draw an import's memories anew, with another speaker, zone or date order. Needs no file."""
    with open_brain(context) as brain:
        done = brain.redo_import(
            id, **given(me=me or None, date_order=date_order, timezone=timezone)
        )
    emit(done, as_json, lambda _: _show_imports([done]))


@app.command()
def export(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="The file to write: .jsonl or .csv.")],
    format: Annotated[
        str | None, typer.Option(help="jsonl (everything) or csv (the memories).")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write all that a user has to a file that `import` restores, or their memories as CSV."""
    with open_brain(context) as brain:
        count = brain.export_file(path, **given(format=format))
    result = {"path": str(path), "records": count}
    emit(result, as_json, lambda _: say(f"Wrote {count:,} records to {path}."))


@app.command()
def backup(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="A new folder.")],
    as_json: JsonFlag = False,
) -> None:
    """Copy the whole store, while it is in use, to a folder that opens as a store."""
    with open_brain(context) as brain:
        copy = brain.backup(folder)
    emit(copy, as_json, lambda _: say(f"Copied {copy.rows:,} rows to {copy.folder}."))


def _choose(question: str, choices: Sequence[str]) -> str:
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    listed = (f"  {number}. {inert(choice)}" for number, choice in numbered.items())
    print(inert(question), *listed, sep="\n", file=sys.stderr)
    while (answer := typer.prompt("Number", err=True).strip()) not in numbered:
        print(f"Type a number from 1 to {len(choices)}.", file=sys.stderr)
    return numbered[answer]


def _counts(counts: Mapping[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda pair: -pair[1])
    shown = [f"{name} ({count:,})" for name, count in ranked[:_MOST_LISTED]]
    return ", ".join(shown) + (
        f" and {len(ranked) - len(shown)} more" if ranked[len(shown) :] else ""
    )


def _show_imports(found: Sequence["Import"]) -> None:
    rows = (
        (
            each.id,
            day(each.created_at),
            each.name,
            f"{each.status}, {each.unread:,} to go" if each.unread else each.status,
            f"{each.messages:,}",
            f"{each.memories:,}",
            "; ".join(filter(None, (", ".join(each.me), each.timezone, each.date_order))),
        )
        for each in found
    )
    columns = ("id", "imported", "file", "status", "messages", "memories", "read as")
    table(columns, rows, empty="No imports.")


def _show_report(report: "ImportReport", dry_run: bool) -> None:
    if dry_run:
        say(f"Found {report.found:,} messages and records. Nothing was written.")
    elif report.restored or list(report.formats) == ["winnowed"]:
        say(f"Restored {report.restored:,} records.")
    else:
        say(f"Imported {report.stored:,} new of {report.found:,} messages.")
    fields(
        [
            ("import", report.id),
            ("mended", f"{report.mended:,} messages" if report.mended else None),
            ("files", _counts(report.formats)),
            ("sessions", report.conversations or None),
            ("memories", report.memories or None),
            ("masked", ", ".join(report.masked)),
            ("speakers", _counts(report.speakers)),
            ("you", ", ".join(report.me)),
            ("assumed", "; ".join(report.assumed)),
            ("left out", _counts(report.ignored)),
            ("unknown", _counts(report.unknown)),
            ("damaged", _counts(report.damaged)),
        ]
    )
    if report.speakers and not report.me:
        say("No named speaker is taken to be you. If you are one, import again with --me.")
    if report.unread:
        say(
            f"{report.unread:,} messages are found by keyword only, until a server or "
            "`winnowed worker --drain` has read them."
        )
