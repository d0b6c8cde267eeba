"""The first pass of an import: read everything and write nothing, so a bad file costs nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo

from winnowed.domain.scope import check_name
from winnowed.errors import InputError
from winnowed.exchange.export.restoring import check_file
from winnowed.exchange.importers.clock import Clock, DateOrder
from winnowed.exchange.importers.formats import OWN_EXPORT, READERS, detect
from winnowed.exchange.importers.records import Conversation, Failure, Item, Reading, Statement
from winnowed.exchange.importers.sources import READABLE_SUFFIXES, Source
from winnowed.write.intake import check_messages

Ask = Callable[[str, Sequence[str]], str | None]
"""Puts a question and its possible answers to the user."""

_ORDERS: tuple[DateOrder, DateOrder] = ("day-first", "month-first")


@dataclass(frozen=True, slots=True)
class Options:
    format: str | None = None
    zone: tzinfo | None = None
    date_order: DateOrder | None = None
    ask: Ask | None = None


@dataclass(frozen=True, slots=True)
class ReadableFile:
    source: Source
    format: str
    date_order: DateOrder | None


@dataclass(slots=True)
class Survey:
    files: list[ReadableFile] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    left_out: Reading = field(default_factory=Reading)
    size: int = 0
    """Messages and statements to send."""
    speakers: Counter[str] = field(default_factory=Counter)
    """People whom the files do not show to be the user or someone else."""
    users: Counter[str] = field(default_factory=Counter)
    """Whose memories the statements are."""

    def include(self, other: "Survey") -> None:
        self.files += other.files
        self.failures += other.failures
        self.size += other.size
        self.speakers += other.speakers
        self.users += other.users
        self.left_out.ignored += other.left_out.ignored
        self.left_out.unknown += other.left_out.unknown
        self.left_out.damaged += other.left_out.damaged


def survey(sources: Sequence[Source], options: Options, on_read: Callable[[int], None]) -> Survey:
    whole = Survey()
    for source in sources:
        is_among_others = bool(source.neighbours)
        if is_among_others and source.path.suffix.lower() not in READABLE_SUFFIXES:
            whole.left_out.ignored["file that is not text or JSON"] += 1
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


def _is_empty_list(source: Source, name: str) -> bool:
    """An export has such files for what was never used, and they are not its chats."""
    if name != "messages":
        return False
    with source.text("replace") as stream:
        return "".join(stream.read(100).split()) == "[]"


def checked_items(source: Source, name: str, reading: Reading) -> Iterator[Item]:
    """A file's items, with each conversation that `extract` would refuse turned into a failure."""
    for item in READERS[name](source, reading):
        if isinstance(item, Conversation):
            try:
                check_name("its id", item.session_id)
                for batch in item.batches():
                    check_messages(batch, set())
            except InputError as error:
                yield Failure(source.name, item.name, str(error))
                continue
        yield item


def _survey_file(
    source: Source, name: str | None, options: Options, before: int, on_read: Callable[[int], None]
) -> Survey:
    if name is None:
        raise InputError(
            f"it is empty, or in none of the known formats ({', '.join(READERS)}). "
            "To store a document, use `winnowed ingest`."
        )
    if name == OWN_EXPORT:
        return Survey([ReadableFile(source, name, None)], size=check_file(source))
    found = Survey(left_out=Reading(Clock(options.zone, options.date_order)))
    for item in checked_items(source, name, found.left_out):
        if isinstance(item, Failure):
            found.failures.append(item)
        elif isinstance(item, Statement):
            found.size += 1
            found.users.update([item.user] if item.user else [])
        else:
            found.size += len(item.messages)
            found.speakers.update(item.undecided_speakers())
        on_read(before + found.size)
    unread = found.left_out.unknown + found.left_out.damaged
    if unread and not found.size and not found.failures and not found.left_out.ignored:
        raise InputError(f"nothing in it can be read as {name}: {', '.join(list(unread)[:5])}.")
    found.files.append(
        ReadableFile(source, name, _date_order(source, found.left_out.clock, options))
    )
    return found


def _date_order(source: Source, clock: Clock, options: Options) -> DateOrder | None:
    """One date such as 25/12 settles the order for the whole file. With none, it is a question."""
    if len(clock.proofs) == 1:
        return next(iter(clock.proofs))
    if clock.order or clock.doubt is None:
        return clock.order
    if clock.proofs:
        first, second = clock.proofs.values()
        raise InputError(f"it mixes {first} with {second}, so {clock.doubt} cannot be read.")
    question = f"does the day or the month come first in {clock.doubt}?"
    answer = options.ask(f"{source.name}: {question}", _ORDERS) if options.ask else None
    for order in _ORDERS:
        if answer == order:
            return order
    raise InputError(f"{question} Give --date-order day-first or --date-order month-first.")
