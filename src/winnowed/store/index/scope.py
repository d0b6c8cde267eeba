"""One user's entries in memory, as columns. An entry that changes gets a new row."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowed.domain.scope import Scope
from winnowed.locks import SharedLock
from winnowed.nlp.runtime.encoder import Vector
from winnowed.store import metadata
from winnowed.store.index.arrays import Codes, Growing, Mask, Rows, best
from winnowed.store.index.facts import Facts
from winnowed.store.index.layout import MEMORY, MESSAGE, POSTING, STATUSES, TRAITS, Facets, term_key
from winnowed.store.index.postings import Postings
from winnowed.store.index.topics import Topics
from winnowed.store.index.vectors import Vectors
from winnowed.store.transaction import Transaction
from winnowed.text.terms import terms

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
        self.clear()

    def clear(self) -> None:
        self.ids: list[str] = [""]
        self.row_of: dict[str, int] = {}
        self.unsure: set[str] = set()
        """Entries to read again, because an open write hid them when the index last caught up."""
        self.sessions = Codes[str]()
        self.speakers = Codes[str]()
        self.terms = Postings()
        self.mentions = Postings()
        self._names = [b""]
        self.vectors: Vectors | None = None
        self.topics = Topics()
        self.facts = Facts()
        self._speakers_read = 0
        self._speakers_by_term: dict[str, list[int]] = {}
        self._facets = Codes[str]()
        self._facets_read = 0
        self._metadata_parts: dict[str, metadata.Fields] = {}
        self._verdicts: dict[str, Growing] = {}
        self._columns = {name: Growing(TRAITS[name]) for name in TRAITS.names or ()}
        for name in ("session", "speaker", "facet", "before", "after"):
            self._columns[name] = Growing(np.intp)
        self._columns["alive"] = Growing(np.bool_)
        for column in self._columns.values():
            column.extend(np.zeros(1))
        self._citing, self._cited = Growing(np.intp), Growing(np.intp)
        self._links: list[Any] = [None]
        self._links_read = 0
        self._replaced: defaultdict[str, list[int]] = defaultdict(list)
        self._awaited: defaultdict[str, list[int]] = defaultdict(list)
        self._unlinked_sessions: set[int] = set()

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, column: str) -> NDArray[Any]:
        """A field of `TRAITS`, a code (session, speaker, facet), or `alive`."""
        return self._columns[column].values

    @property
    def citations(self) -> tuple[Rows, Rows]:
        """Pairs of a memory's row and the row of a message that it came from."""
        if self._links_read < len(self):
            self._cite()
        return self._citing.values, self._cited.values

    @property
    def neighbours(self) -> tuple[Rows, Rows]:
        """For each message, the rows of the turns before and after it."""
        if self._unlinked_sessions:
            self._link_turns()
        return self["before"], self["after"]

    def with_facets(self, name: str, accepts: Callable[[Facets], bool]) -> Mask:
        """The rows whose facets pass a test. Verdicts are kept under the test's name."""
        verdicts = self._verdicts.pop(name, None) or Growing(np.bool_)
        if len(verdicts.values) < len(self._facets):
            unjudged = islice(self._facets.code_of, len(verdicts.values), None)
            facets = (Facets.unpack(packed, self._metadata_parts) for packed in unjudged)
            verdicts.extend(np.array([accepts(each) for each in facets]))
        self._verdicts[name] = verdicts
        if len(self._verdicts) > _REMEMBERED_FILTERS:
            del self._verdicts[next(iter(self._verdicts))]
        passing: Mask = verdicts.values[self["facet"]]
        return passing

    def facets_of(self, row: int) -> Facets:
        packed = next(islice(self._facets.code_of, self["facet"].item(row), None))
        return Facets.unpack(packed, self._metadata_parts)

    def load_metadata(self, tx: Transaction) -> None:
        """Fetch the bulky metadata that the rows which were taken in refer to."""
        unread = filter(None, islice(self._facets.code_of, self._facets_read, None))
        wanted = {id for packed in unread for id in metadata.part_ids(packed)}
        self._metadata_parts |= metadata.load(tx, wanted - self._metadata_parts.keys())
        self._facets_read = len(self._facets)

    def speakers_called(self, term: str) -> list[int]:
        """The codes of the speakers whose name has this term."""
        for name, code in islice(self.speakers.code_of.items(), self._speakers_read, None):
            for part in terms(name or ""):
                self._speakers_by_term.setdefault(part, []).append(code)
        self._speakers_read = len(self.speakers)
        return self._speakers_by_term.get(term, [])

    def successor(self, row: int) -> int:
        """The row of the memory that replaced this one, or `NOWHERE`."""
        return self.row_of.get((self._links[row] or "").partition("\n")[0], NOWHERE)

    def predecessors(self, row: int) -> list[int]:
        """The rows of the memories that this one replaced."""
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
        seen &= self["alive"]
        return seen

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
        self, vector: Vector, text: str, limit: int, scope: Scope | None = None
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
            which, rows, _ = self.terms.find(
                [term_key(term) for term in dict.fromkeys(terms(text))]
            )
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
        if replaced := [self.row_of.pop(row[0]) for row in changed if row[0] in self.row_of]:
            self._drop(np.array(replaced))
        if present := [row for row in changed if row[5] is not None]:
            self._append(*zip(*present, strict=True))

    def _drop(self, rows: Rows) -> None:
        self["alive"][rows] = False
        messages = rows[self["kind"][rows] == MESSAGE]
        if len(messages):
            self._unlinked_sessions.update(self["session"][messages].tolist())
            cited = self._cited.values
            for pair in np.flatnonzero(np.isin(cited, messages)).tolist():
                self._awaited[self.ids[cited[pair]]].append(pair)
                cited[pair] = NOWHERE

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
        self.ids += ids
        self.row_of.update(zip(ids, range(first, len(self)), strict=True))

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
        self._names += names
        self._links += links
        for at in np.flatnonzero(traits["status"] == STATUSES.index("superseded")).tolist():
            self._replaced[(links[at] or "").partition("\n")[0]].append(first + at)
        for arrived in filter(self._awaited.__contains__, ids if self._awaited else ()):
            self._cited.values[self._awaited.pop(arrived)] = self.row_of[arrived]

    def _cite(self) -> None:
        """Done on first need, by when the messages have mostly arrived."""
        unread = self._links[self._links_read :]
        citing: list[int] = []
        cited: list[int] = []
        for row, packed in compress(enumerate(unread, self._links_read), unread):
            for source in packed.split("\n")[1:]:
                if not (message := self.row_of.get(source, NOWHERE)):
                    self._awaited[source].append(len(self._cited.values) + len(cited))
                citing.append(row)
                cited.append(message)
        self._links_read = len(self)
        self._citing.extend(np.array(citing))
        self._cited.extend(np.array(cited))

    def _link_turns(self) -> None:
        touched = np.zeros(len(self.sessions), np.bool_)
        touched[list(self._unlinked_sessions)] = True
        self._unlinked_sessions.clear()
        rows = np.flatnonzero(touched[self["session"]] & self["alive"] & (self["kind"] == MESSAGE))
        rows = rows[np.argsort(self["session"][rows] << 32 | self["position"][rows], kind="stable")]
        together = self["session"][rows[1:]] == self["session"][rows[:-1]]
        self["before"][rows] = self["after"][rows] = NOWHERE
        self["before"][rows[1:][together]] = rows[:-1][together]
        self["after"][rows[:-1][together]] = rows[1:][together]
