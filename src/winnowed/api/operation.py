"""An operation is written once, and is then an SDK method, an async method and an HTTP route."""

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_type_hints

from pydantic import BaseModel, TypeAdapter, ValidationError

from winnowed import forks
from winnowed.api.arguments import (
    callers_signature,
    check_breadth,
    first_problem,
    model_of,
    named,
    plain,
    with_offset,
)
from winnowed.domain.reports import Job
from winnowed.errors import InputError
from winnowed.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")


class Operation(Generic[P, R]):
    name: str

    def __init__(
        self,
        function: Callable[Concatenate[Workspace, P], R],
        *,
        writes: bool,
        local: bool = False,
        syncs_notes: bool = False,
    ) -> None:
        self.function = function
        self.writes = writes
        self.local = local
        self.syncs_notes = syncs_notes
        """It sees to the folder of notes itself, so the engine leaves that alone."""
        self.__doc__ = function.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @cached_property
    def signature(self) -> inspect.Signature:
        return callers_signature(self.function)

    @cached_property
    def arguments(self) -> type[BaseModel]:
        return model_of(self.signature, self.name.title().replace("_", "") + "Arguments")

    @cached_property
    def result(self) -> TypeAdapter[R]:
        return TypeAdapter(get_type_hints(self.function)["return"])

    def has_written(self, result: R) -> bool:
        """Whether the call that gave this result changed the memory. A queued job has yet to."""
        return self.writes and not (isinstance(result, Job) and result.status == "queued")

    @forks.operation()
    def bind(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """Name and check the arguments of a call."""
        return self.check(named(self.name, self.signature, args, kwargs, partial=True))

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        check_breadth(given)
        try:
            checked = self.arguments.model_validate(plain(given))
        except ValidationError as error:
            problem = first_problem(self.arguments, error)
            raise InputError(f"{self.name}: bad argument {problem}") from None
        return {name: with_offset(name, getattr(checked, name)) for name in given}


def reads(function: Callable[Concatenate[Workspace, P], R]) -> Operation[P, R]:
    return Operation(function, writes=False)


def writes(function: Callable[Concatenate[Workspace, P], R]) -> Operation[P, R]:
    return Operation(function, writes=True)


def local(
    function: Callable[Concatenate[Workspace, P], R], *, syncs_notes: bool = False
) -> Operation[P, R]:
    """An operation on the machine's files or on the whole store. No server offers it."""
    return Operation(function, writes=True, local=True, syncs_notes=syncs_notes)
