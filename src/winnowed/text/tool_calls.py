"""The tool calls that are an agent's work: commands that it runs, and files that it changes.

Each is stored as a turn of its own, in words that can be read back. Other calls are not stored.
"""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal
from zlib import crc32

from winnowed.domain.messages import Message

Action = Literal["run", "write", "edit"]

ACTION, CALL, FAILED = "tool_action", "tool_call", "tool_failed"
"""Keys of a turn's metadata. A call and its result have the same number under `CALL`."""
_OPENINGS: dict[Action, str] = {"run": "$ ", "write": "Wrote ", "edit": "Edited "}
_LONGEST_BODY, _LONGEST_PATH = 200_000, 500
_NUMBERS = 4096
_CODING_AGENTS = ("claude-code", "codex", "cursor")
# Agents name their tools as they please, so a call is known by its arguments.
_COMMAND = ("command", "cmd")
_PATH = ("file_path", "path", "filePath", "target_file", "filename", "file")
_CONTENT = ("content", "file_text", "contents", "text")
_OLD = ("old_string", "old_str", "oldString", "old_text", "old")
_NEW = ("new_string", "new_str", "newString", "new_text", "new")
_CHANGES_A_FILE = re.compile(r"(?<![a-z])(?:edit|patch|replace)|Edit", re.ASCII)
_PATCHED = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?((?:(?!\*\*\* ).*\n?)*)", re.M)
_HUNK = re.compile(r"^@@.*\n?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class ToolCall:
    action: Action
    target: str
    """The command, or the file's path."""
    body: str = ""
    """What was written, or an edit as the hunks of a diff."""

    @property
    def text(self) -> str:
        body = self.body if len(self.body) <= _LONGEST_BODY else ""
        return f"{_OPENINGS[self.action]}{self.target[:_LONGEST_BODY]}\n{body}".rstrip("\n")

    def replacements(self) -> Iterator[tuple[str, str]]:
        """An edit's texts, before and after."""
        for hunk in filter(None, _HUNK.split(self.body)):
            lines = hunk.removesuffix("\n").split("\n")
            old, new = ([line[1:] for line in lines if line[:1] != sign] for sign in "+-")
            yield "\n".join(old), "\n".join(new)


def number_of(call_id: object) -> int:
    """Enough to pair a result with its call, and too few values to crowd the index."""
    return crc32(str(call_id).encode(errors="replace")) % _NUMBERS


def coding_words() -> list[str]:
    """Metadata that marks coding has one of these, as a key or a value."""
    return [ACTION, *_CODING_AGENTS]


def marks_coding(metadata: Mapping[str, Any]) -> bool:
    """Whether a turn's metadata shows its session to be a coding agent's."""
    return ACTION in metadata or metadata.get("source") in _CODING_AGENTS


def is_coding(messages: Iterable[Message]) -> bool:
    return any(marks_coding(each.metadata) for each in messages)


def stored_call(text: str, metadata: Mapping[str, Any]) -> ToolCall | None:
    """The call that a tool's turn is, if it is one."""
    for action, opening in _OPENINGS.items():
        if metadata.get(ACTION) == action and text.startswith(opening):
            rest = text.removeprefix(opening)
            path, _, body = rest.partition("\n")
            return ToolCall(action, rest) if action == "run" else ToolCall(action, path, body)
    return None


def read_call(name: object, arguments: object) -> list[ToolCall]:
    """The work in a call of any agent's tool. A patch may change several files."""
    given = _arguments(arguments)
    command, path = _command(given), _first(given, _PATH)
    patch = _first(given, ("input", "patch")) or command
    if patch and "*** Begin Patch" in patch:
        return list(_patched(patch))
    if not path:
        return [ToolCall("run", command.strip())] if command and command.strip() else []
    if len(path) > _LONGEST_PATH or not path.isprintable():
        return []
    edits = given.get("edits")
    hunks = [_hunk(each) for each in (edits if isinstance(edits, list) else [given])]
    if any(hunks):
        return [ToolCall("edit", path, "@@\n".join(filter(None, hunks)))]
    if _CHANGES_A_FILE.search(str(name)) and not command:
        return [ToolCall("edit", path)]
    content = _first(given, _CONTENT)
    return [] if content is None else [ToolCall("write", path, content)]


def _arguments(given: object) -> Mapping[str, Any]:
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            return {"input": given}
    return given if isinstance(given, Mapping) else {}


def _first(given: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    return next((value for name in names if isinstance(value := given.get(name), str)), None)


def _command(given: Mapping[str, Any]) -> str | None:
    match given.get("command"):
        case [str(), "-c" | "-lc", str(script)] | ["apply_patch", str(script)]:
            return script
        case list(words):
            return shlex.join(map(str, words))
    return _first(given, _COMMAND)


def _hunk(edit: object) -> str:
    new = _first(edit, _NEW) if isinstance(edit, Mapping) else None
    if new is None or not isinstance(edit, Mapping):
        return ""
    sides = (("-", _first(edit, _OLD) or ""), ("+", new))
    return "".join(f"{sign}{line}\n" for sign, text in sides if text for line in text.split("\n"))


def _patched(patch: str) -> Iterator[ToolCall]:
    for verb, path, lines in _PATCHED.findall(patch):
        if verb == "Add":
            content = "\n".join(line[1:] for line in lines.split("\n"))
            yield ToolCall("write", path.strip()[:_LONGEST_PATH], content)
        elif verb == "Update":
            yield ToolCall("edit", path.strip()[:_LONGEST_PATH], lines)
