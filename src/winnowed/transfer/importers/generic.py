"""Messages as JSON or JSON Lines, bare or grouped in conversations, and the browser's capture."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

from winnowed.errors import InputError
from winnowed.transfer.importers.json_stream import END, parse_line, walk
from winnowed.transfer.importers.records import (
    Failure,
    FilePass,
    ImportedConversation,
    Item,
    RawMessage,
    listing,
    mapping,
    string,
)
from winnowed.transfer.importers.sessions import (
    MOST_HELD_CHARS,
    MOST_HELD_MESSAGES,
    name_by_opening,
)
from winnowed.transfer.importers.sources import SourceFile
from winnowed.transfer.importers.speakers import as_speaker
from winnowed.write.intake import check_messages

_SPEAKER = ("name", "speaker", "sender", "author", "from")
_CONTENT = ("content", "text", "message", "value", "parts")
_TIME = ("at", "timestamp", "created_at", "createdat", "create_time", "date", "datetime", "time")
_SESSION = ("session_id", "conversation_id", "conv_id", "sessionid", "conversationid")
_MESSAGES = ("messages", "conversations", "conversation", "turns")
_WRAPPERS = ("conversations", "sessions", "data")
_KNOWN_PARTS = ("text", "refusal", "_result", "_use", "thinking", "image", "_url", "audio", "file")
_PASSED_ON = ("id", "owner", "metadata", "tool_calls", "function_call", "refusal", "audio")


def recognises(paths: set[str]) -> bool:
    keys = {path.lower().rpartition(".")[2] for path in paths}
    is_spoken = not keys.isdisjoint(_SPEAKER[1:]) and not keys.isdisjoint(_CONTENT)
    return "messages" in keys or is_spoken or ("role" in keys and not keys.isdisjoint(_CONTENT))


def read(source: SourceFile, reading: FilePass) -> Iterator[Item]:
    return read_records(_records(source), source, reading)


def read_records(
    records: Iterator[tuple[str, Any]], source: SourceFile, reading: FilePass
) -> Iterator[Item]:
    """Messages or conversations, each with where it stands in the file."""
    loose = _LooseMessages(source.path.name)
    for number, (where, record) in enumerate(records, 1):
        fields = _fields(record)
        if isinstance(_first(fields, _MESSAGES), list):
            try:
                yield _conversation(record, reading, source.path.name)
            except InputError as error:
                name = string(_first(fields, ("title", "name", *_SESSION, "id"))) or f"#{number}"
                yield Failure(source.name, name, str(error))
        else:
            loose.add(string(_first(fields, _SESSION)), _message(record, reading, where))
            if loose.is_full:
                yield from loose.flush()
    yield from loose.flush()


def read_capture(payload: Mapping[str, Any]) -> ImportedConversation:
    """What a browser extension sends: `{source, url, conversation_id, messages}`."""
    if not isinstance(payload.get("messages"), list):
        raise InputError("A capture needs a list of `messages`.")
    reading = FilePass()
    conversation = _conversation(payload, reading, "capture")
    days = reading.clock.days
    if days.doubt and not days.is_dotted:
        raise InputError(f"The date {days.doubt!r} can be read in two ways. Write it as ISO 8601.")
    return conversation


def _conversation(
    record: Mapping[str, Any], reading: FilePass, file_name: str
) -> ImportedConversation:
    fields = _fields(record)
    listed = enumerate(_first(fields, _MESSAGES), 1)
    messages = [_message(message, reading, f"message {number}") for number, message in listed]
    given, site = string(_first(fields, (*_SESSION, "id"))), string(fields.get("source"))
    session_id = f"{site}:{given}" if site and given else given
    title = string(_first(fields, ("title", "name")))
    described = {"source": site, "title": title, "url": _page(string(fields.get("url")))}
    return ImportedConversation(
        session_id=session_id or name_by_opening(messages, file_name),
        name=title or given or file_name,
        messages=messages,
        at=reading.clock.read(_first(fields, _TIME)),
        metadata={**mapping(fields.get("metadata")), **{k: v for k, v in described.items() if v}},
    )


def _page(url: str) -> str:
    """The page's address, without the query and fragment, where sites put tokens."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = None
    if url and (parts is None or parts.scheme not in ("http", "https")):
        raise InputError("`url` must be an http or https address.")
    return parts._replace(query="", fragment="").geturl() if parts else ""


