"""Roles for speakers who are given only by a label."""

from winnowed.domain.limits import MAX_NAME_CHARS
from winnowed.text.terms import normalized
from winnowed.transfer.importers.records import RawMessage

_ROLES = {
    **dict.fromkeys(("user", "human", "me", "you", "i"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "model", "gpt", "chatgpt", "claude"), "assistant"),
    **dict.fromkeys(("gemini", "copilot", "chatbot"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}


def is_role(label: str) -> bool:
    return label.lower() in _ROLES


def as_speaker(label: str) -> RawMessage:
    """The role that a label such as "Assistant" names; any other label is a person's name."""
    role = _ROLES.get(label.strip().lower())
    return {"role": role} if role else as_person(label)


def as_person(name: str) -> RawMessage:
    """A person in a chat. Without a name they would pass for the user, so they always get one."""
    printable = "".join(char if char >= " " else " " for char in normalized("NFC", name))
    shown = " ".join(printable.split())
    return {"role": "user", "name": shown[:MAX_NAME_CHARS] or "Unknown"}
