"""Codex's rollout files: one JSON record a line, in order."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from winnowed.text.commands import exit_status
from winnowed.transfer.importers.codex_scripts import Scripts
from winnowed.transfer.importers.harness import typed_text
from winnowed.transfer.importers.json_stream import log_records
from winnowed.transfer.importers.records import (
    FilePass,
    ImportedConversation,
    RawMessage,
    mapping,
    string,
    text_blocks,
)
from winnowed.transfer.importers.sources import SourceFile
from winnowed.transfer.importers.tool_use import ToolUse

# An `event_msg` repeats, for the terminal, what a `response_item` already holds.
_BOOKKEEPING = (
    *("event_msg", "turn_context", "compacted", "world_state", "token_usage_record"),
    *("security_risk_score", "inter_agent_communication", "inter_agent_communication_metadata"),
)
# Editors put the open files and the selection above this heading.
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)


def recognises(paths: set[str]) -> bool:
    return not paths.isdisjoint(("type=session_meta", "type=response_item")) or (
        {"type", "payload", "timestamp"} <= paths
    )


def read(source: SourceFile, reading: FilePass) -> Iterator[ImportedConversation]:
    log = CodexLog(source.path, reading)
    for record in log_records(source, reading):
        log.take(record)
    yield from log.conversations()


class CodexLog:
    """The records of one file so far."""

    def __init__(self, path: PurePath, reading: FilePass) -> None:
        self._path, self._reading = path, reading
        self._meta: Mapping[str, Any] = {}
        self._messages: list[RawMessage] = []
        self._tools, self._scripts = ToolUse(), Scripts()

    def take(self, record: Mapping[str, Any]) -> None:
        kind, payload, reading = record.get("type"), mapping(record.get("payload")), self._reading
        items = self._scripts.unwrapped(kind, payload)
        if kind == "session_meta":
            self._meta = self._meta or payload
        elif kind == "response_item" or items:
            root = string(self._meta.get("cwd"))
            found = [each for item in items for each in _messages(item, self._tools, root) if each]
            written = record.get("timestamp") or payload.get("timestamp")
            self._messages += [message | {"at": reading.time(written)} for message in found]
            if not found:
                reading.ignored["tool or harness record"] += 1
        elif kind == "event_msg" and payload.get("type") == "thread_rolled_back":
            _roll_back(self._messages, payload.get("num_turns"), reading)
        elif kind not in _BOOKKEEPING:
            reading.note_unknown(kind)

    def conversations(self) -> Iterator[ImportedConversation]:
        meta = self._meta
        if "subagent" in mapping(meta.get("source")):  # Its "user" is another agent.
            self._reading.ignored["subagent record"] += len(self._messages)
        elif self._messages:
            session_id = string(meta.get("id")) or self._path.stem
            yield ImportedConversation(
                session_id=session_id,
                name=session_id,
                messages=self._messages,
                at=self._reading.time(meta.get("timestamp")),
                metadata={"source": "codex"},
                directory=string(meta.get("cwd")) or None,
            )


def _roll_back(messages: list[RawMessage], turns: object, reading: FilePass) -> None:
    """A turn is one of the user's messages and all that followed it."""
    left = turns if isinstance(turns, int) else 0
    while messages and left > 0:
        left -= messages.pop()["role"] == "user"
        reading.ignored["turn on an abandoned branch"] += 1


def _messages(payload: Mapping[str, Any], tools: ToolUse, root: str) -> Iterator[RawMessage | None]:
    kind, role, id = (
        string(payload.get("type")),
        payload.get("role"),
        string(payload.get("call_id")),
    )
    if kind.endswith("_call"):
        given = payload.get("arguments") or payload.get("input") or payload.get("action")
        if calls := tools.call(id, string(payload.get("name")), given, root):
            yield {"role": "assistant", "content": "", "tool_calls": calls}
    elif kind.endswith("_call_output"):
        output = "\n".join(text_blocks(payload.get("output"), "input_text"))
        yield tools.result(id, output, is_error=bool(payload.get("failed") or exit_status(output)))
    text = typed_text(text_blocks(payload.get("content"), "input_text", "output_text", "text"))
    if role == "user":
        text = _REQUEST.split(text, maxsplit=1)[-1].strip()
    if text and role == "assistant":
        yield tools.sources_of(text)
    if text and role in ("user", "assistant"):
        yield {"role": role, "content": text}
