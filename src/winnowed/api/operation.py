"""An operation is written once, and is then an SDK method, an async method and an HTTP route."""

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, get_type_hints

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
from winnowed.collector import collector_paused
from winnowed.domain.reports import Job
from winnowed.errors import InputError


class Operation:
    name: str

    def __init__(
        self,
        address: str,
        *,
        writes: bool,
        refreshes: bool = False,
        local: bool = False,
        syncs_notes: bool = False,
    ) -> None:
        self._address = address
        self.writes = writes
        self.refreshes = refreshes
        """It may withdraw, retract or restore something that other records were derived from."""
        self.local = local
        """It works on the machine's files or on the whole store, so no server offers it."""
        self.syncs_notes = syncs_notes
        """It sees to the folder of notes itself, so the engine leaves that alone."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @cached_property
    def function(self) -> Callable[..., Any]:
        """It takes a `Workspace`, and then the caller's arguments."""
        with collector_paused():
            function: Callable[..., Any] = resolve_name(f"winnowed.{self._address}")
        return function

    @property
    def doc(self) -> str:
        return self.function.__doc__ or ""

    @cached_property
    def signature(self) -> inspect.Signature:
        return callers_signature(self.function)

    @cached_property
    def arguments(self) -> type[BaseModel]:
        return model_of(self.signature, self.name.title().replace("_", "") + "Arguments")

    @cached_property
    def result(self) -> TypeAdapter[Any]:
        return TypeAdapter(get_type_hints(self.function)["return"])

    def has_written(self, result: object) -> bool:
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
