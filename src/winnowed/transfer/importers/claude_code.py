"""Claude Code's transcripts: one JSON record a line, linked to its parent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from winnowed.transfer.importers.harness import split_plan, typed_text
from winnowed.transfer.importers.json_stream import log_records
from winnowed.transfer.importers.records import (
    FilePass,
    ImportedConversation,
    RawMessage,
    listing,
    mapping,
    string,
    text_blocks,
)
from winnowed.transfer.importers.sources import SourceFile
from winnowed.transfer.importers.tool_use import ToolUse

_BOOKKEEPING = (
    *("system", "summary", "progress", "attachment", "file-history-snapshot", "queue-operation"),
    *("custom-title", "ai-title", "last-prompt", "tag", "agent-name", "permission-mode", "pr-link"),
    *("atis-latch", "call-started", "cost-state", "mode", "tools-used"),
)
_TITLES = ("customTitle", "aiTitle")
_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_REJECTED, _FEEDBACK = "The user doesn't want to proceed with this tool use", "the user said:\n"


@dataclass(slots=True)
class _Record:
    parent: str
    messages: list[RawMessage]
    answered_in: str = ""
    """The session that a reply was written in. A fork's file opens with another session's turns."""


@dataclass(slots=True)
class _Session:
    """A session's records in file order."""

    directory: str | None = None
    titles: dict[str, str] = field(default_factory=dict)
    positions: dict[str, int] = field(default_factory=dict)
    records: list[_Record] = field(default_factory=list)
    last_turn: int = -1
    tools: ToolUse = field(default_factory=ToolUse)
    callers: dict[str, _Record] = field(default_factory=dict)
    """The record that holds each tool call."""


def recognises(paths: set[str]) -> bool:
    is_log = not paths.isdisjoint(("leafUuid", "parentUuid", "type=file-history-snapshot"))
    return is_log or ({"sessionId", "type"} <= paths and "role" not in paths)


def read(source: SourceFile, reading: FilePass) -> Iterator[ImportedConversation]:
    log = ClaudeCodeLog(source.path, reading)
    for record in log_records(source, reading):
        log.take(record)
    yield from log.conversations()


class ClaudeCodeLog:
    """The records of one file so far."""

    def __init__(self, path: PurePath, reading: FilePass) -> None:
        self._reading = reading
        self._sessions: dict[str, _Session] = {}
        self._session_id = path.stem
        self._is_subagent = path.parent.name == "subagents"

    def take(self, record: Mapping[str, Any]) -> None:
        self._session_id = string(record.get("sessionId")) or self._session_id
        if record.get("isSidechain") or self._is_subagent:
            self._reading.ignored["subagent record"] += 1
        else:
            _add(self._sessions.setdefault(self._session_id, _Session()), record, self._reading)

    def conversations(self) -> Iterator[ImportedConversation]:
        for own_id, session in self._sessions.items():
            for session_id, messages in _live_messages(session, own_id, self._reading).items():
                title = _title(session) if session_id == own_id else {}
                yield ImportedConversation(
                    session_id=session_id,
                    name=session_id,
                    messages=messages,
                    metadata={"source": "claude-code", **title},
                    directory=session.directory,
                )


def _title(session: _Session) -> dict[str, str]:
    """The one that the user gave, or else the latest that Claude Code wrote."""
    return next(({"title": session.titles[key]} for key in _TITLES if key in session.titles), {})


