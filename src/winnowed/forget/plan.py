"""All that one erasure changes. Planners fill it in and write nothing; `carrying` applies it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from winnowed.domain.artifacts import Version
from winnowed.domain.documents import Chunk, Document
from winnowed.domain.erasure import UNASKED, Action, Affected, Erasure, Link, RecordKind
from winnowed.domain.ids import digest
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.domain.scope import Scope
from winnowed.forget.spans import FoundWords, Span, leaves_words, merged
from winnowed.store.payloads import StoredPayload
from winnowed.text.clipping import clip

MOST_LISTED = 1_000
_QUOTED_CHARS = 300
_ORDER: tuple[RecordKind, ...] = ("memory", "document", "artifact", "payload", "episode", "message")


class Finder(Protocol):
    """Finds what is being forgotten in text that no lineage leads to.

    `place` is the session or record in which the text stands.
    """

    @property
    def words(self) -> Collection[str]:
        """A text has no hit unless it has one of these, once folded."""

    def in_text(self, text: str, place: str) -> list[FoundWords]: ...

    def in_label(self, text: str, place: str) -> list[FoundWords]:
        """For a tag, a file's name or a value, which may not be prose."""


@dataclass(slots=True)
class ErasurePlan:
    scope: Scope
    include: Collection[str] = ()
    """The records whose unsure hits the caller has confirmed."""
    keeps_out: bool = True
    """Whether the messages that it cuts are refused if they come again."""

    memories: dict[str, Memory] = field(default_factory=dict)
    unsaid: set[str] = field(default_factory=set)
    """Erased memories whose predecessors hold again."""
    unmerged: set[str] = field(default_factory=set)
    """Erased memories that give back only the plainer statements that they had absorbed."""
    mended: dict[str, Memory] = field(default_factory=dict)
    """Memories that stay, as they will be."""
    messages: dict[str, Message] = field(default_factory=dict)
    cuts: dict[str, list[Span]] = field(default_factory=dict)
    metadata: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    """What messages that stay keep of theirs."""
    decisions: set[str] = field(default_factory=set)
    episodes: set[str] = field(default_factory=set)
    stale_episodes: set[str] = field(default_factory=set)
    artifacts: dict[str, Version | None] = field(default_factory=dict)
    """As they will be, or None for one that goes. So too for documents and payloads."""
    documents: dict[str, Document | None] = field(default_factory=dict)
    chunks: dict[str, Chunk] = field(default_factory=dict)
    payloads: dict[str, StoredPayload | None] = field(default_factory=dict)
    imports: set[str] = field(default_factory=set)
    """Those that lose their file's name."""

    records: dict[str, Affected] = field(default_factory=dict)
    unsure: dict[str, Affected] = field(default_factory=dict)
    elsewhere: int = 0

    def sees(self, record: Memory | Message | Version | StoredPayload) -> bool:
        return self.scope.sees(record.agent_id, record.project)

    def note(self, kind: RecordKind, id: str, action: Action, link: Link, text: str) -> None:
        """List a record. The first link to it stands, and the most drastic action."""
        known = self.records.get(id)
        if known is None or (known.action, action) == ("cut", "erase"):
            link = known.link if known else link
            self.records[id] = Affected(kind, id, action, link, clip(text, _QUOTED_CHARS))

    def doubt(self, kind: RecordKind, id: str, link: Link, text: str) -> None:
        self.unsure.setdefault(id, Affected(kind, id, "keep", link, clip(text, _QUOTED_CHARS)))

    def sift(
        self, kind: RecordKind, id: str, link: Link, text: str, hits: Iterable[FoundWords]
    ) -> list[Span]:
        """The spans that are to go. The others are listed as unsure."""
        going = []
        for start, end, sure in hits:
            if sure or id in self.include:
                going.append((start, end))
            else:
                self.doubt(kind, id, link, around(text, start, end))
        return going

    def erase(self, memory: Memory, link: Link) -> None:
        self.memories[memory.id] = memory
        self.mended.pop(memory.id, None)
        self.note("memory", memory.id, "erase", link, memory.text if self.sees(memory) else "")

    def mend(self, before: Memory, after: Memory, link: Link) -> None:
        if after != before:
            self.mended[after.id] = after
            self.note("memory", after.id, "cut", link, before.text if self.sees(before) else "")

    def cut(self, message: Message, spans: Sequence[Span], link: Link) -> None:
        if not spans:
            return
        self.messages[message.key] = message
        self.cuts[message.key] = cuts = merged([*self.cuts.get(message.key, ()), *spans])
        if message.visibility != "erased":
            quoted = " … ".join(message.text[a : min(b, a + _QUOTED_CHARS)] for a, b in cuts[:9])
            known = self.records.pop(message.key, None)
            action: Action = "erase" if self.empties(message.key) else "cut"
            link = known.link if known else link
            self.note("message", message.key, action, link, quoted if self.sees(message) else "")

    def cut_whole(self, said: Iterable[Message], link: Link) -> None:
        for message in said:
            self.cut(message, [(0, len(message.text))], link)

    def empties(self, key: str) -> bool:
        return key in self.cuts and not leaves_words(self.messages[key].text, self.cuts[key])

    def report(self, *, dry_run: bool) -> Erasure:
        records = sorted(self.records.values(), key=_rank)
        erased = {each.id for each in records if each.action == "erase"}
        unsure = sorted((each for each in self.unsure.values() if each.id not in erased), key=_rank)
        listed = records[:MOST_LISTED]
        return Erasure(
            memories=len(self.memories),
            messages=sum(key in self.records for key in self.cuts),
            dry_run=dry_run,
            records=tuple(listed if dry_run else (replace(each, text="") for each in listed)),
            unlisted=len(records) - len(listed),
            unsure=tuple(unsure[:MOST_LISTED]),
            exceeds=any(each.link in UNASKED for each in records),
            elsewhere=self.elsewhere,
            digest=digest(*(f"{each.action} {each.id}" for each in records)),
        )


def around(text: str, start: int, end: int) -> str:
    """The words, with enough of their line to judge them by."""
    first = max(start - _QUOTED_CHARS // 3, 0)
    return text[max(first, text.rfind("\n", first, start) + 1) : end + _QUOTED_CHARS]


def _rank(record: Affected) -> tuple[int, bool, str]:
    return _ORDER.index(record.kind), record.link != "named", record.id
