"""One user's entries in memory, as columns. An entry that changes gets a new row."""

import copy
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowed.domain.scope import Scope
from winnowed.locks import SharedLock
from winnowed.nlp.runtime.encoder import Vector
from winnowed.store import metadata
from winnowed.store.index.arrays import Codes, Growing, Mask, Rows, best
from winnowed.store.index.blobs import Blobs
from winnowed.store.index.facts import Facts
from winnowed.store.index.ids import Ids
from winnowed.store.index.layout import MEMORY, MESSAGE, POSTING, STATUSES, TRAITS, Facets, term_key
from winnowed.store.index.links import Links
from winnowed.store.index.postings import Postings
from winnowed.store.index.saved import Kept, Loaded, Saving, as_part, strings
from winnowed.store.index.snapshot_file import Source
from winnowed.store.index.topics import Topics
from winnowed.store.index.vectors import Vectors
from winnowed.store.transaction import Transaction

LOADED = (
    "id",
    "session_id",
    "speaker",
    "facets",
    "links",
    "traits",
    "terms",
    "names",
    "vector",
    "words",
    "topic",
)
NOWHERE = 0
"""Row 0 holds nothing and is never alive, so that a missing neighbour needs no special case."""
_REMEMBERED_FILTERS = 32
_COLUMNS: dict[str, Any] = {
    **{name: TRAITS[name] for name in TRAITS.names or ()},
    "session": np.int32,
    **dict.fromkeys(("speaker", "facet", "before", "after"), np.intp),
    "alive": np.bool_,
}


