"""The first pass of an import: read everything and write nothing, so a bad file costs nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo

from winnowed.domain.ids import digest
from winnowed.domain.imports import DateOrder, Timekeeping
from winnowed.domain.scope import check_name
from winnowed.domain.zones import zone_named
from winnowed.errors import InputError
from winnowed.transfer.export.restoring import check_file
from winnowed.transfer.importers.clock import Clock
from winnowed.transfer.importers.days import DateOrderClues
from winnowed.transfer.importers.formats import OWN_EXPORT, READERS, detect, refusal
from winnowed.transfer.importers.records import (
    Failure,
    FilePass,
    ImportedConversation,
    ImportedMemory,
    Item,
)
from winnowed.transfer.importers.sessions import fingerprint
from winnowed.transfer.importers.sources import READABLE_SUFFIXES, SourceFile
from winnowed.write.intake import check_messages

Ask = Callable[[str, Sequence[str]], str | None]
"""Puts a question and its possible answers to the user."""

_ORDERS: tuple[DateOrder, DateOrder] = ("day-first", "month-first")
_AGENTS_FOLDERS = {"tool-results", "agent-tools", "terminals"}


@dataclass(frozen=True, slots=True)
class ReadingOptions:
    format: str | None = None
    zone: str | None = None
    date_order: DateOrder | None = None
    ask: Ask | None = None


@dataclass(frozen=True, slots=True)
class ReadableFile:
    source: SourceFile
    format: str
    times: Timekeeping

    def items(self, zone: tzinfo | None) -> Iterator[Item]:
        reading = FilePass(Clock(zone, DateOrderClues(self.times.date_order)))
        return checked_items(self.source, self.format, reading)


@dataclass(slots=True)
class ImportSurvey:
    files: list[ReadableFile] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    left_out: FilePass = field(default_factory=FilePass)
    size: int = 0
    """Messages and statements to send."""
    speakers: Counter[str] = field(default_factory=Counter)
    """People whom the files do not show to be the user or someone else."""
    users: Counter[str] = field(default_factory=Counter)
    """Whose memories the statements are."""
    assumed: list[str] = field(default_factory=list)
    mark: str = ""
    """The same for the same files, whatever they are called and however their times are read."""

    def include(self, other: "ImportSurvey") -> None:
        self.files += other.files
        self.failures += other.failures
        self.size += other.size
        self.assumed += other.assumed
        self.mark = digest(self.mark, other.mark)
        self.speakers += other.speakers
        self.users += other.users
        self.left_out.ignored += other.left_out.ignored
        self.left_out.unknown += other.left_out.unknown
        self.left_out.damaged += other.left_out.damaged


def survey(
    sources: Sequence[SourceFile], options: ReadingOptions, on_read: Callable[[int], None]
) -> ImportSurvey:
    whole = ImportSurvey()
    for source in sources:
        is_among_others = bool(source.neighbours)
        if is_among_others and source.path.suffix.lower() not in READABLE_SUFFIXES:
            whole.left_out.ignored["file that is not text, CSV or JSON"] += 1
            continue
        if is_among_others and _is_an_agents_own(source):
            whole.left_out.ignored["file that an agent keeps beside its transcripts"] += 1
            continue
        try:
            name = options.format or detect(source)
            if is_among_others and (name is None or _is_empty_list(source, name)):
                whole.left_out.ignored["file that holds no known chat"] += 1
            else:
                whole.include(_survey_file(source, name, options, whole.size, on_read))
        except InputError as error:
            whole.failures.append(Failure(source.name, None, str(error)))
    return whole


def _is_an_agents_own(source: SourceFile) -> bool:
    """What a coding agent has read or noted may look like a chat, but the user never said it."""
    if not _AGENTS_FOLDERS.isdisjoint(source.path.parts[-3:-1]):
        return True
    if "memory" not in source.path.parts[-3:-1] or source.path.suffix != ".md":
        return False
    project = next(up for up in source.path.parents if up.name == "memory").parent
    logs = (path for path in source.neighbours if path.suffix == ".jsonl")
    return ".claude" in project.parts or any(path.parent == project for path in logs)


def _is_empty_list(source: SourceFile, name: str) -> bool:
    """An export has such files for what was never used, and they are not its chats."""
    if name != "messages":
        return False
    with source.text("replace") as stream:
        return "".join(stream.read(100).split()) == "[]"


def checked_items(source: SourceFile, name: str, reading: FilePass) -> Iterator[Item]:
    """A file's items, with each conversation that `extract` would refuse turned into a failure."""
    for item in READERS[name](source, reading):
        if isinstance(item, ImportedConversation):
            try:
                check_name("its id", item.session_id)
                for batch in item.batches():
                    check_messages(batch, set())
            except InputError as error:
                yield Failure(source.name, item.name, str(error))
                continue
        yield item


