"""Memora (Genies 2026, Apache-2.0) as lives: tastes, tasks and entries that are added and ended."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from training.corpus.records import Life, Link, Session, Stretch, Turn
from winnowed.text.sentences import sentences

TRAINED_ON = ("academic_researcher", "content_writer", "financial_analyst")
_KINDS = {
    "todo_list": ("errand", "task"),
    "calendar_event": ("appointment", "plan"),
    "food_expenses": ("spending", "event"),
    "step_tracker": ("exercise", "event"),
}
_LEAD_IN = re.compile(r"(?i).{0,30}\bspeaking of [^,]*, |(?:(?:oh|well|yes|you know|actually), )+")


def memora(folder: Path, period: str = "monthly") -> Iterator[Life]:
    for persona in TRAINED_ON:
        life, latest = Life(f"memora-{persona}", "personal"), {}
        paths = (folder / period / persona / "conversations").glob("*.json")
        records = sorted((json.loads(p.read_bytes()) for p in paths), key=lambda r: r["session_id"])
        for record in records:
            if "content_data" not in record["operation_details"]:
                life.sessions.append(Session(record["date"], list(_turns(record, latest))))
        yield life


def _turns(record: dict[str, Any], latest: dict[str, int]) -> Iterator[Turn]:
    """Only the sentence that names the item is marked. The rest of what shares it is `unknown`."""
    told = record["session_type"] == "no_memory"
    for said in record["conversation"]:
        text, stretches = said["message"], ()
        if said["speaker"] == "user_agent" and said["share_memory"]:
            stretches = (Stretch("unknown", 0, len(text)),)
            if not told and (statement := _statement(record, text, latest)):
                told, stretches = True, (*stretches, statement)
        yield Turn("u" if said["speaker"] == "user_agent" else "a", text, stretches)


def _statement(record: dict[str, Any], text: str, latest: dict[str, int]) -> Stretch | None:
    details, operation = record["operation_details"], record["operation"]
    item = details["item"]
    attribute, flag = _KINDS.get(details.get("category"), (None, "pref"))
    if record["session_type"] == "goal":
        name, key, attribute, flag = f"{item:,}", details["subcategory"], "goal", "state"
    elif isinstance(item, dict):
        number = item.get("amount") or f"{item.get('step_count', 0):,}"
        name = key = item.get("description") or item.get("event_name") or str(number)
    else:
        name = key = str(item)
    stems = [word[:5] for word in re.findall(r"\w{3,}|\d+", name.lower())]
    found = [
        (start, end)
        for start, end in sentences(text)
        if 2 * sum(stem in text[start:end].lower() for stem in stems) > len(stems)
    ]
    old = latest.pop(str(details.get("old_item") or key), None)
    if not found:
        return None
    start, end = found[0]
    start += len(lead[0]) if (lead := _LEAD_IN.match(text[start:end])) else 0
    relation = {"update": "changes", "delete": "closes" if flag == "task" else "ends"}.get(
        operation, "changes" if attribute == "goal" else "related"
    )
    links = (Link(relation, old),) if old and flag != "event" else ()
    if operation != "delete":
        latest[key] = record["session_id"]
    flags = {"event"} if operation == "delete" and flag != "pref" else {flag} - {"state"}
    end -= text[end - 1] in ".!"
    return Stretch("keep", start, end, record["session_id"], attribute, frozenset(flags), links)
