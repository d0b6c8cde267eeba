"""A note: flat YAML frontmatter and a Markdown body. Pure functions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import yaml

from winnowed.domain.limits import UNSTORABLE
from winnowed.errors import InputError, LimitError
from winnowed.text.inert import escaped_in_quotes, from_markdown, needs_quoting

Value = str | list[str]
MAX_FRONTMATTER_CHARS = 32_000

_FENCED = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_ID = re.compile(rb"^id: *['\"]?(mem_\w+)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Note:
    properties: Mapping[str, Value]
    body: str

    def text(self, name: str) -> str:
        """A property that holds one value; empty if it is missing."""
        value = self.properties.get(name, "")
        return value.strip() if isinstance(value, str) else ", ".join(value)

    def items(self, name: str) -> list[str]:
        """A property that holds a list, which people also write with commas."""
        value = self.properties.get(name, [])
        listed = value.split(",") if isinstance(value, str) else value
        return [item.strip() for item in listed if item.strip()]


class _Dumper(yaml.CSafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        style = '"' if needs_quoting(text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def write_note(properties: Mapping[str, object], body: str) -> bytes:
    """Properties that are None are left out. The body is Markdown, and is written as it is."""
    present = {name: value for name, value in properties.items() if value is not None}
    head = yaml.dump(present, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1 << 20)
    return f"---\n{escaped_in_quotes(head)}---\n\n{tidy(body)}\n".encode()


def read_note(content: bytes) -> Note:
    head, body = split_note(content)
    try:
        # The base loader builds only strings, lists and maps, so `no` and `1.10` stay as typed.
        properties = yaml.load(head, Loader=yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" near line {mark.line + 2}" if mark else ""
        raise InputError(f"The frontmatter is not valid YAML{where}. Correct it.") from error
    if not isinstance(properties, dict):
        raise InputError("The frontmatter must be lines of `name: value`. Correct it.")
    size = 0
    for name, value in properties.items():
        values = [name, *value] if isinstance(value, list) else [name, value]
        if not all(isinstance(item, str) and not UNSTORABLE.search(item) for item in values):
            raise InputError("Each property must be text or a list of text. Flatten the others.")
        # Aliases can repeat a value, so the limit holds for what the frontmatter expands to.
        size += sum(len(item) + 1 for item in values)
        _check_size(size)
    return Note(properties, from_markdown(body))


def read_loose_note(content: bytes) -> Note:
    """Read frontmatter as jeffs-brain writes it: unquoted, and so often not YAML."""
    head, body = split_note(content)
    properties: dict[str, Value] = {}
    open_list: list[str] = []
    for line in map(str.strip, head.split("\n")):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if line.startswith("- "):
            open_list.append(_unquoted(line[2:]))
        elif colon and not value:
            properties[name] = open_list = []
        elif name in ("tags", "sources") and value.startswith("[") and value.endswith("]"):
            properties[name] = [_unquoted(item) for item in value[1:-1].split(",")]
        elif colon:
            properties[name] = _unquoted(value)
    return Note(properties, body)


def id_in(content: bytes) -> str | None:
    """The memory that a note names, found even if the rest of it is broken."""
    found = _ID.search(content, 0, MAX_FRONTMATTER_CHARS)
    return found[1].decode() if found else None


def tidy(text: str) -> str:
    """Text without the differences that editors and git make unasked."""
    return "\n".join(line.rstrip() for line in re.split("\r\n?|\n", text)).strip()


def split_note(content: bytes) -> tuple[str, str]:
    """The frontmatter, unparsed, and the body."""
    try:
        text = tidy(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("The note is not UTF-8 text. Save it as UTF-8.") from error
    if "\0" in text:
        raise InputError("The note holds binary data. Save it as UTF-8 text.")
    if not text.startswith("---\n"):
        return "", text
    fenced = _FENCED.match(text)
    if fenced is None:
        raise InputError("The frontmatter never ends. Close it with a line of `---`.")
    _check_size(len(fenced[1]))
    return fenced[1], text[fenced.end() :].strip()


def _check_size(characters: int) -> None:
    if characters > MAX_FRONTMATTER_CHARS:
        raise LimitError(f"Frontmatter may hold {MAX_FRONTMATTER_CHARS:,} characters. Shorten it.")


def _unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] in "'\"" else value
