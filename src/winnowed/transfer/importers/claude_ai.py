"""Claude.ai's `conversations.json`."""

from collections.abc import Iterator, Mapping
from typing import Any

from winnowed.errors import InputError
from winnowed.transfer.importers.branches import ancestry, each_conversation
from winnowed.transfer.importers.records import (
    FilePass,
    ImportedConversation,
    Item,
    RawMessage,
    listing,
    mapping,
    string,
    text_blocks,
)
from winnowed.transfer.importers.sessions import name_by_opening
from winnowed.transfer.importers.sources import SourceFile

_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
_SPOKEN = ("text", "voice_note")
_UNSPOKEN = ("thinking", "tool_use", "tool_result", "token_budget", "image")


def recognises(paths: set[str]) -> bool:
    return "chat_messages" in paths


def read(source: SourceFile, reading: FilePass) -> Iterator[Item]:
    return each_conversation(source, reading, "name", _conversation)


def _conversation(record: Mapping[str, Any], reading: FilePass) -> ImportedConversation:
    if not isinstance(record.get("chat_messages"), list):
        raise InputError("it has no list of `chat_messages`.")
    leaf = string(record.get("current_leaf_message_uuid"))
    turns = _live_branch([mapping(turn) for turn in record["chat_messages"]], leaf, reading)
    messages = [message for turn in turns if (message := _message(turn, reading))]
    title, given = string(record.get("name")), string(record.get("uuid"))
    return ImportedConversation(
        session_id=f"claude:{given}" if given else name_by_opening(messages, title),
        name=title or given,
        messages=messages,
        at=reading.time(record.get("created_at")),
        metadata={"source": "claude", "title": title},
    )


def _live_branch(
    turns: list[Mapping[str, Any]], leaf: str, reading: FilePass
) -> list[Mapping[str, Any]]:
    """Older exports have no parent links, and list only the live turns."""
    if len(turns) < 2 or not all(turn.get("parent_message_uuid") for turn in turns[1:]):
        return turns
    by_id = {string(turn.get("uuid")): turn for turn in turns}
    parents = {key: string(turn.get("parent_message_uuid")) for key, turn in by_id.items() if key}
    leaf = leaf if leaf in parents else string(turns[-1].get("uuid"))
    return [by_id[key] for key in ancestry(leaf, parents, reading)]


def _message(turn: Mapping[str, Any], reading: FilePass) -> RawMessage | None:
    role = _ROLES.get(string(turn.get("sender")).lower())
    if role is None:
        reading.note_unknown(f"sender {turn.get('sender')}")
        return None
    blocks = listing(turn.get("content"))
    for kind in (mapping(block).get("type") for block in blocks):
        if kind not in (*_SPOKEN, *_UNSPOKEN):
            reading.note_unknown(kind)
    if attachments := listing(turn.get("attachments")):
        reading.ignored["attachment"] += len(attachments)
    # `text` repeats the blocks, thinking included, so it serves only where there are none.
    text = "\n".join(text_blocks(blocks, *_SPOKEN)) if blocks else string(turn.get("text"))
    if not text.strip():
        return None
    at = reading.time(turn.get("created_at"))
    return {"role": role, "content": text, "id": string(turn.get("uuid")), "at": at}
