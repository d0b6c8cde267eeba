"""A lesson: a memory of what an agent found out in its work. Its metadata holds its citations."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from winnowed.domain.memory import Memory

LessonKind = Literal["fault", "dead-end", "build", "decision", "convention", "quirk"]
AGENT = "Agent"
"""The speaker of every lesson."""
LESSON_TAG = "lesson"
LONGEST_LESSON = 390
LESSON_STRENGTH = 0.8


@dataclass(frozen=True, slots=True, kw_only=True)
class Citations:
    files: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    """The commands that it should be known before."""
    works: tuple[str, ...] = ()
    """The commands that worked in their place."""

    @classmethod
    def of(cls, metadata: Mapping[str, Any]) -> "Citations":
        given = {each.name: metadata.get(each.name) for each in fields(cls)}
        return cls(**{n: tuple(map(str, v)) for n, v in given.items() if isinstance(v, list)})

    def as_metadata(self) -> dict[str, list[str]]:
        return {name: list(values) for name, values in asdict(self).items() if values}


def is_lesson(memory: Memory) -> bool:
    return memory.form == "lesson" and memory.speaker == AGENT


def same_file(one: str, other: str) -> bool:
    """Whether one path ends with the other, since either may start anywhere."""
    first, second = ("/" + p.replace("\\", "/").lstrip("./") for p in (one, other))
    return first.endswith(second) or second.endswith(first)
