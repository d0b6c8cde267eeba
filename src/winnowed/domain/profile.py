"""The profile: who the user is now."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from winnowed.domain.attributes import CATEGORY_OF, PEOPLE
from winnowed.domain.memory import Form, MemoryType, Rival
from winnowed.domain.rivalry import day_of, with_rivals

Section = Literal[
    "identity",
    "home",
    "work",
    "people",
    "health",
    "instructions",
    "tastes",
    "belongings",
    "projects",
    "other",
]
SECTIONS: tuple[Section, ...] = get_args(Section)

_CATEGORIES: dict[Section, str] = {
    "identity": "identity",
    "home": "home",
    "work": "work education",
    "people": "family",
    "health": "health",
    "tastes": "food hobby opinion",
    "belongings": "possession account finance",
    "projects": "project decision",
}
_SECTION_OF = {name: section for section, names in _CATEGORIES.items() for name in names.split()}


def place_of(
    attribute: str | None, category: str, type: MemoryType, form: Form
) -> tuple[Section, str | None]:
    """The section that a memory belongs in, and the attribute that it is listed under."""
    known = attribute if attribute in CATEGORY_OF and attribute != "other" else None
    if form == "rule" or category == "instruction":
        return "instructions", None
    if known in PEOPLE:
        return "people", known
    if known in ("allergy", "diet"):
        return "health", known
    section = _SECTION_OF.get(CATEGORY_OF[known] if known else category, "other")
    # "I love living by the sea" is no address.
    if type == "preference" and section in ("home", "work", "belongings", "other"):
        return "tastes", None
    return section, known


@dataclass(frozen=True, slots=True)
class EarlierValue:
    id: str
    text: str
    since: datetime
    until: datetime | None
    """None where nobody said that it ended: a later value only took its place here."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ProfileEntry:
    """One present value, in the user's words."""

    id: str
    """Its memory's, for `update`, `end`, `retract` and `forget`."""
    attribute: str | None
    text: str
    at: datetime
    """When it was last said."""
    since: datetime
    session_id: str | None = None
    message_ids: tuple[str, ...] = ()
    source: str | None = None
    """The caller's label for where it came from."""
    hedged: bool = False
    """Only an allergy is listed though the user was unsure of it."""
    possibly_replaces: tuple[Rival, ...] = ()
    possibly_replaced_by: tuple[Rival, ...] = ()
    """What cannot stand as the value itself, such as another speaker's word."""
    earlier: tuple[EarlierValue, ...] = ()
    """The latest first."""

    def __str__(self) -> str:
        return self.as_text()

    def as_text(self, *, ids: bool = False) -> str:
        label = f"{self.attribute.replace('-', ' ').capitalize()}: " if self.attribute else ""
        said = f"{self.text} ({'unsure, ' if self.hedged else ''}{day_of(self.at)})"
        lines = [label + with_rivals(self, said) + (f" [{self.id}]" if ids else "")]
        for each in self.earlier:
            when = f"until {day_of(each.until)}" if each.until else day_of(each.since)
            lines.append(f"  Earlier: {' '.join(each.text.split())} ({when})")
        return "\n".join(lines)


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    identity: tuple[ProfileEntry, ...] = ()
    """Name, age, origin and languages."""
    home: tuple[ProfileEntry, ...] = ()
    work: tuple[ProfileEntry, ...] = ()
    """With studies."""
    people: tuple[ProfileEntry, ...] = ()
    """With pets."""
    health: tuple[ProfileEntry, ...] = ()
    instructions: tuple[ProfileEntry, ...] = ()
    tastes: tuple[ProfileEntry, ...] = ()
    belongings: tuple[ProfileEntry, ...] = ()
    """With accounts and money."""
    projects: tuple[ProfileEntry, ...] = ()
    other: tuple[ProfileEntry, ...] = ()
    omitted: Mapping[Section, int] = field(default_factory=dict)
    """How many older values the limit left out of each section."""

    def __iter__(self) -> Iterator[ProfileEntry]:
        return (entry for section in SECTIONS for entry in getattr(self, section))

    def of(self, attribute: str) -> tuple[ProfileEntry, ...]:
        """The present values of one attribute, such as "residence" or "allergy"."""
        return tuple(entry for entry in self if entry.attribute == attribute)

    def __str__(self) -> str:
        return self.as_text()

    def as_text(self, *, ids: bool = False) -> str:
        blocks = []
        for section in SECTIONS:
            texts = (entry.as_text(ids=ids) for entry in getattr(self, section))
            lines = [line for text in texts for line in text.split("\n")]
            if more := self.omitted.get(section):
                lines.append(f"And {more:,} more.")
            if lines:
                blocks.append("\n  ".join([section.capitalize(), *lines]))
        return "\n\n".join(blocks) or "Nothing is known of the user yet."
