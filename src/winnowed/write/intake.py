"""Check callers' messages and metadata, and redact single statements."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from winnowed.config import Settings
from winnowed.domain import limits
from winnowed.domain.messages import Role
from winnowed.domain.scope import check_name
from winnowed.domain.time import checked_past
from winnowed.errors import InputError, LimitError
from winnowed.text.redaction import SENSITIVE_CLASSES, Policy, redact, redact_value
from winnowed.text.redaction.spans import mask_of
from winnowed.text.tool_calls import ACTION, CALL, FAILED, number_of, read_call

ROLES: dict[str, Role] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
    "system": "system",
    "developer": "system",
}
_TEXT_PARTS = {"text", "input_text", "output_text", "refusal"}
_WITHOUT_CONTENT = ("tool_calls", "function_call", "refusal", "audio")
_OUR_CONTEXT = re.compile(
    r"<winnowed-memory\b[^<>]*>(?:[^<]|<(?!/?winnowed-memory))*+</winnowed-memory>"
)
_TIME = TypeAdapter(datetime)


@dataclass(frozen=True, slots=True, kw_only=True)
class IncomingTurn:
    role: Role
    text: str
    name: str | None
    id: str | None
    at: datetime | None
    owner: bool
    metadata: Mapping[str, Any]

    @property
    def is_call(self) -> bool:
        return self.role == "tool" and ACTION in self.metadata


def conversation_policy(settings: Settings) -> Policy:
    return {**dict.fromkeys(SENSITIVE_CLASSES, "mask"), **settings.redaction}


def mask_statement(
    text: str, metadata: Mapping[str, Any] | None, settings: Settings, labelling: str = ""
) -> tuple[str, dict[str, Any], tuple[str, ...]]:
    """Redact what the user stores on purpose, where contact details are usually the point.

    For a tag or a source, `labelling` is its statement, whose secrets it must not repeat.
    """
    if not text.strip():
        raise InputError("There is nothing to remember: the text is empty.")
    if len(text) > limits.MAX_STATEMENT_CHARS:
        raise LimitError(
            f"A memory may hold {limits.MAX_STATEMENT_CHARS:,} characters, not {len(text):,}. "
            "Ingest long text as a document."
        )
    policy: Policy = {
        **conversation_policy(settings),
        "email": "keep",
        "phone": "keep",
        **settings.redaction,
    }
    labelled = redact_value(checked_metadata(metadata or {}), policy)
    result = redact(text.strip(), policy, (*labelled.secrets, *redact(labelling, policy).secrets))
    if result.text == mask_of("private"):
        raise InputError("There is nothing to remember: all of the text is in <private> tags.")
    clean, masked = mask_metadata(labelled.value, policy, (*result.secrets, *result.words))
    masked.update(labelled.masked)
    return result.text, clean, tuple(sorted({*result.masked, *masked}))


def check_messages(messages: Sequence[Mapping[str, Any]], owners: set[str]) -> list[IncomingTurn]:
    """Read OpenAI-style and Anthropic-style messages, or say which one is wrong and why."""
    if len(messages) > limits.MAX_BATCH_MESSAGES:
        raise LimitError(
            f"One call takes {limits.MAX_BATCH_MESSAGES:,} messages, not {len(messages):,}. "
            "Send them in parts, with one session_id."
        )
    folded = {name.casefold() for name in owners}
    turns = []
    for number, message in enumerate(messages, 1):
        try:
            turns += _read(message, folded)
        except InputError as error:
            raise type(error)(f"Message {number}: {error}") from None
    if sum(len(turn.text) for turn in turns) > limits.MAX_BATCH_CHARS:
        raise LimitError(
            f"One call takes {limits.MAX_BATCH_CHARS:,} characters. Send the messages in parts."
        )
    return turns


def _read(message: Mapping[str, Any], owners: set[str]) -> list[IncomingTurn]:
    role = ROLES.get(str(message.get("role")).strip().lower())
    if role is None:
        raise InputError(
            f"unknown role {str(message.get('role'))[:40]!r}. Use user, assistant, tool, system "
            "or developer, and put a speaker's name in `name`."
        )
    if "content" not in message and not any(key in message for key in _WITHOUT_CONTENT):
        raise InputError("it has no `content`.")
    name, metadata = _name("name", message), message.get("metadata") or {}
    if not isinstance(metadata, Mapping):
        raise InputError("`metadata` must be an object.")
    is_owner = message.get("owner")
    if is_owner is None:
        is_owner = name is None or name.casefold() in owners
    said, tool_output = _text_of(message.get("content"))
    turn = IncomingTurn(
        role=role,
        text=_OUR_CONTEXT.sub("", said).strip(),
        name=name,
        id=_name("id", message),
        at=_time(message.get("at")),
        owner=role == "user" and is_owner is True,
        metadata=metadata,
    )
    if role == "tool":
        output = "\n".join(filter(None, [tool_output, turn.text]))
        return [_as_result(turn, output, [message])]
    if role == "assistant" and not tool_output:
        return _with_calls(turn, message)
    if not tool_output:
        return [turn]
    # Anthropic returns tool results in the user's role, but the user did not say them.
    result = _as_result(turn, tool_output, _parts(message.get("content"), "tool_result"))
    return [result, turn] if turn.text else [result]


def _parts(content: Any, kind: str | None = None) -> list[Mapping[str, Any]]:
    parts = content if isinstance(content, list) else []
    return [p for p in parts if isinstance(p, Mapping) and kind in (None, p.get("type"))]


def _with_calls(turn: IncomingTurn, message: Mapping[str, Any]) -> list[IncomingTurn]:
    """The assistant's words, then a turn for each command that it ran and file that it changed."""
    asked = [
        (p.get("id"), p.get("name"), p.get("input"))
        for p in _parts(message.get("content"), "tool_use")
    ]
    for call in _parts(message.get("tool_calls")):
        function = next(iter(_parts([call.get("function")])), call)
        given = function.get("arguments", function.get("args"))
        asked.append((call.get("id"), function.get("name"), given))
    if not asked:
        return [turn]
    turns = [replace(turn, metadata={**turn.metadata, CALL: number_of(asked[0][0])})]
    for call_id, name, arguments in asked:
        for work in read_call(name, arguments):
            marks = {ACTION: work.action, CALL: number_of(call_id)}
            metadata = {**turn.metadata, **marks}
            turns.append(replace(turn, role="tool", text=work.text, name=None, metadata=metadata))
    return turns


