"""The entries that are ours in a client's configuration."""

import re
from collections.abc import MutableMapping, Sequence
from typing import Any

from winnowed.integrations.connect.files import Section, section
from winnowed.integrations.hooks.events import EVENTS, TOOL_EVENTS

SERVER_NAME = "winnowed"
HOOK_TIMEOUT_SECONDS = 10
# Earlier versions ran the client as a module.
_OUR_HOOK = re.compile(r"winnowed[./]integrations[./]hooks[./]client")
_CODEX_AT_THE_END_SECONDS, _CODEX_START_SECONDS = 3, 30


def set_server(document: Section, *, table: str, command: Sequence[str] | None) -> None:
    """Add our MCP server or, given no command, remove it. Keys that the user added to it stay."""
    if command is not None:
        entry = section(section(document, table), SERVER_NAME)
        entry["command"], entry["args"] = command[0], list(command[1:])
        # What is left of an entry that reached us over HTTP would contradict the command.
        if entry.pop("url", None) is not None:
            entry.pop("type", None)
            entry.pop("headers", None)
    elif table in document and SERVER_NAME in (servers := section(document, table)):
        del servers[SERVER_NAME]
        if not servers:
            document.pop(table, None)


def set_codex_server(
    document: Section, *, command: Sequence[str] | None, variables: Sequence[str]
) -> None:
    """Codex waits only for a server that is required, and passes on only the variables named."""
    set_server(document, table="mcp_servers", command=command)
    if command is not None:
        entry = section(section(document, "mcp_servers"), SERVER_NAME)
        entry.setdefault("required", True)
        entry.setdefault("startup_timeout_sec", _CODEX_START_SECONDS)
        given = list(entry.get("env_vars", ()))
        if missing := [name for name in variables if name not in given]:
            entry["env_vars"] = [*given, *missing]


def set_hooks(document: Section, *, command: str | None, for_codex: bool = False) -> None:
    """Add our hooks or, given no command, remove them."""
    if command is None and not document.get("hooks"):
        return
    hooks = section(document, "hooks")
    for event in EVENTS:
        if for_codex and event == "PostToolUseFailure":
            continue
        is_brief = for_codex and event == "SessionEnd"
        timeout = _CODEX_AT_THE_END_SECONDS if is_brief else HOOK_TIMEOUT_SECONDS
        ours: dict[str, Any] = {"matcher": TOOL_EVENTS[event]} if event in TOOL_EVENTS else {}
        ours["hooks"] = [{"type": "command", "command": command, "timeout": timeout}]
        groups = hooks.get(event, [])
        if not isinstance(groups, list):
            raise ValueError(f"the hooks for {event} are not a list")
        if command is not None and ours in groups:
            continue
        kept = [rest for group in groups if (rest := _without_ours(group)) is not None]
        if command is not None:
            hooks[event] = [*kept, ours]
        elif kept:
            hooks[event] = kept
        elif groups:
            del hooks[event]
    if not hooks:
        del document["hooks"]


def _without_ours(group: Any) -> Any:
    """A matcher group less our handlers, or None if it held nothing else."""
    handlers = group.get("hooks") if isinstance(group, MutableMapping) else None
    if not isinstance(handlers, list) or not any(map(_is_ours, handlers)):
        return group
    others = [handler for handler in handlers if not _is_ours(handler)]
    return {**group, "hooks": others} if others else None


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, MutableMapping) and bool(
        _OUR_HOOK.search(str(handler.get("command")))
    )
