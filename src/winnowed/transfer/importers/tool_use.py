"""What is kept of a coding agent's use of tools: its commands and edits, and their errors."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from winnowed.text.commands import error_lines, has_failed, parts_of
from winnowed.text.repeating import TextRead, lines_repeated
from winnowed.text.tool_calls import ToolCall, read_call
from winnowed.transfer.importers.records import RawMessage

_OUTPUTS_IN_MIND, _OUTPUT_CHARS = 30, 30_000
_ERROR_LINES = 5


class ToolUse:
    """One session's calls and results, in order."""

    def __init__(self) -> None:
        self._calls: dict[str, list[ToolCall]] = {}
        self._read: deque[TextRead] = deque(maxlen=_OUTPUTS_IN_MIND)

    def call(self, id: str, name: str, arguments: object, root: str | None) -> list[RawMessage]:
        """As `tool_calls` holds it, with paths that start at the working folder."""
        found = self._calls[id] = read_call(name, arguments)
        return [
            {"id": id, "function": {"name": name, "arguments": _arguments(each, root)}}
            for each in found
        ]

    def result(self, id: str, output: str, is_error: bool) -> RawMessage | None:
        calls = self._calls.pop(id, [])
        acts = any(each.action == "run" and parts_of(each.target) for each in calls)
        if calls and (is_error or (acts and has_failed(output))):
            errors = "\n".join(error_lines(output, _ERROR_LINES)) or "It failed."
            return {"role": "tool", "content": errors, "tool_call_id": id, "is_error": True}
        if not acts and all(each.action == "run" for each in calls):
            self._read.append(TextRead(output[:_OUTPUT_CHARS]))
        return None

    def sources_of(self, said: str) -> RawMessage | None:
        """The lines that the agent read and now repeats, so that they are not taken for its own."""
        lines = lines_repeated(said, self._read)
        return {"role": "tool", "content": "\n".join(lines)} if lines else None


def _arguments(call: ToolCall, root: str | None) -> Mapping[str, Any]:
    if call.action == "run":
        return {"command": call.target}
    path = call.target
    for separator in "/\\" if root else "":
        path = path.removeprefix(f"{root}{separator}")
    if call.action == "write":
        return {"path": path, "content": call.body}
    return {"patch": f"*** Begin Patch\n*** Update File: {path}\n{call.body}"}
