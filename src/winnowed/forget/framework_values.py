"""Forgetting inside frameworks' payloads, which no memory cites and so have to be searched."""

import json
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sqlalchemy import Row

from winnowed.domain.erasure import Link
from winnowed.domain.payloads import PASSAGE_CHARS
from winnowed.forget.plan import ErasurePlan, Finder
from winnowed.forget.spans import Span, overlaps
from winnowed.store import erasure
from winnowed.store.transaction import Transaction


def erase(plan: ErasurePlan, rows: Iterable[Row[Any]], link: Link) -> None:
    for row in rows:
        plan.payloads[row.id] = None
        plan.note("payload", row.id, "erase", link, _shown(row) if plan.sees(row) else "")


def follow_messages(tx: Transaction, plan: ErasurePlan) -> None:
    """Erase the session items that the plan's messages were read from."""
    said = {(message.session_id, message.id) for message in plan.messages.values()}
    items = erasure.session_items(tx, {session_id for session_id, _ in said})
    erase(plan, (row for row in items if (row.session_id, row.key) in said), "source")


def show(tx: Transaction, observe: Callable[[str, str], object]) -> None:
    """Pass every text in the payloads to `observe`, with its place."""
    for row in erasure.visible_payloads(tx):
        for text in _texts(_parsed(row.value), keys=False):
            observe(text, row.session_id or row.id)


def plan_payloads(tx: Transaction, plan: ErasurePlan, finder: Finder, link: Link) -> None:
    """A value or a session's item goes whole. A file loses just the lines concerned."""
    calls: dict[tuple[str, str], list[Row[Any]]] = {}
    for row in erasure.visible_payloads(tx):
        value = _parsed(row.value)
        if row.session_id is not None and isinstance(value, dict) and "call_id" in value:
            calls.setdefault((row.namespace, str(value["call_id"])), []).append(row)
        if row.id not in plan.payloads:
            _plan_payload(plan, row, value, finder, link)
    # A model's API refuses a history with a tool call and no result, or the reverse.
    for rows in calls.values():
        if any(row.id in plan.payloads for row in rows):
            erase(plan, rows, link)


def _plan_payload(plan: ErasurePlan, row: Row[Any], value: Any, finder: Finder, link: Link) -> None:
    place, is_item = row.session_id or row.id, row.session_id is not None

    def going(text: str) -> list[Span]:
        hits = finder.in_label(text, place)
        spans = [hit[:2] for hit in hits if hit.sure or row.id in plan.include]
        if len(spans) < len(hits):
            plan.doubt("payload", row.id, link, _shown(row))
        return spans

    address = [] if is_item else _texts([_parsed(row.namespace), row.key], keys=False)
    if any(going(part) for text in address for part in text.split("/")):
        erase(plan, [row], link)
    elif any(map(going, _texts(value, keys=not is_item))):
        kept = _without_lines(value, going(value)) if isinstance(value, str) else ""
        if not kept.strip() or any(map(going, _texts(kept, keys=True))):
            erase(plan, [row], link)
            return
        indexed = " ".join(row.passages)
        indexed = _without_lines(indexed, going(indexed))
        passages = textwrap.wrap(indexed, PASSAGE_CHARS, replace_whitespace=False)
        stored = kept if value == row.value else json.dumps(kept)
        plan.payloads[row.id] = {"value": stored, "passages": passages}
        plan.note("payload", row.id, "cut", link, _shown(row))


def _without_lines(text: str, spans: list[Span]) -> str:
    kept, start = [], 0
    for line in text.splitlines(keepends=True):
        if not overlaps((start, start + len(line)), spans):
            kept.append(line)
        start += len(line)
    return "".join(kept)


def _shown(row: Row[Any]) -> str:
    """Its value is not masked, so a plan shows only what was indexed of it."""
    return f"{row.key}: {row.passages[0]}" if row.passages else str(row.key)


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
