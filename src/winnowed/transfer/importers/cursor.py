"""Cursor's agent transcripts: JSON Lines or, from earlier versions, text."""

import re
from collections.abc import Iterator
from pathlib import Path

from winnowed.transfer.importers.json_stream import log_records
from winnowed.transfer.importers.records import (
    FilePass,
    ImportedConversation,
    RawMessage,
    mapping,
    text_blocks,
)
from winnowed.transfer.importers.sessions import name_by_opening
from winnowed.transfer.importers.sources import SourceFile
from winnowed.transfer.importers.turns import turns

_FOLDER = "agent-transcripts"
_ROLES = ("user", "assistant")
_QUERY = ("<user_query>", "</user_query>")
_TIME = re.compile(r"<timestamp>([^<]{1,80})</timestamp>")
_HARNESS = re.compile(r"\s*<\w+[ >]")
_UNSPOKEN = re.compile(r"^\[(?:Thinking|Tool call|Tool result)\].*(?:\n.+)*", re.MULTILINE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def recognises(paths: set[str]) -> bool:
    return {"role", "message.content"} <= paths or "type=turn_ended" in paths


def recognises_text(lines: list[str]) -> bool:
    return bool(lines) and lines[0].strip() == "user:" and any(_QUERY[0] in line for line in lines)


def read(source: SourceFile, reading: FilePass) -> Iterator[ImportedConversation]:
    if "subagents" in _parts(source)[-3:]:
        reading.ignored["subagent's transcript"] += 1
        return
    with source.text("replace") as stream:
        is_json = stream.read(1_000).lstrip().startswith(("{", "["))
    said = _in_json(source, reading) if is_json else _in_text(source, reading)
    messages = [message for role, text in said if (message := _message(role, text, reading))]
    if messages:
        stem = source.path.stem
        session_id = f"cursor:{stem}" if _UUID.fullmatch(stem) else name_by_opening(messages, stem)
        yield ImportedConversation(
            session_id=session_id,
            name=stem,
            messages=messages,
            metadata={"source": "cursor"},
            directory=_directory(source),
        )


def _in_json(source: SourceFile, reading: FilePass) -> Iterator[tuple[str, str]]:
    for record in log_records(source, reading):
        if record.get("role") in _ROLES:
            content = mapping(record.get("message")).get("content")
            yield record["role"], "\n".join(text_blocks(content, "text"))
        elif record.get("role") not in ("tool", "system") and record.get("type") != "turn_ended":
            reading.note_unknown(record.get("role") or record.get("type"))


def _in_text(source: SourceFile, reading: FilePass) -> Iterator[tuple[str, str]]:
    def split(line: str) -> tuple[str, str] | None:
        return (line.rstrip()[:-1], "") if line.rstrip() in ("user:", "assistant:") else None

    for turn in turns(source, reading, split):
        # Here a tool's output can hold a line "user:", so only what is tagged was typed.
        if turn.header == "assistant":
            yield turn.header, re.sub(r"\n{3,}", "\n\n", _UNSPOKEN.sub("", turn.text))
        elif _QUERY[0] in turn.text:
            yield turn.header, turn.text


def _message(role: str, text: str, reading: FilePass) -> RawMessage | None:
    at = None
    if role == "user":
        context, opening, typed = text.rpartition(_QUERY[0])
        if stamp := _TIME.search(context):
            at = reading.time(stamp[1])
        text = typed.partition(_QUERY[1])[0] if opening or not _HARNESS.match(text) else ""
    if not (
        text := text.replace("[REDACTED]", "").strip() if role == "assistant" else text.strip()
    ):
        reading.ignored["tool or harness record"] += 1
        return None
    return {"role": role, "content": text, "at": at}


def _parts(source: SourceFile) -> tuple[str, ...]:
    return (source.file.absolute() if source.file else source.path).parts


def _directory(source: SourceFile) -> str | None:
    """The project's folder is named after its path, with a dash for all but letters and digits."""
    parts = _parts(source)
    slug = parts[parts.index(_FOLDER) - 1] if _FOLDER in parts[1:] else None
    if slug in (None, "empty-window"):
        return None
    if source.file:
        drive, _, rest = str(slug).partition("-")
        for root, inner in ((Path("/"), str(slug)), (Path(f"{drive}:/"), rest)):
            if root.is_absolute() and (found := _folder_called(root, inner)):
                return str(found)
    return slug


def _folder_called(root: Path, slug: str) -> Path | None:
    try:
        folders = sorted(root.iterdir())
    except OSError:
        return None
    for folder in folders:
        name = re.sub(r"[^A-Za-z0-9]+", "-", folder.name).strip("-")
        if slug == name and folder.is_dir():
            return folder
        if slug.startswith(f"{name}-") and (found := _folder_called(folder, slug[len(name) + 1 :])):
            return found
    return None
