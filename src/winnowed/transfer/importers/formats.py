"""Tell a file's format by what is in it."""

from collections.abc import Callable, Iterator

from winnowed.errors import InputError
from winnowed.transfer.importers import (
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    cursor,
    generic,
    mem0,
    other_files,
    pages,
    slack,
    tables,
    telegram,
    transcript,
    whatsapp,
)
from winnowed.transfer.importers.json_stream import outline, walk
from winnowed.transfer.importers.records import FilePass, Item
from winnowed.transfer.importers.sources import INVISIBLE, SourceFile

Reader = Callable[[SourceFile, FilePass], Iterator[Item]]

OWN_EXPORT = "winnowed"
# In order: the first format that recognises a file reads it.
_JSON_FORMATS = {
    "chatgpt": chatgpt,
    "claude": claude_ai,
    "claude-code": claude_code,
    "codex": codex,
    "cursor": cursor,
    "telegram": telegram,
    "slack": slack,
    "mem0": mem0,
    "messages": generic,
}
_TEXT_FORMATS = {"whatsapp": whatsapp, "page": pages, "csv": tables, "transcript": transcript}
READERS: dict[str, Reader] = {
    name: module.read for name, module in (_JSON_FORMATS | _TEXT_FORMATS).items()
}
_HEAD_CHARS = 32_000


def detect(source: SourceFile) -> str | None:
    """The name of the file's format, or None if it holds no chat that is known here."""
    head = _head(source)
    if head.count("\0") > len(head) // 10:
        raise InputError("it is not text. If it is a chat, save it as UTF-8.")
    if not source.is_named_json and not head.removeprefix("[").lstrip().startswith("{"):
        return _text_format(source, _lines(head))
    paths = outline(source)
    if "format=winnowed-export" in paths:
        return OWN_EXPORT
    found = next((name for name, json in _JSON_FORMATS.items() if json.recognises(paths)), None)
    if found is None and head:
        # A file that is cut off before it shows its format should say so.
        for _ in walk(source, ("",)):
            pass
    return "messages" if found is None and "".join(head.split()) == "[]" else found


def refusal(source: SourceFile) -> str:
    """What a file in no known format seems to be, and what to do with it."""
    return other_files.refusal(source, _lines(_head(source)), list(READERS))


def _text_format(source: SourceFile, lines: list[str]) -> str | None:
    if cursor.recognises_text(lines):
        return "cursor"
    if tables.recognises(lines[:1]):
        return "csv"
    found = next((name for name, text in _TEXT_FORMATS.items() if text.recognises(lines)), None)
    kind = other_files.sure_kind(source, lines)
    # A chat may have a long log pasted into it.
    is_pasted = kind == "a log" and not other_files.is_log_line(lines[0])
    return found if kind is None or is_pasted else None


def _head(source: SourceFile) -> str:
    with source.text("replace") as stream:
        return stream.read(_HEAD_CHARS).strip()


def _lines(head: str) -> list[str]:
    return [line.lstrip(INVISIBLE) for line in head.split("\n") if line.strip()]
