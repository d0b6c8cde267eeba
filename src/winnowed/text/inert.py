"""Stored text in forms that a terminal, a Markdown viewer or a spreadsheet only shows."""

import re
from collections.abc import Iterator

# Control codes but tab and line feed; overrides that reorder a line; and the invisible tag
# letters, which a model reads and a person cannot see. A region's flag is spelled with those.
_CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069"
_OBEYED = re.compile(
    rf"(\U0001f3f4[\U000e0061-\U000e007a]{{5}}\U000e007f)|[{_CONTROLS}\U000e0000-\U000e007f]"
)
# One character of each: an HTML tag, an image, and a link that does not lead to a web page.
_MARKUP = (
    r"<(?![\s\d=<-]|$)|(?<=!)\[|(?<=\])\((?!https?://)|(?<=\]):(?=\s{0,9}(?!https?:)[\w&#;]{1,99}:)"
)
_ENTITY = r"&(?:lt|amp|#\d{1,3}|#82\d\d);"
_ACTIVE = re.compile(_MARKUP)
_TO_ESCAPE = re.compile(rf"{_MARKUP}|(?={_ENTITY})&|[{_CONTROLS}]")
_ESCAPED = re.compile(_ENTITY)
_NAMES = {"<": "&lt;", "&": "&amp;"}
_NAMED = {entity: char for char, entity in _NAMES.items()}
_IN_QUOTES = re.compile(r"<|(?<=!)\[|(?<=\])\(|[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def without_controls(text: str) -> str:
    return _OBEYED.sub(lambda found: found[1] or "\ufffd", text.replace("\r\n", "\n"))


def without_markup(text: str) -> str:
    """For a prompt, which may be shown as Markdown, or be echoed by the model."""
    return _ACTIVE.sub(_entity, without_controls(text))


def as_markdown(text: str) -> str:
    """Markdown that runs nothing and loads nothing. `from_markdown` gives the text back."""
    return _TO_ESCAPE.sub(_entity, text)


def from_markdown(markdown: str) -> str:
    return _ESCAPED.sub(lambda found: _character(found[0]), markdown)


def as_markdown_with_code(text: str) -> str:
    """As `as_markdown`, but fenced code stays readable, since a viewer shows it as it is."""
    return "".join(
        without_controls(part) if is_code else as_markdown(part) for part, is_code in _parts(text)
    )


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def needs_quoting(value: str) -> bool:
    """Whether YAML must have it in double quotes, for `escaped_in_quotes`."""
    return _IN_QUOTES.search(value) is not None


def escaped_in_quotes(yaml: str) -> str:
    """The same YAML, harmless in a viewer that takes frontmatter for Markdown."""
    return _IN_QUOTES.sub(_code_point, yaml)


def escaped_json(json: str) -> str:
    """The same JSON, without the control codes that JSON itself lets through."""
    return _RAW_IN_JSON.sub(_code_point, json)


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, and whether each is the inside of a fence that every viewer sees."""
    lines, done = text.split("\n"), 0
    if "```" in text and "\r" not in text:
        from markdown_it import MarkdownIt

        # With no HTML, which is how the text will read once it is escaped.
        parser = MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])
        for token in parser.parse(text):
            if token.type == "fence" and token.map and lines[token.map[0]].startswith("```"):
                start, end = token.map[0] + 1, token.map[1]
                yield "".join(f"{line}\n" for line in lines[done:start]), False
                yield "".join(f"{line}\n" for line in lines[start:end]), True
                done = end
    yield "\n".join(lines[done:]), False


def _entity(found: re.Match[str]) -> str:
    return _NAMES.get(found[0]) or f"&#{ord(found[0])};"


def _character(entity: str) -> str:
    return _NAMED.get(entity) or chr(int(entity[2:-1]) or 0xFFFD)


def _code_point(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
