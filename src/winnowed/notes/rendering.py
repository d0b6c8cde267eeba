"""The note that each record should have. A note's key is its record's kind and id."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from winnowed.domain.episodes import account_text
from winnowed.domain.memory import Memory
from winnowed.notes import generated, layout, memory_notes
from winnowed.notes.folder import Folder
from winnowed.notes.layout import RAW, WIKI
from winnowed.store import artifacts, documents, episodes, jobs, memories, messages, notes, pages
from winnowed.store.transaction import Transaction
from winnowed.text.inert import fenced
from winnowed.upkeep.pages import read_page

OWN_FILE = "notes:"
"""Begins the name of a document that is a person's own file in the folder, and needs no note."""
_PAGE_FOLDERS = {"profile": "topics", "topic": "topics", "entity": "entities"}


@dataclass(frozen=True, slots=True)
class Rendered:
    key: str
    path: str
    content: bytes


def render(tx: Transaction, folder: Folder, keys: Iterable[str]) -> dict[str, Rendered]:
    """By key. A record that is gone or is no longer current has no note."""
    ids = defaultdict(list)
    for key in keys:
        kind, _, record_id = key.partition(":")
        ids[kind].append(record_id)
    made = (note for kind in ids for note in _RENDERERS[kind](tx, folder, ids[kind]))
    return {note.key: note for note in made}


def _memory_path(folder: Folder, memory: Memory) -> str:
    """A note stays where it is, so that links to it and people's own file names last."""
    key = f"memory:{memory.id}"
    if tracked := folder.state.by_key(key):
        return tracked.path
    return layout.note_path(layout.memory_folder(memory.agent_id, memory.project), memory.text, key)


def _memories(tx: Transaction, folder: Folder, ids: list[str]) -> Iterator[Rendered]:
    active = [memory for memory in memories.by_ids(tx, ids) if memory.status == "active"]
    replaced = notes.predecessors(tx, active)
    for memory in active:
        content = memory_notes.as_note(memory, replaced.get(memory.id))
        yield Rendered(f"memory:{memory.id}", _memory_path(folder, memory), content)


def _sessions(tx: Transaction, folder: Folder, ids: list[str]) -> Iterator[Rendered]:
    for session_id in ids:
        # A message that its job has not reached may yet prove to be off the record.
        stop = min((job.cursor for job in jobs.unfinished(tx, session_id)), default=2**31)
        held = messages.between(tx, session_id, 0, stop)
        if shown := [said for said in held if said.visibility == "visible"]:
            turns = (f"**{m.name or m.role}** ({m.at:%Y-%m-%d %H:%M})\n\n{m.text}" for m in shown)
            day = shown[0].at.date()
            head = {"title": session_id, "session_id": session_id, "session_date": day}
            name = f"{day} {session_id}"
            yield _note(f"session:{session_id}", f"{RAW}/transcripts", name, head, *turns)


def _episodes(tx: Transaction, folder: Folder, ids: list[str]) -> Iterator[Rendered]:
    for episode in episodes.find(tx, ids=ids, state="current"):
        account = episode.account
        head = {"title": account.title, "summary": account.summary, "sources": [episode.session_id]}
        name = f"{episode.started_at.date()} {account.title}"
        text = account_text(account)
        body = re.sub(r"\n(Discussed|Decided|Open):\n", r"\n\n## \1\n\n", f"# {text}")
        yield _note(f"episode:{episode.id}", f"{WIKI}/episodes", name, head, body)


def _artifacts(tx: Transaction, folder: Folder, ids: list[str]) -> Iterator[Rendered]:
    for root_id, chain in artifacts.chains(tx, ids).items():
        latest = chain[-1]
        title = latest.heading or latest.label or latest.kind
        head = {
            "title": title,
            "summary": latest.rationale or None,
            "version": len(chain),
            "sources": sorted({version.session_id for version in chain}),
        }
        is_bare_code = latest.kind == "code" and not latest.text.startswith("```")
        body = fenced(latest.text) if is_bare_code else latest.text
        yield _note(f"artifact:{root_id}", f"{WIKI}/artifacts", title, head, body)


def _documents(tx: Transaction, folder: Folder, ids: list[str]) -> Iterator[Rendered]:
    for document in documents.find(tx, ids=ids):
        if document.name.startswith(OWN_FILE):
            continue
        blocks, section = [], ""
        for chunk in documents.chunks_of(tx, document.id):
            if chunk.section != section:
                section = chunk.section
                blocks.append(f"## {section}")
            blocks.append(chunk.text)
        head = {"title": document.title, "tags": list(document.tags), "sources": [document.name]}
        yield _note(f"document:{document.id}", f"{RAW}/documents", document.title, head, *blocks)


def _pages(tx: Transaction, folder: Folder, ids: list[str]) -> Iterator[Rendered]:
    def link(memory: Memory) -> str:
        if memory.status != "active":
            return str(memory.last_said_at.date())  # It has no note.
        name = re.sub(r"[\[\]|]", "", PurePosixPath(_memory_path(folder, memory)).stem)
        return f"[[{name}|{memory.last_said_at.date()}]]"

    for subject in pages.subjects(tx, ids):
        if page := read_page(tx, subject, link):
            head = {
                "title": page.title,
                "summary": f"{page.count:,} memories",
                "tags": [page.kind],
                "sources": [memory.id for memory in (*page.memories, *page.past)],
            }
            place = f"{WIKI}/{_PAGE_FOLDERS[page.kind]}"
            yield _note(f"page:{page.id}", place, page.title, head, page.text)


def _note(key: str, place: str, name: str, head: Mapping[str, object], *blocks: str) -> Rendered:
    content = generated.seal(head, "\n\n".join(blocks))
    return Rendered(key, layout.note_path(place, name, key), content)


_RENDERERS: dict[str, Callable[[Transaction, Folder, list[str]], Iterator[Rendered]]] = {
    "memory": _memories,
    "session": _sessions,
    "episode": _episodes,
    "artifact": _artifacts,
    "document": _documents,
    "page": _pages,
}
