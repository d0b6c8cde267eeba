"""The cap on an LLM's reply. Servers differ in its name, and in how large it may be."""

import re
from dataclasses import dataclass
from http import HTTPStatus

from winnowed.config import Settings

HOSTED_TOKENS = 16_000
"""Reasoning models count their thinking in this."""
LOCAL_TOKENS = 4096
_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
_ABOUT_CAP = re.compile(r"max_(?:\w+_)?tokens|context (?:length|window)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Cap:
    tokens: int | None
    """With None, the server lets a reply fill what is left of its context."""
    has_newer_name: bool = True
    """`max_completion_tokens`, which reasoning models need and Ollama ignores."""


_accepted: dict[tuple[str | None, str], Cap] = {}


def caps_to_try(settings: Settings, model: str) -> list[Cap]:
    """In order. Those that this server has already refused are left out."""
    chosen = settings.llm_max_tokens
    local, hosted = Cap(chosen or LOCAL_TOKENS, False), Cap(chosen or HOSTED_TOKENS)
    if not model.startswith("openai:"):
        return [local if settings.llm_url else hosted]
    caps = [local] * bool(settings.llm_url) + [hosted] + [Cap(None)] * (chosen is None)
    known = _accepted.get((settings.llm_url, model))
    return caps[caps.index(known) :] if known in caps else caps


def note_accepted(settings: Settings, model: str, cap: Cap) -> None:
    _accepted[settings.llm_url, model] = cap


def may_be_about_cap(status: int, body: str) -> bool:
    return status in _REFUSALS and _ABOUT_CAP.search(body) is not None
