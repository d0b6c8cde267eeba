"""A Slack workspace export: a folder for each channel, with a file for each day."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from winnowed.transfer.importers.json_stream import items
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

_SPOKEN = (None, "thread_broadcast", "file_share", "me_message", "bot_message")
_NOTICES = (
    "channel_",
    "group_",
    "bot_",
    "message_",
    "pinned_",
    "unpinned_",
    "huddle_",
    "reminder_",
)
_USER_LISTS = ("users.json", "org_users.json")
_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
# Thousands of day files share one list of users.
_DIRECTORIES: WeakKeyDictionary[SourceFile, dict[str, str]] = WeakKeyDictionary()


def recognises(paths: set[str]) -> bool:
    return {"ts", "type"} <= paths and "role" not in paths


def read(source: SourceFile, reading: FilePass) -> Iterator[ImportedConversation]:
    names, channel = _user_names(source), source.path.parent.name
    found = (_message(mapping(record), names, reading) for record in items(source))
    return by_day(filter(None, found), "slack", f"#{channel or 'slack'}", channel or None)


def _user_names(source: SourceFile) -> dict[str, str]:
    # An Enterprise Grid export has `org_users.json`, which may be above each workspace's folder.
    lists = (up / name for up in source.path.parents[1:4] for name in _USER_LISTS)
    users = next(filter(None, map(source.neighbours.get, lists)), None)
    if users is None:
        return {}
    if users not in _DIRECTORIES:
        _DIRECTORIES[users] = {
            string(user.get("id")): _name({**user, **mapping(user.get("profile"))})
            for user in map(mapping, items(users))
        }
    return _DIRECTORIES[users]


def _name(profile: Mapping[str, Any]) -> str:
    return string(profile.get("real_name") or profile.get("display_name") or profile.get("name"))


def _message(
    record: Mapping[str, Any], names: Mapping[str, str], reading: FilePass
) -> RawMessage | None:
    subtype, text = record.get("subtype"), string(record.get("text"))
    if record.get("type") != "message":
        reading.note_unknown(record.get("type"))
    elif subtype not in _SPOKEN and not string(subtype).startswith((*_NOTICES, "tombstone")):
        reading.note_unknown(subtype)
    elif subtype not in _SPOKEN or not text.strip():
        reading.ignored["notice or attachment"] += 1
    else:
        user = string(record.get("user"))
        name = names.get(user) or _name(mapping(record.get("user_profile")))
        message = as_person(name or string(record.get("username")) or user)
        if subtype == "bot_message" or (record.get("bot_id") and not record.get("client_msg_id")):
            message["role"] = "assistant"
        at = reading.time(record.get("ts"))
        return message | {"content": _plain(text, names), "id": string(record.get("ts")), "at": at}
    return None


def _plain(text: str, names: Mapping[str, str]) -> str:
    """Write mentions and links as a reader saw them."""

    def shown(found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        if sign == "@":
            return names.get(target) or label or f"@{target}"
        if sign:
            return f"#{label or target}" if sign == "#" else label or f"@{target}"
        return f"{label} ({target})" if label and label not in target else label or target

    # Slack escapes only &, < and >, and always with a semicolon.
    return re.sub(
        "&(?:amp|lt|gt);", lambda found: html.unescape(found[0]), _MARKUP.sub(shown, text)
    )
