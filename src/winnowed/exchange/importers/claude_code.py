"""Claude Code's transcripts: one JSON record a line, linked to its parent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any

from winnowed.exchange.importers.clock import Clock
from winnowed.exchange.importers.harness import typed_text
from winnowed.exchange.importers.json_stream import log_records
from winnowed.exchange.importers.records import (
    Conversation,
    RawMessage,
    Reading,
    mapping,
    string,
    text_blocks,
)
from winnowed.exchange.importers.sources import Source, open_sources

_BOOKKEEPING = (
    *("system", "summary", "progress", "attachment", "file-history-snapshot", "queue-operation"),
    *("custom-title", "ai-title", "last-prompt", "tag", "agent-name", "permission-mode", "pr-link"),
)
_TITLES = ("customTitle", "aiTitle")
_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")


@dataclass(slots=True)
class _Session:
    """A session's records in file order: each one's parent, and its message if it is one."""

    directory: str | None = None
    titles: dict[str, str] = field(default_factory=dict)
    positions: dict[str, int] = field(default_factory=dict)
    parents: list[str] = field(default_factory=list)
    messages: list[RawMessage | None] = field(default_factory=list)
    last_turn: int = -1


def recognises(paths: set[str]) -> bool:
    is_log = not paths.isdisjoint(("leafUuid", "parentUuid", "type=file-history-snapshot"))
    return is_log or ({"sessionId", "type"} <= paths and "role" not in paths)


def read_transcript(path: Path, zone: tzinfo | None = None) -> list[Conversation]:
    """The sessions in one transcript, which may still be growing. Usually there is one."""
    with open_sources(path, str(path)) as sources:
        return [found for source in sources for found in read(source, Reading(Clock(zone)))]


def read(source: Source, reading: Reading) -> Iterator[Conversation]:
    sessions: dict[str, _Session] = {}
    session_id = source.path.stem
    is_subagent = source.path.parent.name == "subagents"
    for record in log_records(source, reading):
        session_id = string(record.get("sessionId")) or session_id
        if record.get("isSidechain") or is_subagent:
            reading.ignored["subagent record"] += 1
        else:
            _add(sessions.setdefault(session_id, _Session()), record, reading)
    for session_id, session in sessions.items():
        if messages := _live_messages(session, reading):
            yield Conversation(
                session_id=session_id,
                name=session_id,
                messages=messages,
                metadata={"source": "claude-code", **_title(session)},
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


def _add(session: _Session, record: Mapping[str, Any], reading: Reading) -> None:
    record = _as_turn(record)
    kind, key = record.get("type"), string(record.get("uuid"))
    is_turn = kind in ("user", "assistant")
    if is_turn and "content" not in mapping(record.get("message")):
        reading.damaged["turn with no content"] += 1
        return
    if key in session.positions:
        reading.ignored["repeated record"] += 1
        return
    if not is_turn and kind not in _BOOKKEEPING:
        reading.note_unknown(kind)
    session.titles |= {name: title for name in _TITLES if (title := string(record.get(name)))}
    if key:
        session.positions[key] = len(session.messages)
    if is_turn:
        session.last_turn = len(session.messages)
    session.directory = session.directory or string(record.get("cwd")) or None
    session.parents.append(string(record.get("parentUuid") or record.get("logicalParentUuid")))
    session.messages.append(_message(record, reading) if is_turn else None)


def _message(record: Mapping[str, Any], reading: Reading) -> RawMessage | None:
    text = typed_text(text_blocks(record["message"]["content"], "text"))
    is_human = mapping(record.get("origin")).get("kind", "human") == "human"
    if not text or not is_human or any(record.get(flag) for flag in _NOT_SAID):
        reading.ignored["tool or harness record"] += 1
        return None
    at = reading.time(record.get("timestamp"))
    return {"role": record["type"], "content": text, "id": string(record.get("uuid")), "at": at}


def _live_messages(session: _Session, reading: Reading) -> list[RawMessage]:
    """Follow parents back from the last turn, which passes over what a rewind abandoned.

    Where a link is missing, as after a compaction, the record before it in the file is next.
    """
    live, position = [], session.last_turn
    while position >= 0:
        if message := session.messages[position]:
            live.append(message)
        parent = session.positions.get(session.parents[position], position - 1)
        if parent >= position:
            reading.damaged["parent loop"] += 1
        position = min(parent, position - 1)
    if abandoned := sum(message is not None for message in session.messages) - len(live):
        reading.ignored["turn on an abandoned branch"] += abandoned
    return live[::-1]
