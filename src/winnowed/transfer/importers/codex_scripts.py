"""Codex's default model calls its tools from a script. Only events show what the script did."""

from collections.abc import Mapping
from typing import Any

from winnowed.transfer.importers.records import mapping, string

Item = Mapping[str, Any]


class Scripts:
    """One rollout's records, in order."""

    def __init__(self) -> None:
        self._called: set[str] = set()
        self._script = ""
        self._has_worked = False

    def unwrapped(self, kind: object, payload: Item) -> list[Item]:
        """The record as the response items that direct calls would have given."""
        if kind == "event_msg" and payload.get("type") == "item_completed":
            event = mapping(payload.get("item"))
            is_nested = self._script and string(event.get("id")) not in self._called
            items = _as_items(event) if is_nested else []
            self._has_worked |= bool(items)
            return items
        if kind != "response_item":
            return []
        id = string(payload.get("call_id"))
        self._called.add(id)
        if payload.get("type") == "custom_tool_call" and payload.get("name") == "exec":
            self._script, self._has_worked = id, False
            return []
        # The output of a script that ran commands only repeats theirs.
        return [] if id and id == self._script and self._has_worked else [payload]


def _as_items(event: Item) -> list[Item]:
    if event.get("type") == "CommandExecution":
        calls, output = [{"command": event.get("command")}], event.get("aggregated_output")
    elif event.get("type") == "FileChange":
        changes = mapping(event.get("changes")).items()
        calls = [call for path, change in changes if (call := _call_of(path, mapping(change)))]
        output = event.get("stderr")
    else:
        return []
    id, failed = event.get("id"), event.get("status") != "completed"
    result = {"type": "function_call_output", "call_id": id, "output": output, "failed": failed}
    call = {"type": "function_call", "call_id": id, "name": "exec_command"}
    return [*(call | {"arguments": each} for each in calls), result] if calls else []


def _call_of(path: str, change: Item) -> dict[str, Any]:
    if change.get("type") == "add":
        return {"path": path, "content": string(change.get("content"))}
    if change.get("type") == "update":
        diff = string(change.get("unified_diff"))
        return {"patch": f"*** Begin Patch\n*** Update File: {path}\n{diff}"}
    return {}
