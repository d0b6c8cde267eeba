"""Import a file, a folder or a zip archive through a brain's own operations.

Files are read where the caller is, so this works against a server, which never sees a path.
"""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from winnowed.domain.ids import digest
from winnowed.domain.imports import DATE_ORDERS, DateOrder, Origin
from winnowed.domain.zones import zone_named
from winnowed.errors import InputError
from winnowed.transfer.delivery import Delivery
from winnowed.transfer.destination import Destination
from winnowed.transfer.importers.formats import READERS
from winnowed.transfer.importers.records import Failure
from winnowed.transfer.importers.sources import open_sources
from winnowed.transfer.report import ImportReport
from winnowed.transfer.survey import Ask, ImportSurvey, ReadingOptions, survey

__all__ = ["NOBODY", "ImportReport", "Progress", "import_path"]

Stage = Literal["checking", "importing", "reading"]
Progress = Callable[[Stage, int, int | None], None]
"""Told the stage, how many messages it has done, and how many there are, once that is known."""

NOBODY = "none of them"
_MOST_NAMES_SHOWN = 30
_READING_SECONDS = 1.0


def import_path(
    brain: Destination,
    path: str | os.PathLike[str],
    *,
    me: str | Sequence[str] = (),
    format: str | None = None,
    date_order: DateOrder | None = None,
    timezone: str | None = None,
    name: str | None = None,
    dry_run: bool = False,
    wait: bool = True,
    progress: Progress | None = None,
    ask: Ask | None = None,
) -> ImportReport:
    """Import the chats, or the export, in a file, folder or zip archive on this machine.

    Doing it again adds only what is new. The `format` is detected unless it is given.

    `me` is the user's name as a speaker. `timezone` is that of times which state none, and is
    the brain's unless given. Giving either, or `date_order`, mends what was imported otherwise.
    With `wait=False` it returns once all is found by keyword, and the models read in the
    background. `name` is what to call an upload, whose path is a temporary one. A file or
    conversation that cannot be read is listed in `failures`; if nothing can be, that is raised.
    """
    if format not in (None, *READERS) or date_order not in (None, *DATE_ORDERS):
        raise InputError(
            f"The format is one of {', '.join(READERS)}; the date order, {', '.join(DATE_ORDERS)}."
        )
    options = ReadingOptions(format, timezone or brain.settings.timezone, date_order, ask)
    zone, tell = zone_named(options.zone), progress or _stay_silent
    shown = name or os.fspath(path)
    with open_sources(Path(path).expanduser(), shown) as sources:
        found = survey(sources, options, lambda done: tell("checking", done, None))
        if found.failures and not found.size:
            raise InputError("\n".join(map(str, found.failures)))
        if not found.files:
            is_nested = any(source.path.suffix.lower() == ".zip" for source in sources)
            remedy = " It holds other archives: unzip it, and import the folder." * is_nested
            raise InputError(f"{shown}: it holds no chats in a known format.{remedy}")
        names, is_told = _identify_user(
            brain, found, [me] if isinstance(me, str) else me, ask, shown
        )
        report = _report_of(found, names)
        if dry_run:
            return report
        # Named by its content, so that an import which is resumed or mended stays one import.
        id = f"imp_{digest(found.mark, brain.scope.agent_id, brain.scope.project)}"
        file_name = Path(os.path.abspath(shown)).name  # noqa: PTH100
        run = Delivery(
            brain=brain,
            origin=Origin(id=id, name=file_name, formats=tuple(report.formats)),
            report=report,
            zone=zone,
            me={each.casefold() for each in names},
            knows_me=is_told,
            knows_zone=timezone is not None,
            is_local=name is None,
            tell=lambda done: tell("importing", done, found.size),
        )
        tell("importing", 0, found.size)
        run.send_all(found)
    _catch_up(run, wait, tell)
    return report


def _catch_up(run: Delivery, wait: bool, tell: Progress) -> None:
    brain, report, id = run.brain, run.report, run.origin.id
    if not (report.stored or run.earlier):
        return
    finish = partial(brain.finish_import, id, earlier=sorted(run.earlier))
    total = report.stored + report.mended
    if wait:
        tell("reading", 0, total)
        while unread := finish(wait=_READING_SECONDS):
            total = max(total, unread)
            tell("reading", total - unread, total)
    report.unread = 0 if wait else finish()
    for each in brain.imports(id=id) or brain.imports(id=min(run.earlier, default=id)):
        report.id = each.id
        report.memories = each.memories if report.stored or report.mended else 0
        report.me = report.me or list(each.me)
        if each.status == "failed":
            cause = f"some messages are stored, but unread: {each.error} Redo the import."
            report.failures.append(Failure(each.name, None, cause))


def _stay_silent(stage: str, done: int, total: int | None) -> None:
    return None


def _identify_user(
    brain: Destination, found: ImportSurvey, given: Sequence[str], ask: Ask | None, shown: str
) -> tuple[list[str], bool]:
    """Which speakers are the user, and whether the user said so."""
    people = [person for person, _ in (found.speakers + found.users).most_common()]
    wanted = {
        name.casefold() for name in given or (brain.scope.user_id, *brain.settings.owner_names)
    }
    names, is_told = [person for person in people if person.casefold() in wanted], bool(given)
    some = people[:_MOST_NAMES_SHOWN]
    if not names and given and people and wanted != {NOBODY}:
        raise InputError(f"{shown}: nobody there is called {given[0]!r}. It has {some}.")
    if not (names or given) and ask and (found.speakers or len(found.users) > 1):
        answer = ask(f"{shown}: which of these is you?", [*people, NOBODY])
        names, is_told = [person for person in people if person == answer], answer is not None
    if len(found.users) > 1 and not any(name in found.users for name in names):
        raise InputError(
            f"{shown}: it holds the memories of several users ({', '.join(some)}). "
            "Import it once for each, with --user or --me."
        )
    return names, is_told


def _report_of(found: ImportSurvey, names: list[str]) -> ImportReport:
    return ImportReport(
        formats=dict(Counter(file.format for file in found.files)),
        found=found.size,
        speakers=dict(found.speakers.most_common()),
        me=names,
        assumed=list(dict.fromkeys(found.assumed)),
        ignored=dict(found.left_out.ignored),
        unknown=dict(found.left_out.unknown),
        damaged=dict(found.left_out.damaged),
        failures=list(found.failures),
    )
