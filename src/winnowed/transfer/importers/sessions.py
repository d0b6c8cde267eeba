"""Session ids for messages that come with none."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from itertools import islice

from winnowed.domain.ids import digest
from winnowed.domain.imports import DateOrder, reordered
from winnowed.text.redaction import redact
from winnowed.transfer.importers.clock import as_written
from winnowed.transfer.importers.records import ImportedConversation, RawMessage
from winnowed.transfer.importers.sources import SourceFile

_DISTINCTIVE_CHARS = 40
MOST_HELD_MESSAGES = 10_000
MOST_HELD_CHARS = 20_000_000


def fingerprint(message: RawMessage) -> str:
    """A name for a message that reveals no secret in it, and that a change of zone leaves alone."""
    text = redact(str(message.get("content"))[:2_000], {}).text
    at = as_written(message["at"]).isoformat() if message.get("at") else None
    parts = (str(message.get("name")), text, at)
    return digest(*(part and part.encode(errors="replace").decode() for part in parts))


def name_by_opening(messages: list[RawMessage], file_name: str) -> str:
    """An id that stays the same when the file grows and, if its opening is its own, is renamed."""
    spoken = (m for m in messages if str(m.get("role")).lower() not in ("system", "developer"))
    first = next(spoken, {})
    is_distinctive = first.get("at") or len(str(first.get("content"))) >= _DISTINCTIVE_CHARS
    return f"import:{digest(fingerprint(first), None if is_distinctive else ascii(file_name))}"


def as_one_session(
    messages: Iterator[RawMessage], source: SourceFile, format: str
) -> Iterator[ImportedConversation]:
    session_id, name = None, source.path.name
    while held := list(islice(messages, MOST_HELD_MESSAGES)):
        session_id = session_id or name_by_opening(held, name)
        metadata = {"source": format, "title": source.path.stem}
        yield ImportedConversation(
            session_id=session_id, name=name, messages=held, metadata=metadata
        )


def is_named_by_opening(conversation: ImportedConversation) -> bool:
    return conversation.session_id.startswith(("whatsapp:", "telegram:", "import:"))


def under_order(
    conversation: ImportedConversation, order: DateOrder, other: DateOrder
) -> ImportedConversation | None:
    """The conversation with the ids that another date order gives it, and with its own times."""
    said = conversation.messages
    misread = [
        each | {"at": each.get("at") and reordered(each["at"], order, other)} for each in said
    ]
    if not misread[0]["at"]:
        return None
    if not conversation.session_id.startswith("whatsapp:"):
        return replace(conversation, session_id=name_by_opening(misread, ""))
    days = list(by_day((each | {"id": None} for each in misread), "whatsapp", ""))
    ids = (each["id"] for day in days for each in day.messages)
    renamed = [each | {"id": id} for each, id in zip(said, ids, strict=True)]
    return replace(conversation, session_id=days[0].session_id, messages=renamed)


def by_day(
    messages: Iterable[RawMessage], source: str, title: str, chat: str | None = None
) -> Iterator[ImportedConversation]:
    """Cut a chat that never ends into a session for each day, and give every message an id."""
    session_id, day = "", None
    held: list[RawMessage] = []
    size = 0
    repeats: Counter[str] = Counter()

    def flush() -> Iterator[ImportedConversation]:
        if held:
            metadata = {"source": source, "title": title}
            name = f"{title}, {day}" if day else title
            yield ImportedConversation(
                session_id=session_id, name=name, messages=held, metadata=metadata
            )

    for message in messages:
        said_on: date | None = as_written(message["at"]).date() if message["at"] else day
        is_new_day = said_on != day or not session_id
        if is_new_day or len(held) >= MOST_HELD_MESSAGES or size >= MOST_HELD_CHARS:
            yield from flush()
            held, size = [], 0
        if is_new_day:
            day = said_on
            session_id = f"{source}:{chat or fingerprint(message)[:12]}:{day}"
            repeats.clear()
        if not message.get("id"):
            mark = fingerprint(message)[:12]
            repeats[mark] += 1
            message["id"] = f"{mark}-{repeats[mark]}"
        held.append(message)
        size += len(message["content"])
    yield from flush()
