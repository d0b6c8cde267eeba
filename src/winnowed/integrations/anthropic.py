"""A back end for Anthropic's memory tool. Files are kept exactly; recall finds them masked."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool
from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types import beta

from winnowed.api.internal import internal
from winnowed.brain import Brain
from winnowed.domain.payloads import ABSENT, Payload, PayloadWrite
from winnowed.errors import ConflictError, InputError
from winnowed.integrations.serialising import dump, searchable

ROOT = "/memories"
_COLLECTION = "anthropic"
_LISTED_DEPTH = 2
_SNIPPET_LINES = 2


class WinnowedMemoryTool(BetaAbstractMemoryTool):
    """Pass it in `tools` to `client.beta.messages.tool_runner`.

    A file is a payload whose namespace is its path and a slash, so a path selects its whole tree.
    """

    def __init__(
        self, brain: Brain, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self.brain = brain

    def execute(self, command: beta.BetaMemoryTool20250818Command) -> Any:
        # The SDK passes the model's input on unchecked.
        for name, field in type(command).model_fields.items():
            if field.is_required() and getattr(command, name, None) is None:
                raise ToolError(f"The {command.command} command needs `{name}`.")
        while True:
            try:
                return super().execute(command)
            except ConflictError:
                continue  # Another writer came first, so the command starts from what it left.
            except InputError as error:
                raise ToolError(str(error)) from error

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        path = _clean(command.path)
        files = self._tree(path)
        if not files or _path(files[0]) != path:
            return _listing(path, files)
        lines = json.loads(files[0].value).split("\n")
        span = command.view_range
        first, last = span if span and len(span) == 2 else (1, -1)
        shown = _numbered(lines, first, len(lines) if last == -1 else last)
        return f"Here's the content of {command.path} with line numbers:\n{shown}"

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        path = self._vacant(command.path)
        self._commit([_write(path, command.file_text, ABSENT)])
        return f"File created successfully at: {command.path}"

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        snippet = ""

        def replace(text: str) -> str:
            nonlocal snippet
            if (count := text.count(command.old_str)) != 1:
                raise ToolError(
                    f"No replacement was performed: old_str `{command.old_str}` appears {count} "
                    f"times in {command.path}. It must appear verbatim, exactly once."
                )
            line = text.count("\n", 0, text.index(command.old_str)) + 1
            text = text.replace(command.old_str, command.new_str)
            snippet = _numbered(text.split("\n"), line - _SNIPPET_LINES, line + _SNIPPET_LINES)
            return text

        self._edit(command.path, replace)
        return f"The memory file has been edited. It now reads, around the change:\n{snippet}"

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        def insert(text: str) -> str:
            lines = text.removesuffix("\n").split("\n") if text else []
            if not 0 <= command.insert_line <= len(lines):
                raise ToolError(f"`insert_line` must be from 0 to {len(lines)}.")
            lines.insert(command.insert_line, command.insert_text.rstrip("\n"))
            return "\n".join(lines).removesuffix("\n") + "\n"

        self._edit(command.path, insert)
        return f"The file {command.path} has been edited."

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        self._commit([_removal(file) for file in self._tree(_below_root(command.path))])
        return f"Successfully deleted {command.path}"

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = _below_root(command.old_path), self._vacant(command.new_path)
        if new.startswith(f"{old}/"):
            raise ToolError(f"{command.old_path} cannot be moved into itself.")
        files = self._tree(old)
        moved = [_write(new + _path(f)[len(old) :], json.loads(f.value), ABSENT) for f in files]
        self._commit([*map(_removal, files), *moved])
        return f"Successfully renamed {command.old_path} to {command.new_path}"

    def clear_all_memory(self) -> str:
        self._commit([_write(_path(file), None, None) for file in self._tree(ROOT)])
        return "All memory cleared"

    def _tree(self, path: str) -> list[Payload]:
        """The file at a path, or the files under it."""
        files = internal(self.brain).payloads(_COLLECTION, f"{path}/")
        if not files and path != ROOT:
            raise ToolError(f"The path {path} does not exist. View {ROOT} to see what does.")
        return files

    def _vacant(self, given: str) -> str:
        path = _below_root(given)
        for taken in internal(self.brain).payload_namespaces(_COLLECTION):
            if taken.startswith(f"{path}/"):
                raise ToolError(f"{given} already exists. Edit it, or delete it first.")
            if path.startswith(taken):
                raise ToolError(f"{taken[:-1]} is a file, so nothing can be put inside it.")
        return path

    def _edit(self, given: str, change: Callable[[str], str]) -> None:
        path = _below_root(given)
        file = self._tree(path)[0]
        if _path(file) != path:
            raise ToolError(f"{given} is a directory. Give the path of a file.")
        self._commit([_write(path, change(json.loads(file.value)), file.version)])

    def _commit(self, writes: Sequence[PayloadWrite]) -> None:
        internal(self.brain).put_payloads(_COLLECTION, writes)


class AsyncWinnowedMemoryTool(BetaAsyncBuiltinFunctionTool):
    """The same tool, for `AsyncAnthropic`."""

    def __init__(
        self, brain: Brain, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__()
        self._tool = WinnowedMemoryTool(brain, cache_control=cache_control)

    def to_dict(self) -> beta.BetaMemoryTool20250818Param:
        return self._tool.to_dict()

    async def call(self, input: object) -> Any:
        return await asyncio.to_thread(self._tool.call, input)


def _clean(path: str) -> str:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not path.startswith("/") or parts[:1] != [ROOT[1:]] or ".." in parts:
        raise ToolError(f"A path must lie under {ROOT}, with no '..': {path!r} does not.")
    if not path.isprintable():
        raise ToolError(f"A path may hold no control characters: {path!r} does.")
    return "/" + "/".join(parts)


def _below_root(path: str) -> str:
    if (clean := _clean(path)) == ROOT:
        raise ToolError(f"{ROOT} itself cannot be changed. Give a path inside it.")
    return clean


def _path(file: Payload) -> str:
    return file.namespace.removesuffix("/")


def _write(path: str, text: str | None, if_version: str | None) -> PayloadWrite:
    return PayloadWrite(
        namespace=f"{path}/",
        value=None if text is None else dump(text),
        index=searchable([text or ""]),
        citation=path,
        if_version=if_version,
    )


def _removal(file: Payload) -> PayloadWrite:
    return _write(_path(file), None, file.version)


def _numbered(lines: Sequence[str], first: int, last: int) -> str:
    numbers = range(max(first, 1), min(last, len(lines)) + 1)
    return "\n".join(f"{number:6}\t{lines[number - 1]}" for number in numbers)


def _listing(path: str, files: Sequence[Payload]) -> str:
    sizes = Counter({path: 0})
    for file in files:
        size = len(json.loads(file.value).encode(errors="replace"))
        parts = _path(file)[len(path) + 1 :].split("/")
        sizes[path] += size
        for depth, part in enumerate(parts[:_LISTED_DEPTH], 1):
            if part.startswith("."):
                break
            sizes["/".join([path, *parts[:depth]]) + "/" * (depth < len(parts))] += size
    lines = "\n".join(f"{size}B\t{name}" for name, size in sorted(sizes.items()))
    return (
        f"Here're the files and directories up to {_LISTED_DEPTH} levels deep in {path}, "
        f"excluding hidden items:\n{lines}"
    )