def _as_result(
    turn: IncomingTurn, output: str, results: Sequence[Mapping[str, Any]]
) -> IncomingTurn:
    """Results that come together are one turn, which is marked with the first that failed."""
    failed = [each for each in results if each.get("is_error") is True]
    call_id = next((r.get("tool_use_id") or r.get("tool_call_id") for r in failed or results), None)
    marks = ({CALL: number_of(call_id)} if call_id else {}) | ({FAILED: True} if failed else {})
    return replace(turn, role="tool", text=output, owner=False, metadata={**turn.metadata, **marks})


def _text_of(content: Any) -> tuple[str, str]:
    """What the speaker said, and what tools returned. Images, calls and thinking are left out."""
    said, returned = [], []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            said.append(part)
        elif isinstance(part, Mapping) and part.get("type") == "tool_result":
            returned.append(_text_of(part.get("content"))[0])
        elif isinstance(part, Mapping) and ("type" in part or "text" in part):
            if str(part.get("type", "text")) in _TEXT_PARTS:
                said.append(str(part.get("text") or part.get("refusal") or ""))
        elif part is not None:
            raise InputError("`content` must be text, a list of parts, or null.")
    texts = "\n".join(said), "\n".join(returned)
    if max(map(len, texts)) > limits.MAX_TEXT_CHARS:
        raise LimitError(
            f"it is longer than {limits.MAX_TEXT_CHARS:,} characters. Ingest it as a document."
        )
    return texts


def _name(field: str, message: Mapping[str, Any]) -> str | None:
    value = message.get(field)
    if value is None or value == "":
        return None
    name = str(value) if isinstance(value, int) else value
    check_name(f"`{field}`", name)
    return str(name)


def _time(value: Any) -> datetime | None:
    try:
        return None if value is None else checked_past(_TIME.validate_python(value))
    except ValidationError:
        raise InputError(
            f"bad date {str(value)[:40]!r}. Write it as ISO 8601, like 2026-03-01T09:30:00+01:00."
        ) from None


def mask_metadata(
    metadata: Mapping[str, Any], policy: Policy, known: Iterable[str] = ()
) -> tuple[dict[str, Any], set[str]]:
    result = redact_value(checked_metadata(metadata), policy, known)
    return result.value, set(result.masked)


def checked_metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    if not metadata:
        return {}
    try:
        size = len(json.dumps(metadata, allow_nan=False, ensure_ascii=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"Metadata must be JSON: {error}.") from None
    if size > limits.MAX_METADATA_CHARS:
        raise LimitError(f"Metadata may be {limits.MAX_METADATA_CHARS:,} characters, not {size:,}.")
    return dict(metadata)
