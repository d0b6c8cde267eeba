"""Read and rewrite another program's configuration, keeping its layout."""

import difflib
import json
import re
import shutil
import tomllib
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from winnowed.errors import ConfigError, needs_extra
from winnowed.scratch import scratch_folder

Section = MutableMapping[str, Any]
Editor = Callable[[Section], None]

_BOM = "\ufeff"


@dataclass(frozen=True, slots=True)
class Edit:
    path: Path
    before: str
    after: str

    @property
    def changed(self) -> bool:
        return self.before != self.after

    @property
    def diff(self) -> str:
        # No lines of context: the neighbouring entries often hold keys.
        old, new, name = self.before.splitlines(), self.after.splitlines(), str(self.path)
        return "\n".join(difflib.unified_diff(old, new, name, name, n=0, lineterm=""))


def plan_edit(path: Path, editor: Editor) -> Edit:
    """What a JSON or TOML file would hold after an edit. A missing file counts as empty."""
    rewrite = _rewrite_toml if path.suffix == ".toml" else _rewrite_json
    try:
        before = _read(path)
        plain = before.removeprefix(_BOM).replace("\r\n", "\n")
        after = rewrite(plain, editor)
    except (OSError, ValueError, RecursionError) as error:
        raise ConfigError(
            f"Cannot edit {path}: {error}. Nothing was changed. Repair the file and try again."
        ) from error
    if after == plain:
        return Edit(path, before, before)
    after = after.replace("\n", "\r\n") if "\r\n" in before else after
    return Edit(path, before, _BOM * before.startswith(_BOM) + after)


def apply_edit(edit: Edit) -> None:
    """Replace the file in one step, keeping its permissions and any link to it."""
    target = edit.path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target.parent) as folder:
            draft = folder / target.name
            draft.touch(mode=0o600)
            # A lone surrogate can only stand in a JSON string, where this is its own escape.
            draft.write_bytes(edit.after.encode(errors="backslashreplace"))
            if target.exists():
                shutil.copymode(target, draft)
            if _read(target) != edit.before:
                raise ConfigError(f"Another program has just changed {edit.path}. Try again.")
            draft.replace(target)
    except OSError as error:
        raise ConfigError(f"Cannot write {edit.path}: {error}. Check its permissions.") from error


def section(parent: Section, name: str) -> Section:
    """The table of that name, added if it is missing."""
    if name not in parent:
        parent[name] = {}
    found = parent[name]
    if not isinstance(found, MutableMapping):
        raise ValueError(f"{name!r} is not a table of settings")
    return found


def _read(path: Path) -> str:
    return path.read_bytes().decode() if path.exists() else ""


def _rewrite_json(text: str, editor: Editor) -> str:
    original, document = (json.loads(text.strip() or "{}") for _ in range(2))
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    editor(document)
    if document == original:
        return text
    indent = found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    escaped = text.isascii() and "\\u" in text
    ending = "\n" if text.endswith("\n") or not text else ""
    return json.dumps(document, indent=indent, ensure_ascii=escaped) + ending


def _rewrite_toml(text: str, editor: Editor) -> str:
    with needs_extra("mcp", "Editing a TOML file"):
        import tomlkit
        from tomlkit.exceptions import TOMLKitError

    original, wanted = (tomllib.loads(text) for _ in range(2))
    editor(wanted)
    if wanted == original:
        return text
    # Among dotted keys or scattered tables, tomlkit can move the keys that follow an insertion
    # into it. So new entries go at the end, and only text that reads back right is accepted.
    entries: dict[str, Any] = {}
    editor(entries)
    appended = f"{text}\n{tomlkit.dumps(entries)}" if text else tomlkit.dumps(entries)
    if _reads_as(appended, wanted):
        return appended
    try:
        document = tomlkit.parse(text)
        editor(document)
    except TOMLKitError as error:
        raise ValueError(error) from error
    if not _reads_as(edited := tomlkit.dumps(document), wanted):
        raise ValueError("its layout does not allow a safe edit; remove our entry by hand")
    return edited


def _reads_as(text: str, wanted: Section) -> bool:
    try:
        return tomllib.loads(text) == wanted
    except tomllib.TOMLDecodeError:
        return False
