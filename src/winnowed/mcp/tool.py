"""A tool is a typed function: its signature gives the schemas, its docstring the description."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, get_type_hints

import mcp.types as types
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from winnowed.api.arguments import callers_signature, check_breadth, model_of
from winnowed.errors import InputError
from winnowed.mcp.access import Access

BrainName = Annotated[
    str | None, Field(description="A project from memory_list_brains. Usually leave it out.")
]


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Any]
    """Takes an `Access`, then the tool's arguments."""
    title: str
    writes: bool = False
    also_reads: bool = False
    """Whether some calls only read. The function then checks for itself before it writes."""
    destroys: bool = False
    reaches_out: bool = False

    @property
    def name(self) -> str:
        return f"memory_{self.function.__name__}"

    @cached_property
    def arguments(self) -> type[BaseModel]:
        return model_of(callers_signature(self.function), self.name)

    @cached_property
    def result(self) -> TypeAdapter[Any]:
        return TypeAdapter(get_type_hints(self.function, include_extras=True)["return"])

    @cached_property
    def definition(self) -> types.Tool:
        return types.Tool(
            name=self.name,
            title=self.title,
            description=" ".join((self.function.__doc__ or "").split()),
            input_schema=self.arguments.model_json_schema(schema_generator=_Untitled),
            output_schema=self.result.json_schema(mode="serialization", schema_generator=_Untitled),
            annotations=types.ToolAnnotations(
                read_only_hint=not self.writes,
                destructive_hint=self.destroys,
                idempotent_hint=True,
                open_world_hint=self.reaches_out,
            ),
        )

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        check_breadth(given)
        try:
            return dict(self.arguments.model_validate(self._unpacked(given)))
        except ValidationError as error:
            found = error.errors(include_url=False, include_context=False, include_input=False)
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in found[:5])
            names = (field.alias or name for name, field in self.arguments.model_fields.items())
            raise InputError(
                f"Bad arguments. {'; '.join(problems)}. {self.name} takes: "
                f"{', '.join(names) or 'nothing'}."
            ) from None

    def _unpacked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Some clients send a list as JSON in a string, and some models write "a, b"."""
        unpacked = dict(given)
        for name, schema in self.definition.input_schema.get("properties", {}).items():
            is_list = any(each.get("type") == "array" for each in schema.get("anyOf", [schema]))
            if is_list and isinstance(value := given.get(name), str):
                unpacked[name] = _as_list(value, name)
        check_breadth(unpacked)
        return unpacked

    def call(self, access: Access, arguments: Mapping[str, Any]) -> dict[str, Any]:
        if self.writes and not self.also_reads:
            access.check_writable()
        result: dict[str, Any] = self.result.dump_python(
            self.function(access, **arguments), mode="json"
        )
        return result


def _as_list(text: str, name: str) -> Any:
    if text.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            found = json.loads(text)
            return found if isinstance(found, list) else [found]
        # Broken JSON is refused: taken as words, it would put every speaker's in the user's mouth.
        return text
    if name == "messages":
        return [{"role": "user", "content": text}]
    return [part.strip() for part in text.split(",") if part.strip()]


class _Untitled(GenerateJsonSchema):
    """Titles only repeat the names, and every schema takes room in the model's context."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False
