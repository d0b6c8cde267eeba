"""The stub through which editors and type checkers see a brain's methods and settings."""

import inspect
import subprocess
import sys
from collections import defaultdict
from functools import reduce
from operator import or_
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from winnowed.api import methods
from winnowed.api.accepted import accepted
from winnowed.api.handle import Handle
from winnowed.api.lookup import Record
from winnowed.config import Settings

PATH = Path(__file__).parent.parent / "src/winnowed/api/methods.pyi"
HEADING = """\
# Written by `python -m scripts.reference`. Edit the operations, not this file.
# ruff: noqa: E501
"""
PUBLIC_HOMES = {"pathlib._local": "pathlib", "pydantic.main": "pydantic"}


class Source(str):
    """Code that `inspect.Signature` prints as it is."""

    __repr__ = str.__str__


class Names:
    """Spells types, and notes what has to be imported for them."""

    def __init__(self):
        self.homes = {}

    def of(self, hint):
        origin, parts = get_origin(hint), get_args(hint)
        if isinstance(hint, list):
            return f"[{', '.join(map(self.of, hint))}]"
        if hint is None or hint is NoneType:
            return "None"
        if hint == Record:
            return "AnyRecord"
        if origin in (Union, UnionType):
            return " | ".join(map(self.of, parts))
        if origin is Literal:
            return f"{self.imported('typing', 'Literal')}{list(parts)}"
        if origin:
            return self.of(origin) + self.of(list(parts))
        return "..." if hint is ... else self.imported(hint.__module__, hint.__name__)

    def imported(self, module, name):
        home = PUBLIC_HOMES.get(module, module)
        if home != "builtins" and self.homes.setdefault(name, home) != home:
            raise ValueError(f"Both {home} and {self.homes[name]} have a {name}. Rename one.")
        return name

    def imports(self):
        by_home = defaultdict(list)
        for name, home in self.homes.items():
            by_home[home].append(name)
        return "\n".join(f"from {home} import {', '.join(each)}" for home, each in by_home.items())


def definition(name, function, signature, names):
    parameters = [
        each.replace(annotation=Source(names.of(each.annotation))) if each.name != "self" else each
        for each in signature.parameters.values()
    ]
    spelled = inspect.Signature(
        parameters, return_annotation=Source(names.of(signature.return_annotation))
    )
    keyword = "async def" if inspect.iscoroutinefunction(function) else "def"
    doc = inspect.getdoc(function).replace("\\", "\\\\").replace("\n", "\n" + " " * 8)
    end = "\n" if "\n" in doc else ""
    return f'    {keyword} {name}{spelled}:\n        """{doc}{end}"""\n'


def constructor(names):
    """With each setting in place of `**settings`. A default may come from the environment."""
    signature = inspect.signature(Handle.__init__)
    own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    settings = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=Source("..."),
            annotation=accepted(field.annotation),
        )
        for name, field in Settings.model_fields.items()
        if name not in signature.parameters
    ]
    spelled = signature.replace(parameters=own + settings)
    return definition("__init__", Handle.__init__, spelled, names)


def any_record(names):
    """The caller knows what kind of id it gave, and a union would have it prove that each time."""
    fields = defaultdict(list)
    for kind in get_args(Record):
        for name, hint in get_type_hints(kind).items():
            fields[name].append(hint)
    kinds = ", ".join(f"`{kind.__name__}`" for kind in get_args(Record))
    lines = [
        f"class AnyRecord({names.of(Any)}):  # type: ignore[misc]",
        f'"""One of {kinds}. It has the fields of that one alone."""',
        *(f"{name}: {names.of(reduce(or_, hints))}" for name, hints in fields.items()),
    ]
    return "\n    ".join(lines)


def class_of(kind, names):
    is_root = kind.__base__ is Handle
    base = names.of(Handle) if is_root else kind.__base__.__name__
    own = {name: getattr(kind, name) for name in list(vars(kind)) if not name.startswith("_")}
    body = [definition(name, each, inspect.signature(each), names) for name, each in own.items()]
    first = [constructor(names)] if is_root else []
    return "\n".join([f'class {kind.__name__}({base}):\n    """{kind.__doc__}"""\n', *first, *body])


def ruff(source, *words):
    command = [sys.executable, "-m", "ruff", *words, "--quiet", "--stdin-filename", PATH, "-"]
    return subprocess.check_output(command, input=source, text=True, cwd=PATH.parents[3])


def stub():
    names = Names()
    kinds = (methods.Methods, methods.AsyncMethods, methods.AllMethods)
    classes = [any_record(names), *(class_of(kind, names) for kind in kinds)]
    source = "\n".join([HEADING, names.imports(), *classes])
    return ruff(ruff(source, "check", "--select", "I", "--fix"), "format")