class ScopeIndex:
    """Hold `lock` while reading more than one attribute: another thread may be catching it up."""

    def __init__(self) -> None:
        self.lock = SharedLock("the lock of a search index")
        self.revision = 0
        self.mark = ""
        """That of the write which made `revision`."""
        self.caught_up_at = 0.0
        self.encoder: str | None = None
        """The store's encoder, as last read."""
        self.snapshot: str | None = None
        """The id of the last snapshot that it started from, or tried to."""
        self.next_look = 0.0
        """When to ask again whether it needs a snapshot."""
        self.clear()

    def clear(self, loaded: Loaded | None = None, source: Source | None = None) -> None:
        """Start again, from nothing or from a snapshot."""
        self.source = source
        self.unsure: set[str] = set()
        """Entries to read again, because an open write hid them when the index last caught up."""
        self.ids: Ids = Ids(loaded and loaded.part("ids"))
        self.row_of = self.ids.row_of
        self.links: Links = Links(self.ids, loaded and loaded.part("links"))
        self.sessions: Codes[str] = Codes(loaded.strings("sessions") if loaded else [None])
        self.speakers: Codes[str] = Codes(loaded.strings("speakers") if loaded else [None])
        self._facets: Codes[str] = Codes(loaded.strings("facets") if loaded else [None])
        self.terms: Postings = Postings(loaded["terms"] if loaded else None)
        self.mentions: Postings = Postings(loaded["mentions"] if loaded else None)
        self._names = Blobs(loaded and loaded.part("names"))
        self.vectors = Vectors.load(loaded.part("vectors")) if loaded else None
        self.topics = Topics(loaded and loaded.part("topics"))
        self.facts = Facts()
        self._columns: dict[str, Growing] = {
            name: loaded.growing(name) if loaded else Growing.over(np.zeros(1, dtype))
            for name, dtype in _COLUMNS.items()
        }
        if not loaded:
            self._names.extend([None])
        self._speakers_read = self._facets_read = self._replaced_read = 0
        self._speakers_by_term: dict[str, list[int]] = {}
        self._metadata_parts: dict[str, metadata.Fields] = {}
        self._verdicts: dict[str, tuple[Growing, Growing]] = {}
        self._replaced: defaultdict[str, list[int]] = defaultdict(list)
        self._unlinked_sessions: set[int] = set()

    def frozen(self) -> "ScopeIndex":
        """A twin to `save` without the lock. It shares what later changes only add to."""
        self._link_turns()
        twin = copy.copy(self)
        twin._columns = {name: Growing.over(each.values) for name, each in self._columns.items()}
        for name in ("alive", "before", "after"):
            twin._columns[name] = Growing.over(self[name].copy())
        twin.terms, twin.mentions = self.terms.frozen(), self.mentions.frozen()
        twin.links = self.links.frozen()
        return twin

    def save(self) -> Saving:
        """The live rows, and nothing that was derived from any other."""
        kept = Kept(self["alive"])
        columns = {name: self[name][kept.rows] for name in _COLUMNS}
        coded = {"session": self.sessions, "speaker": self.speakers, "facet": self._facets}
        for name, codes in coded.items():
            is_used, values = np.bincount(columns[name]) > 0, list(codes.code_of)
            columns[name] = (is_used.cumsum() - 1).astype(_COLUMNS[name])[columns[name]]
            yield f"{name}s", strings([values[code] for code in np.flatnonzero(is_used).tolist()])
        columns |= {name: kept.new_row[columns[name]] for name in ("before", "after")}
        yield from ((name, [columns.pop(name)]) for name in _COLUMNS)
        yield "terms", self.terms.save(kept)
        yield "mentions", self.mentions.save(kept)
        yield from as_part("ids", self.ids.save(kept))
        yield from as_part("links", self.links.save(kept))
        yield from as_part("names", self._names.save(kept.rows))
        yield from as_part("topics", self.topics.save(kept))
        yield from as_part("vectors", self.vectors.save(kept)) if self.vectors else ()

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, column: str) -> NDArray[Any]:
        """A field of `TRAITS`, a code (session, speaker, facet), or `alive`."""
        return self._columns[column].values

    @property
    def citations(self) -> tuple[Rows, Rows]:
        """Pairs of a memory's row and the row of a message that it came from."""
        return self.links.citations

    @property
    def neighbours(self) -> tuple[Rows, Rows]:
        """For each message, the rows of the turns before and after it."""
        self._link_turns()
        return self["before"], self["after"]

    def with_facets(
        self, name: str, accepts: Callable[[Facets], bool], words: Sequence[str] = ("",)
    ) -> Mask:
        """The rows whose facets pass a test. Verdicts are kept under the test's name.

        Facets that hold none of the plain `words` fail unread, since each row may have its own.
        """
        by_code, by_row = self._verdicts.pop(name, (Growing(np.bool_), Growing(np.bool_)))
        if len(by_row.values) < len(self):
            unjudged = islice(self._facets.code_of, len(by_code.values), None)
            may_pass = re.compile("|".join(map(re.escape, [*words, metadata.PART_PREFIX]))).search
            verdicts = [
                bool(may_pass(packed or ""))
                and accepts(Facets.unpack(packed, self._metadata_parts))
                for packed in unjudged
            ]
            by_code.extend(np.array(verdicts))
            by_row.extend(by_code.values[self["facet"][len(by_row.values) :]])
        self._verdicts[name] = by_code, by_row
        if len(self._verdicts) > _REMEMBERED_FILTERS:
            del self._verdicts[next(iter(self._verdicts))]
        passing = by_row.values.view()
        passing.flags.writeable = False
        return passing

    def facets_of(self, row: int) -> Facets:
        packed = next(islice(self._facets.code_of, self["facet"].item(row), None))
        return Facets.unpack(packed, self._metadata_parts)

    def load_metadata(self, tx: Transaction) -> None:
        """Fetch the bulky metadata that the rows which were taken in refer to."""
        unread = filter(None, islice(self._facets.code_of, self._facets_read, None))
        wanted = set(metadata.part_ids("".join(unread)))
        self._metadata_parts |= metadata.load(tx, wanted - self._metadata_parts.keys())
        self._facets_read = len(self._facets)

    def speakers_called(self, term: str, terms_of: Callable[[str], Iterable[str]]) -> list[int]:
        """The codes of the speakers whose name has this term."""
        for name, code in islice(self.speakers.code_of.items(), self._speakers_read, None):
            for part in terms_of(name or ""):
                self._speakers_by_term.setdefault(part, []).append(code)
        self._speakers_read = len(self.speakers)
        return self._speakers_by_term.get(term, [])

    def successor(self, row: int) -> int:
        """The row of the memory that replaced this one, or `NOWHERE`."""
        return self.row_of.get(self.links.successor(row), NOWHERE)

    def predecessors(self, row: int) -> list[int]:
        """The rows of the memories that this one replaced."""
        first, self._replaced_read = self._replaced_read, len(self)
        for at in np.flatnonzero(self["status"][first:] == STATUSES.index("superseded")).tolist():
            self._replaced[self.links.successor(first + at)].append(first + at)
        return [each for each in self._replaced.get(self.ids[row], ()) if self["alive"][each]]

    def names_in(self, row: int) -> list[int]:
        """The keys of the names that a row mentions."""
        keys: list[int] = np.frombuffer(self._names[row], POSTING)["term"].tolist()
        return keys

    def visible(self, scope: Scope | None) -> Mask:
        """The live rows that a scope's agent and project may see."""
        if scope is None or (scope.agent_id is None and scope.project is None):
            return self["alive"].copy()
        name = json.dumps([scope.agent_id, scope.project])
        seen = self.with_facets(name, lambda facets: scope.sees(facets.agent_id, facets.project))
        live: Mask = seen & self["alive"]
        return live

    def memory_vectors(self, ids: Iterable[str]) -> dict[str, Vector]:
        """The unit vectors of entries of any kind. One that has none is left out."""
        with self.lock:
            if self.vectors is None:
                return {}
            rows = np.array([self.row_of.get(id, NOWHERE) for id in ids], np.intp)
            rows = rows[self.vectors.present[rows]]
            return {
                self.ids[row]: vector
                for row, vector in zip(rows, self.vectors.of(rows), strict=True)
            }

    def similar_memories(
        self, vector: Vector, terms: Iterable[str], limit: int, scope: Scope | None = None
    ) -> list[tuple[str, float]]:
        """Memories of any status that are near in meaning or share rare words.

        Returns ids with cosines, nearest first. Up to a third are chosen by their words.
        """
        with self.lock:
            memories = self.visible(scope) & (self["kind"] == MEMORY)
            if self.vectors is None or limit < 1 or not memories.any():
                return []
            if len(vector) != self.vectors.dimensions:
                return []  # It was made just before the store changed its encoder.
            which, rows, _ = self.terms.find([term_key(term) for term in dict.fromkeys(terms)])
            which, rows = which[memories[rows]], rows[memories[rows]]
            sharing, place = np.unique(rows, return_inverse=True)
            rarity = np.log1p(np.count_nonzero(memories) / np.bincount(which)[which])
            worded = sharing[best(np.bincount(place, rarity), limit // 3 or 1)][: limit // 3]
            near, cosines = self.vectors.nearest(vector, memories)
            chosen = dict.fromkeys([*worded.tolist(), *near[best(cosines, limit)].tolist()])
            found = np.array(list(chosen)[:limit], np.intp)
            cosines = self.vectors.cosines(found, vector)
            return [(self.ids[found[at]], float(cosines[at])) for at in best(cosines, limit)]

    def apply(self, changed: Sequence[Sequence[Any]]) -> None:
        """Take in rows of the `LOADED` columns. Taking one twice does no harm."""
        if replaced := self.row_of.remove([row[0] for row in changed]):
            self._drop(np.array(replaced))
        if present := [row for row in changed if row[5] is not None]:
            self._append(*zip(*present, strict=True))

    def _drop(self, rows: Rows) -> None:
        self["alive"][rows] = False
        messages = rows[self["kind"][rows] == MESSAGE]
        if len(messages):
            self._unlinked_sessions.update(self["session"][messages].tolist())
            self.links.drop(messages)

    def _append(self, *columns: Sequence[Any]) -> None:
        ids, sessions, speakers, facets, links, packed, postings, names, vectors, words = columns[
            :-1
        ]
        first = len(self)
        rows = np.arange(first, first + len(ids))
        if self.vectors is None and (vector := next(filter(None, vectors), None)):
            self.vectors = Vectors(first, len(vector))
        if self.vectors is not None:
            self.vectors.extend(vectors, words)
        self.ids.extend(ids)
        self.links.extend(ids, links)

        traits = np.frombuffer(b"".join(packed), TRAITS)
        values = {name: traits[name] for name in TRAITS.names or ()} | {
            "session": self.sessions.encode(sessions),
            "speaker": self.speakers.encode(speakers),
            "facet": self._facets.encode(facets),
            "before": np.zeros(len(rows)),
            "after": np.zeros(len(rows)),
            "alive": np.ones(len(rows)),
        }
        for name, column in self._columns.items():
            column.extend(values[name])
        self._unlinked_sessions.update(values["session"][traits["kind"] == MESSAGE].tolist())

        self.topics.add(rows, traits["kind"] == MEMORY, columns[-1])
        self.terms.add(rows, postings)
        self.mentions.add(rows, names)
        self._names.extend(names)

    def _link_turns(self) -> None:
        if not self._unlinked_sessions:
            return
        touched = np.zeros(len(self.sessions), np.bool_)
        touched[list(self._unlinked_sessions)] = True
        self._unlinked_sessions.clear()
        rows = np.flatnonzero(touched.take(self["session"]))
        rows = rows[self["alive"][rows] & (self["kind"][rows] == MESSAGE)]
        places = self["session"][rows].astype(np.int64) << 32 | self["position"][rows]
        rows = rows[np.argsort(places, kind="stable")]
        together = self["session"][rows[1:]] == self["session"][rows[:-1]]
        self["before"][rows] = self["after"][rows] = NOWHERE
        self["before"][rows[1:][together]] = rows[:-1][together]
        self["after"][rows[:-1][together]] = rows[1:][together]
