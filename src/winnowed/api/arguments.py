"""A function's arguments as a model, and callers' values made safe for either database."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, get_args, get_type_hints

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    create_model,
)
from pydantic.fields import FieldInfo

from winnowed.domain.limits import MAX_NESTING, UNSTORABLE
from winnowed.domain.time import checked_past, checked_time
from winnowed.errors import InputError, LimitError

# The arguments, the list of messages and one message stand around its metadata.
_WRAPPING = 2
_MOST_ITEMS = 50_000


@dataclass(frozen=True, slots=True)
class KeywordsOf:
    """In the annotation of `**options`, says that they are passed on to this function."""

    function: Callable[..., Any]


def callers_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Without the first parameter, and with `**options` spelled out."""
    whole, hints = inspect.signature(function), get_type_hints(function, include_extras=True)
    parameters: list[inspect.Parameter] = []
    for given in list(whole.parameters.values())[1:]:
        if given.kind is given.VAR_KEYWORD:
            parameters += _keywords(get_args(hints[given.name])[-1])
        else:
            parameters.append(given.replace(annotation=hints[given.name]))
    return whole.replace(parameters=parameters)


def _keywords(options: KeywordsOf | type) -> Iterator[inspect.Parameter]:
    """Those of another function, or the keys of an unpacked `TypedDict`."""
    if isinstance(options, KeywordsOf):
        parameters = callers_signature(options.function).parameters.values()
        yield from (each for each in parameters if each.kind is each.KEYWORD_ONLY)
        return
    for name, hint in get_type_hints(options, include_extras=True).items():
        field = FieldInfo.from_annotation(hint)
        default = None if field.is_required() else field.default
        yield inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint
        )


def named(
    call: str,
    signature: inspect.Signature,
    args: tuple[Any, ...],
    kwargs: Mapping[str, Any],
    *,
    partial: bool = False,
) -> dict[str, Any]:
    """The arguments that were given, by name. With `partial`, required ones may be missing."""
    bind = signature.bind_partial if partial else signature.bind
    try:
        return bind(*args, **kwargs).arguments
    except TypeError as error:
        hint = " For another user, call `.scoped(user_id=...)`." * ("'user_id'" in str(error))
        raise InputError(f"{call}: {error}.{hint}") from error


def model_of(signature: inspect.Signature, title: str) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (given.annotation, ... if given.default is given.empty else given.default)
        for name, given in signature.parameters.items()
    }
    return create_model(title, __config__=ConfigDict(extra="forbid"), **fields)


def check_breadth(given: Mapping[str, Any]) -> None:
    """Validation describes every bad item, and no other thread runs while it does."""
    for name, value in (("arguments", given), *given.items()):
        if isinstance(value, list | tuple | Mapping) and len(value) > _MOST_ITEMS:
            raise LimitError(
                f"{name[:40]!r} may have {_MOST_ITEMS:,} items at most, not {len(value):,}. "
                "Send them in parts."
            )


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


def with_offset(name: str, value: Any) -> Any:
    if not isinstance(value, datetime):
        return value
    return checked_past(value) if name == "at" else checked_time(value)


def first_problem(model: type[BaseModel], error: ValidationError) -> str:
    """The name at fault, and what is wrong with it."""
    problem = error.errors(include_url=False, include_context=False, include_input=False)[0]
    where, cause = ".".join(map(str, problem["loc"])), problem["msg"]
    if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
        cause = f"there is none of that name. It takes {', '.join(model.model_fields) or 'none'}"
    elif problem["type"] == "sequence_str":
        cause = "give a list, not one string"
    elif problem["type"].startswith("datetime_") and problem["type"].endswith("parsing"):
        cause = "give a date or time in ISO form, such as 2026-03-01 or 2026-03-01T09:30+01:00"
    return f"{where!r}: {cause}."
