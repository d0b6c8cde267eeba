"""Makes real methods, with signatures and docstrings, out of operations."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from functools import partial
from pkgutil import resolve_name
from typing import Any

from winnowed import forks
from winnowed.api.accepted import accepted_signature
from winnowed.api.arguments import callers_signature, named
from winnowed.api.handle import Handle
from winnowed.api.operation import Operation
from winnowed.domain.zones import calling_from

Method = Callable[..., Any]
_SELF = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)


def add(owner: type, table: Mapping[str, Any], make: Callable[[str, Any], Method]) -> None:
    """Give a class one method for each entry of a table."""
    for name, entry in table.items():
        setattr(owner, name, _Deferred(owner, name, partial(make, name, entry)))


class _Deferred:
    """Puts the method in its own place when first asked for. Reading every signature is slow."""

    def __init__(self, owner: type, name: str, make: Callable[[], Method]) -> None:
        self._owner, self._name, self._make = owner, name, make

    @forks.operation()
    def __get__(self, instance: object, kind: type | None = None) -> Any:
        method = self._make()
        method.__name__, method.__module__ = self._name, self._owner.__module__
        method.__qualname__ = f"{self._owner.__name__}.{self._name}"
        setattr(self._owner, self._name, method)
        return method.__get__(instance, kind)


def blocking(name: str, operation: Operation) -> Method:
    def method(self: Handle, /, *args: Any, **kwargs: Any) -> Any:
        with calling_from(self.settings.timezone):
            return self.backend.call(operation, self.scope, operation.bind(args, kwargs))

    return _described(method, operation.signature, operation.doc)


def awaitable(name: str, operation: Operation) -> Method:
    async def method(self: Handle, /, *args: Any, **kwargs: Any) -> Any:
        with calling_from(self.settings.timezone):
            arguments = operation.bind(args, kwargs)
            return await asyncio.to_thread(self.backend.call, operation, self.scope, arguments)

    return _described(method, operation.signature, operation.doc)


def blocking_client(name: str, address: str, client: type[Handle]) -> Method:
    """For a function that takes a `client` in place of a workspace."""
    function = resolve_name(address)
    signature = callers_signature(function)

    def method(self: Handle, /, *args: Any, **kwargs: Any) -> Any:
        return function(client.on(self.backend, self.scope), **named(name, signature, args, kwargs))

    return _described(method, signature, function.__doc__)


def awaitable_client(name: str, address: str, client: type[Handle]) -> Method:
    run: Any = blocking_client(name, address, client)

    async def method(self: Handle, /, *args: Any, **kwargs: Any) -> Any:
        return await asyncio.to_thread(run, self, *args, **kwargs)

    method.__dict__ |= run.__dict__
    method.__annotations__, method.__doc__ = run.__annotations__, run.__doc__
    return method


def _described(method: Method, checked: inspect.Signature, doc: str | None) -> Method:
    shown = accepted_signature(checked)
    method.__doc__ = doc
    method.__dict__["__signature__"] = shown.replace(parameters=[_SELF, *shown.parameters.values()])
    method.__annotations__ = {name: each.annotation for name, each in shown.parameters.items()}
    method.__annotations__["return"] = shown.return_annotation
    return method