def _as_turn(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """What the user types while the agent is working is logged only as an attachment."""
    queued = mapping(record.get("attachment"))
    if queued.get("type") != "queued_command" or queued.get("commandMode", "prompt") != "prompt":
        return record
    flags = {key: queued[key] for key in ("origin", "isMeta") if key in queued}
    return {**record, **flags, "type": "user", "message": {"content": queued.get("prompt")}}


def _add(session: _Session, record: Mapping[str, Any], reading: FilePass) -> None:
    record = _as_turn(record)
    kind, key = record.get("type"), string(record.get("uuid"))
    is_turn = kind in ("user", "assistant")
    if is_turn and "content" not in mapping(record.get("message")):
        reading.damaged["turn with no content"] += 1
        return
    if key in session.positions:
        reading.ignored["repeated record"] += 1
        return
    if not is_turn and kind not in _BOOKKEEPING and not string(kind).startswith("api-request"):
        reading.note_unknown(kind)
    session.titles |= {name: title for name in _TITLES if (title := string(record.get(name)))}
    if key:
        session.positions[key] = len(session.records)
    session.directory = session.directory or string(record.get("cwd")) or None
    added = _Record(string(record.get("parentUuid") or record.get("logicalParentUuid")), [])
    if is_turn:
        session.last_turn = len(session.records)
        added.answered_in = string(record.get("requestSessionId"))
        added.messages = _messages(session, added, record, reading)
    session.records.append(added)


def _messages(
    session: _Session, added: _Record, record: Mapping[str, Any], reading: FilePass
) -> list[RawMessage]:
    role, content = record["type"], record["message"]["content"]
    found: list[RawMessage | None] = []
    calls: list[RawMessage] = []
    for block in map(mapping, listing(content)):
        if block.get("type") == "tool_use":
            id, name = string(block.get("id")), string(block.get("name"))
            calls += session.tools.call(id, name, block.get("input"), session.directory)
            session.callers[id] = added
        elif block.get("type") == "tool_result":
            found += _from_result(session, block, record)
    is_human = mapping(record.get("origin")).get("kind", "human") == "human"
    is_said = is_human and not any(record.get(flag) for flag in _NOT_SAID)
    text = typed_text(text_blocks(content, "text")) if is_said else ""
    if text and role == "assistant":
        found.append(session.tools.sources_of(text))
    text, plan = split_plan(text) if role == "user" else (text, "")
    if text or calls:
        found.append({"role": role, "content": text} | ({"tool_calls": calls} if calls else {}))
    if plan:
        found.append({"role": "assistant", "content": plan})
    if not any(found):
        reading.ignored["tool or harness record"] += 1
        return []
    stamp = {"id": string(record.get("uuid")), "at": reading.time(record.get("timestamp"))}
    return [message | stamp for message in found if message]


def _from_result(
    session: _Session, block: Mapping[str, Any], record: Mapping[str, Any]
) -> Iterator[RawMessage | None]:
    """What the user types on rejecting a call, or in answer to a question, comes as a result."""
    id, output = string(block.get("tool_use_id")), text_blocks(block.get("content"), "text")
    text, caller = "\n".join(output), session.callers.pop(id, None)
    details = mapping(record.get("toolUseResult"))
    is_rejected = block.get("is_error") is True and text.startswith(_REJECTED)
    feedback = string(record.get("userFeedback") or details.get("userFeedback"))
    answers = mapping(details.get("answers"))
    if is_rejected or feedback:
        for message in caller.messages if caller and block.get("is_error") else ():
            message["tool_calls"] = [c for c in message.get("tool_calls", ()) if c["id"] != id]
        if typed := typed_text([feedback or text.partition(_FEEDBACK)[2]]):
            yield {"role": "user", "content": typed}
    elif answers:
        for question, answer in answers.items():
            yield {"role": "assistant", "content": question}
            yield {"role": "user", "content": ", ".join(map(string, listing(answer) or [answer]))}
    elif result := session.tools.result(id, text, block.get("is_error") is True):
        # Calls made together branch, and the live chain passes through only one of the results.
        if caller:
            caller.messages.append(result | {"id": string(record.get("uuid"))})
        else:
            yield result


def _live_messages(
    session: _Session, own_id: str, reading: FilePass
) -> dict[str, list[RawMessage]]:
    """Follow parents back from the last turn, which passes over what a rewind abandoned.

    Where a link is missing, as after a compaction, the record before it in the file is next.
    """
    live: list[tuple[str, _Record]] = []
    position, session_id = session.last_turn, own_id
    while position >= 0:
        record = session.records[position]
        session_id = record.answered_in or session_id
        live.append((session_id, record))
        parent = session.positions.get(record.parent, position - 1)
        if parent >= position:
            reading.damaged["parent loop"] += 1
        position = min(parent, position - 1)
    by_session: dict[str, list[RawMessage]] = {}
    for session_id, record in reversed(live):
        for message in record.messages:
            if message["content"] or message.get("tool_calls"):
                by_session.setdefault(session_id, []).append(message)
    spoken = sum(bool(record.messages) for record in session.records)
    if abandoned := spoken - sum(bool(record.messages) for _, record in live):
        reading.ignored["turn on an abandoned branch"] += abandoned
    return by_session