def _records(source: SourceFile) -> Iterator[tuple[str, Any]]:
    """Each top-level message or conversation, and where it stands."""
    if _is_json_lines(source):
        for number, line in source.lines():
            if line.strip():
                if (record := parse_line(line)) is None:
                    raise InputError(f"line {number} is cut off, or is not valid JSON.")
                yield f"line {number}", {"messages": record} if isinstance(record, list) else record
        return
    rest: dict[str, Any] = {}
    listed = 0
    for path, value in walk(source, ("", *_WRAPPERS)):
        if path == "item" or path.endswith(".item"):
            listed += 1
            yield f"message {listed}", {"messages": value} if isinstance(value, list) else value
        elif value is not END:
            rest[path.rpartition(".")[2]] = value
        elif not path:
            if rest and not listed:
                yield "message 1", rest
            rest = {}


def _is_json_lines(source: SourceFile) -> bool:
    lines = (line for _, line in source.lines() if line.strip())
    with source.text() as stream:
        is_one_long_line = "\n" not in stream.read(1_000_000).lstrip()
    if is_one_long_line and source.path.suffix not in (".jsonl", ".ndjson"):
        return False
    return parse_line(next(lines, "")) is not None and next(lines, None) is not None


def _fields(record: object) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in mapping(record).items()}


def _first(fields: Mapping[str, Any], keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _message(record: object, reading: FilePass, where: str) -> RawMessage:
    fields = _fields(record)
    message = {key: fields[key] for key in _PASSED_ON if key in fields}
    speaker = _first(fields, _SPEAKER)
    if "role" in fields:
        message |= {"role": fields["role"], "name": string(speaker).strip() or None}
    elif string(speaker).strip():
        message |= as_speaker(string(speaker))
    else:
        raise InputError(f"{where} is not an object with a `role` and `content`.")
    if any(key in fields for key in _CONTENT):
        content = _first(fields, _CONTENT)
        message["content"] = str(content) if isinstance(content, int | float) else content
        for kind in (string(mapping(part).get("type")) for part in listing(content)):
            if kind and not kind.endswith(_KNOWN_PARTS):
                reading.note_unknown(f"part {kind}")
    try:
        message["at"] = reading.clock.read(_first(fields, _TIME))
        check_messages([message], set())
    except InputError as error:
        raise type(error)(f"{where}: {str(error).removeprefix('Message 1: ')}") from None
    return message


@dataclass(slots=True)
class _LooseMessages:
    """Gathers top-level messages by session, holding only so many at a time."""

    file_name: str
    held: dict[str, list[RawMessage]] = field(default_factory=dict)
    count: int = 0
    size: int = 0
    unnamed: str | None = None

    @property
    def is_full(self) -> bool:
        return self.count >= MOST_HELD_MESSAGES or self.size >= MOST_HELD_CHARS

    def add(self, session_id: str, message: RawMessage) -> None:
        self.held.setdefault(session_id, []).append(message)
        self.count += 1
        self.size += len(str(message.get("content")))

    def flush(self) -> Iterator[ImportedConversation]:
        held, self.held, self.count, self.size = self.held, {}, 0, 0
        for given, messages in held.items():
            if not given:
                self.unnamed = self.unnamed or name_by_opening(messages, self.file_name)
            session_id = given or str(self.unnamed)
            yield ImportedConversation(
                session_id=session_id,
                name=given or self.file_name,
                messages=messages,
                metadata={} if given else {"title": PurePath(self.file_name).stem},
            )
