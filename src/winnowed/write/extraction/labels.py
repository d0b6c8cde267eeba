"""What a clause can be: the classes that the gate tells apart."""

from enum import StrEnum

from winnowed.domain.memory import MemoryType


class Label(StrEnum):
    """The values are the marks used in the training files."""

    KEEP = "keep"
    PLEASANTRY = "hi"
    QUESTION = "ask"
    REQUEST = "do"
    UNASSERTED = "if"
    PASSING = "now"
    MACHINE = "bot"
    QUOTED = "quote"
    GENERAL = "world"
    VAGUE = "vague"
    WRONG = "wrong"
    FORGET = "forget"
    PRIVATE = "private"


DIRECTIVES = frozenset({Label.WRONG, Label.FORGET, Label.PRIVATE})

NOT_OWN_VOICE = frozenset({Label.UNASSERTED, Label.QUOTED, Label.MACHINE})

REASONS = {
    Label.KEEP: "too weak a signal to keep",
    Label.PLEASANTRY: "a pleasantry or reaction",
    Label.QUESTION: "a question",
    Label.REQUEST: "a one-off request",
    Label.UNASSERTED: "not asserted",
    Label.PASSING: "passing state",
    Label.MACHINE: "machine output or a prompt",
    Label.QUOTED: "quoted or pasted text",
    Label.GENERAL: "a general remark",
    Label.VAGUE: "too vague to be of use",
    Label.WRONG: "an unclear correction",
    Label.FORGET: "an unclear request to forget",
    Label.PRIVATE: "an unclear request for privacy",
}

TYPES: tuple[MemoryType, ...] = ("fact", "preference", "event", "entity", "relation")
CATEGORIES = (
    "identity",
    "health",
    "family",
    "home",
    "work",
    "education",
    "finance",
    "possession",
    "food",
    "hobby",
    "travel",
    "schedule",
    "account",
    "project",
    "decision",
    "instruction",
    "plan",
    "opinion",
    "other",
)
