"""Files that an agent writes and edits with its tools. A path is a chain."""

from collections.abc import Iterator, Sequence

from winnowed.domain.artifacts import EDITOR, ArtifactKind, Version
from winnowed.domain.messages import Message
from winnowed.text.tool_calls import ACTION, ToolCall, stored_call
from winnowed.write.lessons.exchanges import ToolStep, exchanges_in

_PROSE = (".md", ".txt", ".rst", ".adoc")
_LONGEST_REBUILT = 100_000


def file_changes(messages: Sequence[Message]) -> Iterator[ToolStep]:
    steps = (step for exchange in exchanges_in(messages) for step in exchange.steps)
    return (step for step in steps if step.changes_a_file and step.call.body)


def kind_of(path: str) -> ArtifactKind:
    return "document" if path.lower().endswith(_PROSE) else "code"


def text_after(call: ToolCall, parent: Version | None) -> tuple[str, str]:
    """The whole file where it is known, or else the edit as a diff; and its author."""
    if call.action == "write":
        return call.body, "assistant"
    is_whole = parent and not stored_call(parent.text, {ACTION: "edit"})
    if parent is None or not is_whole or len(parent.text) > _LONGEST_REBUILT:
        return call.text, "assistant"
    text = parent.text
    for old, new in call.replacements():
        if not old or text.count(old) != 1:
            return call.text, "assistant"
        text = text.replace(old, new)
    return text, EDITOR
