"""Changes to memories, gathered so that rows, journal and search entries are written together."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from winnowed.domain.findings import Candidate, Vector
from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory, Source
from winnowed.domain.reviews import Change, ChangeKind, Review
from winnowed.indexing.searchable import index_memories
from winnowed.nlp.runtime.encoder import Encoding
from winnowed.store import changes, derived, entities, entries, memories, messages, reviews, unread
from winnowed.store.changes import Step, Withdrawal
from winnowed.store.transaction import Transaction
from winnowed.write.entities import link_entities

TIME_FIELDS = ("valid_from", "valid_to", "said_at", "last_said_at")
_OUT_OF_RECALL = ("retracted", "withdrawn")


class Ledger:
    """Reads see earlier edits. An edit that is given a `change` is journalled and can be undone."""

    def __init__(self, tx: Transaction, now: datetime, unwritten: Iterable[Memory] = ()) -> None:
        """`unwritten` stand in for the stored memories, in a rehearsal that writes nothing."""
        self.tx = tx
        self.now = now
        self.withdrawals: list[Withdrawal] = []
        self.hidden: dict[str, str] = {}
        """The change that hides each message."""
        self._known = {memory.id: memory for memory in unwritten}
        self._statements: dict[str, str] = {}
        self._with_sources = set(self._known)
        self._added: dict[str, Vector | Encoding] = {}
        self._stated: dict[str, Candidate] = {}
        self._as_stored: dict[str, Memory] = {}
        self._changes: list[Change] = []
        self._steps: list[Step] = []
        self._reviews: list[Review] = []
        self._unread: set[str] = set()

    def load(self, ids: Iterable[str], *, sources: bool = False) -> None:
        """Fetch memories ahead of their use, in one query."""
        wanted = set(ids)
        for memory, statement, is_read in memories.as_stored(self.tx, wanted - self._known.keys()):
            self._known[memory.id] = memory
            if not is_read:
                self._unread.add(memory.id)
            if statement:
                self._statements[memory.id] = statement
        if sources and (bare := (wanted & self._known.keys()) - self._with_sources):
            cited = memories.with_sources(self.tx, [self._known[each] for each in bare])
            self._known |= {memory.id: memory for memory in cited}
            self._with_sources |= bare

    def __contains__(self, memory_id: str) -> bool:
        return memory_id in self._known

    def peek(self, memory_id: str) -> Memory:
        """A loaded memory, perhaps without its sources."""
        return self._known[memory_id]

    def get(self, memory_id: str) -> Memory:
        if memory_id not in self._with_sources:
            self.load([memory_id], sources=True)
        return self._known[memory_id]

    def statement(self, memory_id: str) -> str:
        return self._statements.get(memory_id) or self._known[memory_id].text

    def edited(self) -> list[Memory]:
        return [self._known[each] for each in (*self._as_stored, *self._added)]

    def versions(self, lineage: str) -> list[Memory]:
        ids = {*memories.ids_in_lineages(self.tx, [lineage]), *self._as_stored, *self._added}
        self.load(ids)
        return [self._known[each] for each in sorted(ids) if self._known[each].lineage == lineage]

    def begin(self, kind: ChangeKind) -> str:
        self._changes.append(Change(id=new_id("chg"), kind=kind, at=self.now))
        return self._changes[-1].id

    @property
    def last_change(self) -> str:
        return self._changes[-1].id

    def add(self, memory: Memory, meaning: Vector | Encoding, change: str | None = None) -> None:
        self._known[memory.id] = memory
        self._added[memory.id] = meaning
        self._with_sources.add(memory.id)
        if change:
            self._steps.append(Step(change, "added", memory.id))

    def add_stated(self, memory: Memory, candidate: Candidate, change: str | None = None) -> None:
        self.add(memory, candidate.vector, change)
        self._stated[memory.id] = candidate
        if candidate.statement != memory.text:
            self._statements[memory.id] = candidate.statement

    def add_like(
        self, original: str, memory: Memory, statement: str, change: str | None = None
    ) -> None:
        """Add a copy or a part of a memory, with its vectors and the names that it keeps."""
        like = self._stated.get(original) or self._as_candidate(original)
        names = {name: kind for name, kind in like.names.items() if name in memory.text}
        self.add_stated(memory, replace(like, statement=statement, names=names), change)
        if original in self._unread:
            self._unread.add(memory.id)

    def _as_candidate(self, memory_id: str) -> Candidate:
        memory, (vector, topic) = self.peek(memory_id), entries.meanings_of(self.tx, memory_id)
        named = entities.mentions_in(self.tx, [memory_id])
        return Candidate(
            text=memory.text,
            statement=self.statement(memory_id),
            type=memory.type,
            category=memory.category,
            vector=vector,
            at=memory.said_at,
            topic=topic,
            names={mention.name: "thing" for mention in named},
        )

    def amend(self, memory_id: str, change: str | None, **state: Any) -> None:
        """Set fields. With a `change` they go in the journal, so must hold no text."""
        memory = self.get(memory_id)
        after = {name: value for name, value in state.items() if getattr(memory, name) != value}
        if not after:
            return
        if change:
            before = {name: getattr(memory, name) for name in after}
            self._steps.append(Step(change, "state", memory_id, encoded(before), encoded(after)))
        self._put(replace(memory, changed_at=self.now, **after))

    def cite(self, memory_id: str, sources: Iterable[Source], change: str | None = None) -> None:
        memory = self.get(memory_id)
        cited = {source.message_key for source in memory.sources}
        if new := [source for source in sources if source.message_key not in cited]:
            if change:
                keys = {"messages": sorted({source.message_key for source in new})}
                self._steps.append(Step(change, "cited", memory_id, after=keys))
            self._put(memories.citing(memory, [*memory.sources, *new]))

    def lend_labels(self, keeper_id: str, other_id: str, change: str) -> None:
        """Give the keeper the tags and metadata that it lacks. The journal notes their places."""
        keeper, other = self.get(keeper_id), self.get(other_id)
        tags = [n for n, tag in enumerate(other.tags) if tag not in keeper.tags]
        keys = [n for n, key in enumerate(sorted(other.metadata)) if key not in keeper.metadata]
        if tags or keys:
            lent = {"from": other_id, "tags": tags, "keys": keys}
            self._steps.append(Step(change, "lent", keeper_id, after=lent))
            joined = (*keeper.tags, *(other.tags[n] for n in tags))
            self.amend(keeper_id, None, tags=joined, metadata={**other.metadata, **keeper.metadata})

    def return_labels(self, keeper_id: str, lent: Mapping[str, Any]) -> None:
        keeper, other = self.get(keeper_id), self.get(lent["from"])
        tags = {tag for n, tag in enumerate(other.tags) if n in lent["tags"]}
        keys = {key for n, key in enumerate(sorted(other.metadata)) if n in lent["keys"]}
        self.amend(
            keeper_id,
            None,
            tags=tuple(tag for tag in keeper.tags if tag not in tags),
            metadata={key: value for key, value in keeper.metadata.items() if key not in keys},
        )

    def uncite(self, memory_id: str, message_keys: Iterable[str]) -> None:
        memory, dropped = self.get(memory_id), set(message_keys)
        self._put(
            memories.citing(memory, (s for s in memory.sources if s.message_key not in dropped))
        )

    def hide(self, message_keys: Iterable[str], change: str) -> None:
        for key in message_keys:
            if self.hidden.get(key) != change:
                self.hidden[key] = change
                self._steps.append(Step(change, "hidden", key))

    def queue(
        self, old_id: str, new_id_: str, reason: str, score: float, change: str | None = None
    ) -> None:
        old, new = self._known[old_id], self._known[new_id_]
        review = Review(
            id=new_id("rev"), old=old, new=new, reason=reason, score=score, created_at=self.now
        )
        self._reviews.append(review)
        if change:
            self._steps.append(Step(change, "queued", review.id))

    def write(self) -> None:
        """Write all that was gathered. The ledger is not used after this."""
        tx = self.tx
        if not (self._added or self._as_stored or self._changes or self._steps or self._reviews):
            return
        added = [self._known[each] for each in self._added]
        memories.insert(tx, added, self._statements)
        unread.mark(tx, self._unread.intersection(self._added), is_read=False)
        memories.save(tx, (self._known[each] for each in self._as_stored))
        restated = self._write_sources()
        topics = {id: candidate.topic for id, candidate in self._stated.items()}
        index_memories(tx, self.edited(), self._added, topics)
        link_entities(tx, [(self._known[id], each) for id, each in self._stated.items()], self.now)
        changes.record(tx, self._changes, self._steps)
        changes.add_withdrawals(tx, self.withdrawals)
        reviews.insert(tx, self._reviews)
        if self.hidden:
            messages.set_visibility(tx, self.hidden, "withdrawn")
            entries.set_hidden(tx, self.hidden, True)
        if restated or self.hidden:
            derived.invalidate(tx, {*restated, *self.hidden})

    def _put(self, memory: Memory) -> None:
        if memory.id not in self._added:
            self._as_stored.setdefault(memory.id, self._known[memory.id])
        self._known[memory.id] = memory

    def _write_sources(self) -> set[str]:
        """Returns the keys of the messages whose memories left recall or came back to it."""
        restated: set[str] = set()
        cited: list[tuple[str, Source]] = []
        for memory_id, before in self._as_stored.items():
            after = self._known[memory_id]
            had, has = ({source.message_key for source in m.sources} for m in (before, after))
            memories.remove_sources(self.tx, memory_id, had - has)
            cited += [(memory_id, each) for each in after.sources if each.message_key not in had]
            if (before.status in _OUT_OF_RECALL) != (after.status in _OUT_OF_RECALL):
                restated |= has
        memories.add_sources(self.tx, cited)
        return restated


def encoded(state: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in state.items()
    }


def decoded(state: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: datetime.fromisoformat(value) if value and name in TIME_FIELDS else value
        for name, value in state.items()
    }
