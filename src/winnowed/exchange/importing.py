"""Import a file, a folder or a zip archive through a brain's own operations.

Files are read where the caller is, so this works against a server, which never sees a path.
"""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from winnowed.domain.zones import zone_named
from winnowed.errors import InputError
from winnowed.exchange.delivery import Delivery, ImportReport
from winnowed.exchange.destination import Destination
from winnowed.exchange.importers.clock import DateOrder
from winnowed.exchange.importers.formats import READERS
from winnowed.exchange.importers.sources import open_sources
from winnowed.exchange.survey import Ask, Options, Survey, survey

__all__ = ["NOBODY", "ImportReport", "Progress", "import_path"]

Progress = Callable[[Literal["checking", "importing"], int, int | None], None]
"""Told the stage, how many messages it has done, and how many there are, once that is known."""

NOBODY = "none of them"
_MOST_NAMES_SHOWN = 12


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
    progress: Progress | None = None,
    ask: Ask | None = None,
) -> ImportReport:
    """Import the chats in a file, folder or zip archive. Doing it again adds only what is new.

    `me` is the user's name as a speaker. `timezone` is that of times which state none, and is
    the brain's unless given. `name` is what to call an upload, whose path is a temporary one. A
    file or conversation that cannot be read is listed in `failures`; if nothing can be, that is
    raised.
    """
    if format not in (None, *READERS) or date_order not in (None, "day-first", "month-first"):
        raise InputError(
            f"The format is one of {', '.join(READERS)}; the date order, day-first or month-first."
        )
    zone = zone_named(timezone or brain.settings.timezone)
    options, tell = Options(format, zone, date_order, ask), progress or _stay_silent
    shown = name or os.fspath(path)
    with open_sources(Path(path).expanduser(), shown) as sources:
        found = survey(sources, options, lambda done: tell("checking", done, None))
        if found.failures and not found.size:
            raise InputError("\n".join(map(str, found.failures)))
        if not found.files:
            is_nested = any(source.path.suffix.lower() == ".zip" for source in sources)
            remedy = " It holds other archives: unzip it, and import the folder." * is_nested
            raise InputError(f"{shown}: it holds no chats in a known format.{remedy}")
        names = _identify_user(brain, found, [me] if isinstance(me, str) else me, ask, shown)
        run = Delivery(
            brain,
            _report_of(found, names),
            {each.casefold() for each in names},
            is_local=name is None,
        )
        if not dry_run:
            tell("importing", 0, found.size)
            run.send_all(found, options.zone, lambda done: tell("importing", done, found.size))
    return run.report


def _stay_silent(stage: str, done: int, total: int | None) -> None:
    return None


def _identify_user(
    brain: Destination, found: Survey, given: Sequence[str], ask: Ask | None, shown: str
) -> list[str]:
    """Which speakers are the user. It is settled first, since stored messages do not change."""
    people = [person for person, _ in (found.speakers + found.users).most_common()]
    wanted = {
        name.casefold() for name in given or (brain.scope.user_id, *brain.settings.owner_names)
    }
    names = [person for person in people if person.casefold() in wanted]
    choices = people[:_MOST_NAMES_SHOWN]
    if not names and given and people:
        raise InputError(f"{shown}: nobody there is called {given[0]!r}. It has {choices}.")
    if not names and ask and (found.speakers or len(found.users) > 1):
        answer = ask(f"{shown}: which of these is you?", [*choices, NOBODY])
        names = [person for person in people if person == answer]
    if len(found.users) > 1 and not any(name in found.users for name in names):
        raise InputError(
            f"{shown}: it holds the memories of several users ({', '.join(choices)}). "
            "Import it once for each, with --user or --me."
        )
    return names


def _report_of(found: Survey, names: list[str]) -> ImportReport:
    return ImportReport(
        formats=dict(Counter(file.format for file in found.files)),
        found=found.size,
        speakers=dict(found.speakers.most_common()),
        me=names,
        ignored=dict(found.left_out.ignored),
        unknown=dict(found.left_out.unknown),
        damaged=dict(found.left_out.damaged),
        failures=list(found.failures),
    )
