"""Telegram Desktop's `result.json`: one chat, or all of an account's."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta, timezone
from itertools import chain, takewhile
from typing import Any

from winnowed.transfer.importers.json_stream import END, walk
from winnowed.transfer.importers.records import (
    FilePass,
    ImportedConversation,
    RawMessage,
    mapping,
    string,
)
from winnowed.transfer.importers.sessions import by_day
from winnowed.transfer.importers.sources import SourceFile
from winnowed.transfer.importers.speakers import as_person

_STREAMED = (
    "",
    "messages",
    *(
        group + inner
        for group in ("chats", "left_chats")
        for inner in ("", ".list", ".list.item", ".list.item.messages")
    ),
)
_SIGNS = ("messages.date_unixtime", "messages.from_id", "messages.actor_id", "chats.list")


def recognises(paths: set[str]) -> bool:
    return not paths.isdisjoint((*_SIGNS, "personal_information.user_id"))


def read(source: SourceFile, reading: FilePass) -> Iterator[ImportedConversation]:
    owner, title = None, ""
    values = walk(source, _STREAMED)
    for path, value in values:
        if path == "personal_information":
            owner = string(mapping(value).get("user_id"))
        elif path == "name" or path.endswith("list.item.name"):
            title = string(value)
        elif path.endswith("messages.item"):
            rest = takewhile(lambda record: record is not END, (record for _, record in values))
            found = (_message(mapping(record), owner, reading) for record in chain([value], rest))
            yield from by_day(filter(None, found), "telegram", title or "Telegram")
            title = ""


def _message(record: Mapping[str, Any], owner: str | None, reading: FilePass) -> RawMessage | None:
    written = record.get("text")
    parts = written if isinstance(written, list) else [written]
    text = "".join(string(part) or string(mapping(part).get("text")) for part in parts)
    if record.get("type") not in ("message", "service"):
        reading.note_unknown(record.get("type"))
        return None
    if record["type"] == "service" or not text.strip():
        reading.ignored["notice or attachment"] += 1
        return None
    # A forwarded message holds the words of whoever wrote it first.
    is_forwarded = "forwarded_from" in record
    message = as_person(string(record.get("forwarded_from" if is_forwarded else "from")))
    if owner and not is_forwarded:
        # Older exports give the number alone.
        message["owner"] = string(record.get("from_id")).removeprefix("user") == owner
    return message | {"content": text, "id": string(record.get("id")), "at": _time(record, reading)}


def _time(record: Mapping[str, Any], reading: FilePass) -> datetime | None:
    """`date` is local and `date_unixtime` is not, so the two give the user's offset."""
    instant, local = reading.time(record.get("date_unixtime")), reading.time(record.get("date"))
    if instant is None or local is None:
        return instant or local
    offset = local.replace(tzinfo=timezone(timedelta())) - instant
    is_real = abs(offset) <= timedelta(hours=14) and not offset % timedelta(minutes=15)
    return instant.astimezone(timezone(offset)) if is_real else instant
