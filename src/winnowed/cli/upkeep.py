"""The nightly work, pages, notes and the store's health."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli import FAILED
from winnowed.cli.support import JsonFlag, day, emit, open_brain, say, table

if TYPE_CHECKING:
    from winnowed.domain.drift import DriftReport
    from winnowed.domain.notes import NoteProblem, NotesImport, NotesReport
    from winnowed.domain.pages import PageSummary
    from winnowed.domain.upkeep import Checkup, Consolidation, Maintenance

app = typer.Typer()
notes = typer.Typer(no_args_is_help=True, help="Keep the brain as a folder of Markdown notes.")
app.add_typer(notes, name="notes")

Now = Annotated[
    datetime | None,
    typer.Option(
        parser=datetime.fromisoformat,
        metavar="TIME",
        help="Act as if it were then. Nothing is erased early.",
    ),
]
_SHOWN_STEPS = 50


@app.command()
def consolidate(
    context: typer.Context,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    now: Now = None,
    as_json: JsonFlag = False,
) -> None:
    """Merge, settle, expire, archive and promote memories."""
    with open_brain(context) as brain:
        emit(brain.consolidate(dry_run=dry_run, now=now), as_json, _show_consolidation)


@app.command()
def pages(
    context: typer.Context,
    id: Annotated[str | None, typer.Argument(help="Show this page.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the topic and entity pages, or show one."""
    with open_brain(context) as brain:
        if id is None:
            emit(brain.pages(), as_json, _show_pages)
        else:
            emit(brain.page(id), as_json, lambda page: say(page.text))


@app.command()
def drift(
    context: typer.Context,
    window: Annotated[int | None, typer.Option(help="Days in each window.")] = None,
    now: Now = None,
    as_json: JsonFlag = False,
) -> None:
    """Test whether new memories differ from those of the window before."""
    with open_brain(context) as brain:
        emit(brain.drift(now=now, window_days=window), as_json, _show_drift)


@app.command()
def maintain(context: typer.Context, now: Now = None, as_json: JsonFlag = False) -> None:
    """Do the nightly work for every user in the store. Made for cron."""
    with open_brain(context) as brain:
        done = brain.maintain(now=now)
    emit(done, as_json, _show_maintenance)
    raise typer.Exit(0 if done.ok else FAILED)


@app.command()
def doctor(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Repair nothing.")] = False,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Remake every index.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check the store's integrity, and rebuild the indexes that need it."""
    with open_brain(context) as brain:
        checkup = brain.doctor(repair=not check, rebuild=rebuild)
    emit(checkup, as_json, _show_checkup)
    raise typer.Exit(0 if checkup.ok else FAILED)


@notes.command()
def sync(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Take in edited notes, and bring the folder up to date."""
    with open_brain(context) as brain:
        report = brain.sync_notes()
    emit(report, as_json, _show_sync)
    raise typer.Exit(FAILED if report.problems else 0)


@notes.command("import")
def import_notes(context: typer.Context, folder: Path, as_json: JsonFlag = False) -> None:
    """Import a jeffs-brain folder, or another brain's notes."""
    with open_brain(context) as brain:
        report = brain.import_notes(folder)
    emit(report, as_json, _show_import)
    raise typer.Exit(FAILED if report.problems else 0)


def _counts(**counts: int) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {n:,}" for name, n in counts.items() if n)


def _summary(done: "Consolidation") -> str:
    return _counts(
        merged=done.merged,
        superseded=done.superseded,
        queued_for_review=done.queued,
        expired=done.expired,
        archived=done.archived,
        promoted=done.promoted,
        new_pages=done.pages,
        withdrawals_erased=done.erased_withdrawals,
        messages_erased=done.erased_messages,
    )


def _show_consolidation(done: "Consolidation") -> None:
    if not done.changed:
        say("Nothing to change.")
        return
    if done.steps:
        rows = ((s.kind, s.memory_id, s.text, s.reason) for s in done.steps[:_SHOWN_STEPS])
        table(("step", "id", "memory", "why"), rows)
    say(f"{'Would change' if done.dry_run else 'Changed'}: {_summary(done)}.")
    if done.change_id:
        say(f"To take it back: winnowed undo {done.change_id}")


def _show_pages(found: Sequence["PageSummary"]) -> None:
    rows = ((page.id, page.kind, page.title, page.count) for page in found)
    table(("id", "kind", "title", "memories"), rows, empty="No pages. `consolidate` makes them.")


def _show_drift(report: "DriftReport") -> None:
    latest = [(series, series.points[-1]) for series in report.series if series.points]
    rows = (
        (s.kind, day(m.at), f"{m.score:.3f}", s.threshold, f"{m.p_value:.3f}", m.drifted)
        for s, m in latest
    )
    too_little = f"Too few memories: two {report.window_days}-day windows need five sessions each."
    table(("kind", "window ends", "score", "threshold", "p", "drifted"), rows, empty=too_little)
    for finding in report.findings:
        say(f"\n{day(finding.measurement.at)}  {finding.summary}\n{finding.advice}")


def _show_maintenance(done: "Maintenance") -> None:
    say(f"Worked {done.jobs} jobs, for {len(done.users)} users.")
    for user in done.users:
        counted = _counts(episodes=user.episodes, drift_findings=len(user.drift))
        parts = filter(None, (_summary(user.consolidation) if user.consolidation else "", counted))
        problems = user.notes.problems if user.notes else ()
        for line in (", ".join(parts), *user.errors, *(f"{p.path}: {p.message}" for p in problems)):
            if line:
                say(f"{user.tenant}/{user.user_id}: {line}")


def _show_checkup(checkup: "Checkup") -> None:
    for fault in checkup.faults:
        whose = f"{fault.tenant}/{fault.user_id}: " if fault.user_id else ""
        say(f"{whose}{fault.message} ({fault.count}). {fault.remedy or 'Repaired.'}")
    if checkup.failed_jobs:
        say(f"{checkup.failed_jobs} jobs have failed. See `winnowed jobs --status failed`.")
    if checkup.rebuilt:
        say(f"Rebuilt the search index of {checkup.rebuilt} users.")
    say(f"The store is sound ({checkup.users} users)." if checkup.ok else "The store has faults.")


def _show_sync(report: "NotesReport") -> None:
    for change in ("added", "edited", "deleted", "conflicts"):
        for path in getattr(report, change):
            say(f"{change:<11}{path}")
    _show_problems(report.problems)
    say(f"{report.folder}: {report.written} notes written, {report.removed} removed.")


def _show_import(report: "NotesImport") -> None:
    _show_problems(report.problems)
    say(
        f"Imported {report.memories} memories and {report.documents} documents; "
        f"{report.skipped} were already stored."
    )


def _show_problems(problems: Sequence["NoteProblem"]) -> None:
    for problem in problems:
        say(f"{problem.path}: {problem.message}")
