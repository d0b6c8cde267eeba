"""What labelled talk consists of. Offsets count characters of the text as it was typed."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Place:
    """A stretch of one of a session's turns."""

    turn: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Mark:
    """A name or time, or a `pronoun`, `subject` or `context` that points at other words."""

    kind: str
    start: int
    end: int
    target: Place | None = None


@dataclass(frozen=True, slots=True)
class Link:
    relation: str
    target: int
    part: str | None = None


@dataclass(frozen=True, slots=True)
class Stretch:
    """Labelled words. A statement has the label `keep` and an id."""

    label: str
    start: int
    end: int
    id: int | None = None
    attribute: str | None = None
    flags: frozenset[str] = frozenset()
    links: tuple[Link, ...] = ()
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    text: str
    stretches: tuple[Stretch, ...] = ()


@dataclass(frozen=True, slots=True)
class Question:
    intent: str
    text: str
    answers: tuple[int, ...]


@dataclass(slots=True)
class Session:
    at: str
    turns: list[Turn] = field(default_factory=list)


@dataclass(slots=True)
class Life:
    name: str
    kind: str
    sessions: list[Session] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
