"""Session ids for messages that come with none."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date

from winnowed.domain.ids import digest
from winnowed.exchange.importers.clock import as_written
from winnowed.exchange.importers.records import Conversation, RawMessage
from winnowed.text.redaction import redact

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


def by_day(
    messages: Iterable[RawMessage], source: str, title: str, chat: str | None = None
) -> Iterator[Conversation]:
    """Cut a chat that never ends into a session for each day, and give every message an id."""
    session_id, day = "", None
    held: list[RawMessage] = []
    size = 0
    repeats: Counter[str] = Counter()

    def flush() -> Iterator[Conversation]:
        if held:
            metadata = {"source": source, "title": title}
            name = f"{title}, {day}" if day else title
            yield Conversation(session_id=session_id, name=name, messages=held, metadata=metadata)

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