def _survey_file(
    source: SourceFile,
    name: str | None,
    options: ReadingOptions,
    before: int,
    on_read: Callable[[int], None],
) -> ImportSurvey:
    if name is None:
        raise InputError(refusal(source))
    if name == OWN_EXPORT:
        return ImportSurvey([ReadableFile(source, name, Timekeeping())], size=check_file(source))
    found = _read_through(source, name, options, before, on_read)
    days = found.left_out.clock.days
    order = _date_order(source, found.left_out, options)
    if order == "year-first" and days.order is None:  # It was read as another order so far.
        found = _read_through(source, name, replace(options, date_order=order), before, on_read)
    unread = found.left_out.unknown + found.left_out.damaged
    if unread and not found.size and not found.failures and not found.left_out.ignored:
        raise InputError(f"nothing in it can be read as {name}: {', '.join(list(unread)[:5])}.")
    year_may_lead = found.left_out.year_may_lead or order == "year-first"
    allowed = tuple(each for each in days.possible if year_may_lead or each != "year-first")
    orders = allowed if order and len(allowed) > 1 else ()
    anchor = found.left_out.clock.anchor
    times = Timekeeping(anchor=anchor, zone=options.zone, date_order=order, orders=orders)
    found.files.append(ReadableFile(source, name, times))
    if orders and options.date_order is None:
        found.assumed.append(f"dates are {order}")
    if not source.encoding.startswith("utf"):
        found.assumed.append(f"text is in {source.encoding}")
    return found


def _read_through(
    source: SourceFile,
    name: str,
    options: ReadingOptions,
    before: int,
    on_read: Callable[[int], None],
) -> ImportSurvey:
    found = ImportSurvey(
        left_out=FilePass(Clock(zone_named(options.zone), DateOrderClues(options.date_order)))
    )
    for item in checked_items(source, name, found.left_out):
        if isinstance(item, Failure):
            found.failures.append(item)
        elif isinstance(item, ImportedMemory):
            found.size += 1
            found.users.update([item.user] if item.user else [])
            found.mark = digest(found.mark, fingerprint({"content": item.text}))
        else:
            found.size += len(item.messages)
            found.speakers.update(item.undecided_speakers())
            ends = (each | {"at": None} for each in (*item.messages[:1], *item.messages[-1:]))
            found.mark = digest(found.mark, str(found.size), *map(fingerprint, ends))
        on_read(before + found.size)
    return found


def _date_order(source: SourceFile, reading: FilePass, options: ReadingOptions) -> DateOrder | None:
    """One date such as 25/12 settles the order for the whole file. With none, it is a question."""
    days = reading.clock.days
    if days.first is None:
        return None
    if days.order in days.misfits:
        raise InputError(f"the date {days.misfits[days.order]!r} is not {days.order}.")
    order = days.order or days.likeliest(
        in_sequence=reading.in_sequence, year_may_lead=reading.year_may_lead
    )
    if order:
        return order
    if not set(_ORDERS) & set(days.possible):
        first, second = (days.misfits[each] for each in _ORDERS)
        raise InputError(f"it mixes {second} with {first}, so its dates cannot be read.")
    question = f"does the day or the month come first in {days.doubt}?"
    answer = options.ask(f"{source.name}: {question}", _ORDERS) if options.ask else None
    for order in _ORDERS:
        if answer == order:
            return order
    raise InputError(f"{question} Give --date-order day-first or --date-order month-first.")
