"""ChatGPT's `conversations.json`: each conversation is a tree, of which one branch is live."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from winnowed.errors import InputError
from winnowed.transfer.importers.branches import ancestry, each_conversation
from winnowed.transfer.importers.json_stream import parse_line
from winnowed.transfer.importers.records import (
    FilePass,
    ImportedConversation,
    Item,
    RawMessage,
    listing,
    mapping,
    string,
)
from winnowed.transfer.importers.sessions import name_by_opening
from winnowed.transfer.importers.sources import SourceFile

_SPOKEN = ("text", "multimodal_text")
_UNSPOKEN = (
    *("code", "execution_output", "thoughts", "reasoning_recap", "system_error"),
    *("tether_quote", "tether_browsing_display", "user_editable_context", "model_editable_context"),
)
_TO_ALL = (None, "all")
# A name that the page shows as a link: its kind, the name, and more about it.
_ENTITY = re.compile("\ue200(?:product_)?entity\ue202([^\ue200\ue201]*)\ue201")
_LINK = re.compile("\ue200(?:url|link_title|video)\ue202([^\ue200-\ue202]*)[^\ue200\ue201]*\ue201")
_CITATION = re.compile(
    "\ue200[^\ue200\ue201]*\ue201|[\ue203\ue204\ue206]|【[\\d:]{1,9}†[^【】]{0,200}】"
)


def recognises(paths: set[str]) -> bool:
    return "mapping" in paths


def read(source: SourceFile, reading: FilePass) -> Iterator[Item]:
    return each_conversation(source, reading, "title", _conversation)


def _conversation(record: Mapping[str, Any], reading: FilePass) -> ImportedConversation | None:
    for flag in ("is_do_not_remember", "is_temporary_chat"):
        if record.get(flag):
            reading.ignored["conversation marked not to be remembered"] += 1
            return None
    if not isinstance(record.get("mapping"), dict):
        raise InputError("it has no `mapping` of messages.")
    nodes = {key: mapping(node) for key, node in record["mapping"].items()}
    parents = {key: string(node.get("parent")) for key, node in nodes.items()}
    leaf = string(record.get("current_node"))
    branch = ancestry(leaf if leaf in nodes else _newest_leaf(nodes, parents), parents, reading)
    read_nodes = (_message(key, mapping(nodes[key].get("message")), reading) for key in branch)
    messages = [message for message in read_nodes if message]
    title, given = string(record.get("title")), record.get("conversation_id") or record.get("id")
    return ImportedConversation(
        session_id=f"chatgpt:{given}" if given else name_by_opening(messages, title),
        name=title or string(given),
        messages=messages,
        at=reading.time(record.get("create_time")),
        metadata={"source": "chatgpt", "title": title},
    )


def _newest_leaf(nodes: Mapping[str, Mapping[str, Any]], parents: Mapping[str, str]) -> str:
    def written(key: str) -> float:
        time = mapping(nodes[key].get("message")).get("create_time")
        return time if isinstance(time, int | float) else 0

    inner = set(parents.values())
    leaves = [key for key in nodes if key not in inner] or list(nodes)
    return max(reversed(leaves), key=written, default="")


def _message(key: str, message: Mapping[str, Any], reading: FilePass) -> RawMessage | None:
    if not message:
        return None
    role, content = mapping(message.get("author")).get("role"), mapping(message.get("content"))
    kind = content.get("content_type", "text")
    if mapping(message.get("metadata")).get("is_visually_hidden_from_conversation"):
        reading.ignored["hidden message"] += 1
    elif role in ("system", "tool") or kind in _UNSPOKEN or message.get("recipient") not in _TO_ALL:
        reading.ignored["system, tool or reasoning record"] += 1
    elif role not in ("user", "assistant"):
        reading.note_unknown(f"role {role}")
    elif kind not in _SPOKEN:
        reading.note_unknown(kind)
    else:
        # A spoken turn's part is an object, with its transcription as `text`.
        parts = (
            part if isinstance(part, str) else string(mapping(part).get("text"))
            for part in listing(content.get("parts"))
        )
        text = _as_shown("\n".join(filter(None, parts)))
        at = reading.time(message.get("create_time") or None)
        return {"role": role, "content": text, "id": key, "at": at} if text.strip() else None
    return None


def _as_shown(text: str) -> str:
    def name(entity: re.Match[str]) -> str:
        return "".join(map(string, listing(parse_line(entity[1]))[1:2]))

    return _CITATION.sub("", _LINK.sub(r"\1", _ENTITY.sub(name, text)))
