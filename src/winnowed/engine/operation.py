"""An operation is written once, and is then an SDK method, an async method and an HTTP route."""

import inspect
from collections.abc import Callable, Coroutine, Mapping
from functools import cached_property
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, get_type_hints, overload

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model

from winnowed.engine.arguments import first_problem, plain, with_offset
from winnowed.errors import InputError
from winnowed.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")


class Caller:
    """An object whose operations are methods."""

    def _method(self, operation: "Operation[..., Any]") -> Callable[..., Any]:
        raise NotImplementedError


class AsyncCaller(Caller):
    """An object whose operations are coroutine methods."""


class Operation(Generic[P, R]):
    name: str

    def __init__(
        self, function: Callable[Concatenate[Workspace, P], R], *, writes: bool, local: bool
    ) -> None:
        self.function = function
        self.writes = writes
        self.local = local
        self.__doc__ = function.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(
        self, instance: AsyncCaller, owner: type
    ) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, instance: Caller, owner: type) -> Callable[P, R]: ...
    def __get__(self, instance: Caller | None, owner: type) -> Any:
        if instance is None:
            return self
        method: Any = instance._method(self)
        method.__name__, method.__doc__ = self.name, self.__doc__
        method.__signature__ = self.signature
        return method

    @cached_property
    def signature(self) -> inspect.Signature:
        """The function's signature as callers see it, without the workspace."""
        whole = inspect.signature(self.function)
        return whole.replace(parameters=list(whole.parameters.values())[1:])

    @cached_property
    def arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {
            name: (hints[name], ... if given.default is given.empty else given.default)
            for name, given in self.signature.parameters.items()
        }
        title = self.name.title().replace("_", "") + "Arguments"
        return create_model(title, __config__=ConfigDict(extra="forbid"), **fields)

    @cached_property
    def result(self) -> TypeAdapter[R]:
        return TypeAdapter(get_type_hints(self.function)["return"])

    def bind(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """Name and check the arguments of a call."""
        try:
            given = self.signature.bind_partial(*args, **kwargs).arguments
        except TypeError as error:
            raise InputError(f"{self.name}: {error}.") from error
        return self.check(given)

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        try:
            checked = self.arguments.model_validate(plain(given))
        except ValidationError as error:
            problem = first_problem(self.arguments, error)
            raise InputError(f"{self.name}: bad argument {problem}") from None
        return {name: with_offset(getattr(checked, name)) for name in given}


def reads(function: Callable[Concatenate[Workspace, P], R]) -> Operation[P, R]:
    return Operation(function, writes=False, local=False)


def writes(function: Callable[Concatenate[Workspace, P], R]) -> Operation[P, R]:
    return Operation(function, writes=True, local=False)


def local(function: Callable[Concatenate[Workspace, P], R]) -> Operation[P, R]:
    """An operation on the machine's files or on the whole store. No server offers it."""
    return Operation(function, writes=True, local=True)
