"""Make callers' values safe to store on either database."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ValidationError

from winnowed.domain.limits import MAX_NESTING, UNSTORABLE
from winnowed.domain.time import checked_time
from winnowed.errors import LimitError

# The arguments, the list of messages and one message stand around its metadata.
_WRAPPING = 2


def plain(value: Any, depth: int = 0) -> Any:
    """The value as plain lists, dictionaries and storable text."""
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value)
    if depth > MAX_NESTING + _WRAPPING and isinstance(value, Mapping | list | tuple):
        raise LimitError(f"The input is nested more than {MAX_NESTING} levels deep. Flatten it.")
    if isinstance(value, Mapping):
        return {plain(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset | Iterator):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, BaseModel):
        return plain(value.model_dump(), depth)
    return value


def with_offset(value: Any) -> Any:
    return checked_time(value) if isinstance(value, datetime) else value


def first_problem(model: type[BaseModel], error: ValidationError) -> str:
    """The name at fault, and what is wrong with it."""
    problem = error.errors()[0]
    where, cause = ".".join(map(str, problem["loc"])), problem["msg"]
    if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
        cause = f"there is none of that name. It takes {', '.join(model.model_fields) or 'none'}"
    return f"{where!r}: {cause}."
