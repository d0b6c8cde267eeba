"""The forms in which a caller may pass messages."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import PlainValidator, TypeAdapter

_MESSAGES = TypeAdapter(list[dict[str, Any]])
_Said = Sequence[Mapping[str, Any]] | Mapping[str, Any] | str


def listed(said: _Said) -> Sequence[Mapping[str, Any]]:
    if isinstance(said, str):
        return [{"role": "user", "content": said}]
    return [said] if isinstance(said, Mapping) else said


# Checked as a list, since a union would report a bad message as a fault in each of its members.
Said = Annotated[_Said, PlainValidator(lambda said: _MESSAGES.validate_python(listed(said)), _Said)]
"""Messages, one message, or the text of one."""
