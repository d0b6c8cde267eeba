"""Forgetting inside frameworks' payloads, which no memory cites and so have to be searched."""

import json
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from winnowed.domain.erasure import Link
from winnowed.domain.payloads import PASSAGE_CHARS
from winnowed.forget.plan import ErasurePlan, Finder
from winnowed.forget.spans import Span, overlaps
from winnowed.store import erasure
from winnowed.store.payloads import StoredPayload
from winnowed.store.transaction import Transaction


def erase(plan: ErasurePlan, payloads: Iterable[StoredPayload], link: Link) -> None:
    for payload in payloads:
        plan.payloads[payload.id] = None
        plan.note(
            "payload", payload.id, "erase", link, _shown(payload) if plan.sees(payload) else ""
        )


def follow_messages(tx: Transaction, plan: ErasurePlan) -> None:
    """Erase the session items that the plan's messages were read from."""
    said = {(message.session_id, message.id) for message in plan.messages.values()}
    items = erasure.session_items(tx, {session_id for session_id, _ in said})
    erase(
        plan, (payload for payload in items if (payload.session_id, payload.key) in said), "source"
    )


def show(tx: Transaction, observe: Callable[[str, str], object]) -> None:
    """Pass every text in the payloads to `observe`, with its place."""
    for payload in erasure.visible_payloads(tx):
        for text in _texts(_parsed(payload.value), keys=False):
            observe(text, payload.session_id or payload.id)


def plan_payloads(tx: Transaction, plan: ErasurePlan, finder: Finder, link: Link) -> None:
    """A value or a session's item goes whole. A file loses just the lines concerned."""
    calls: dict[tuple[str, str], list[StoredPayload]] = {}
    for payload in erasure.visible_payloads(tx):
        value = _parsed(payload.value)
        if payload.session_id is not None and isinstance(value, dict) and "call_id" in value:
            calls.setdefault((payload.namespace, str(value["call_id"])), []).append(payload)
        if payload.id not in plan.payloads:
            _plan_payload(plan, payload, value, finder, link)
    # A model's API refuses a history with a tool call and no result, or the reverse.
    for payloads in calls.values():
        if any(payload.id in plan.payloads for payload in payloads):
            erase(plan, payloads, link)


def _plan_payload(
    plan: ErasurePlan, payload: StoredPayload, value: Any, finder: Finder, link: Link
) -> None:
    place, is_item = payload.session_id or payload.id, payload.session_id is not None

    def going(text: str) -> list[Span]:
        hits = finder.in_label(text, place)
        spans = [hit[:2] for hit in hits if hit.sure or payload.id in plan.include]
        if len(spans) < len(hits):
            plan.doubt("payload", payload.id, link, _shown(payload))
        return spans

    address = [] if is_item else _texts([_parsed(payload.namespace), payload.key], keys=False)
    if any(going(part) for text in address for part in text.split("/")):
        erase(plan, [payload], link)
    elif any(map(going, _texts(value, keys=not is_item))):
        kept = _without_lines(value, going(value)) if isinstance(value, str) else ""
        if not kept.strip() or any(map(going, _texts(kept, keys=True))):
            erase(plan, [payload], link)
            return
        indexed = " ".join(payload.passages)
        indexed = _without_lines(indexed, going(indexed))
        passages = textwrap.wrap(indexed, PASSAGE_CHARS, replace_whitespace=False)
        stored = kept if value == payload.value else json.dumps(kept)
        plan.payloads[payload.id] = replace(payload, value=stored, passages=passages)
        plan.note("payload", payload.id, "cut", link, _shown(payload))


def _without_lines(text: str, spans: list[Span]) -> str:
    kept, start = [], 0
    for line in text.splitlines(keepends=True):
        if not overlaps((start, start + len(line)), spans):
            kept.append(line)
        start += len(line)
    return "".join(kept)


def _shown(payload: StoredPayload) -> str:
    """Its value is not masked, so a plan shows only what was indexed of it."""
    return f"{payload.key}: {payload.passages[0]}" if payload.passages else payload.key


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _texts(value: Any, *, keys: bool) -> Iterator[str]:
    """Every string in a value, and in the JSON that a tool's arguments and results hold as text."""
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict):
            waiting += [*part.values(), *(part if keys else ())]
        elif isinstance(part, list):
            waiting += part
        elif isinstance(part, str):
            yield part
            if part.startswith(("{", "[")) and not isinstance(inner := _parsed(part), str):
                waiting.append(inner)
