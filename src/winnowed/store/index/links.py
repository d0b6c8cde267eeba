"""What memories point to: the messages that they came from, and the memory that replaced them."""

import copy
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from winnowed.store.index.arrays import Growing, Mask, Rows, spans
from winnowed.store.index.blobs import Blobs
from winnowed.store.index.ids import Hashed, Ids, hashes
from winnowed.store.index.saved import Kept, Loaded, Saving, as_part

_MOST_UNSORTED = 16_384


class Links:
    """Citations are pairs of a memory's row and a message's, in the order of the memories."""

    def __init__(self, ids: Ids, loaded: Loaded | None = None) -> None:
        self._ids = ids
        self._texts = Blobs(loaded.part("texts") if loaded else None)
        self._citing = loaded.growing("citing") if loaded else Growing(np.intp)
        self._cited = loaded.growing("cited") if loaded else Growing(np.intp)
        self._unread: list[tuple[int, str]] = []
        # Pairs whose message is not in the index, by its id.
        self._awaited: defaultdict[str, list[int]] = defaultdict(list)
        self._long_awaited = Hashed(loaded["awaited"] if loaded else None)
        # The first pairs, sorted by message, and those of them whose message has arrived since.
        self._by_message = np.zeros(0, np.intp)
        self._moved: list[int] = []
        if not loaded:
            self._texts.extend([None])

    def successor(self, row: int) -> str:
        return self._texts[row].partition(b"\n")[0].decode()

    @property
    def citations(self) -> tuple[Rows, Rows]:
        if self._unread:
            self._cite()
        return self._citing.values, self._cited.values

    def touching(self, rows: Rows, chosen: Mask) -> Rows:
        """In order, the pairs with either end among some rows, which are also given as a mask."""
        citing, cited = self.citations
        if len(cited) - len(self._by_message) + len(self._moved) > _MOST_UNSORTED:
            self._by_message, self._moved = np.sort(cited << 32 | np.arange(len(cited))), []
        ordered, done = self._by_message, len(self._by_message)
        later = np.flatnonzero(chosen[citing[done:]] | chosen[cited[done:]]) + done
        if not done:
            return later
        rows = rows[rows > 0]
        to = ordered[spans(ordered.searchsorted(rows << 32), ordered.searchsorted(rows + 1 << 32))]
        of = spans(citing.searchsorted(rows), citing.searchsorted(rows + 1))
        pairs = np.concatenate([to & 0xFFFFFFFF, of, later, np.array(self._moved, np.intp)])
        return np.unique(pairs[chosen[citing[pairs]] | chosen[cited[pairs]]])

    def extend(self, ids: Sequence[str], texts: Sequence[str | None]) -> None:
        """Take in the rows that `Ids` has just been given."""
        self._unread += [(row, text) for row, text in enumerate(texts, len(self._texts)) if text]
        self._texts.extend(text.encode() if text else None for text in texts)
        for id in filter(self._awaited.__contains__, ids if self._awaited else ()):
            self._arrive(id, self._awaited.pop(id))
        for id in self._long_awaited.likely(ids):
            pairs = self._long_awaited.under(wanted := id.encode())
            self._arrive(id, [pair for pair in pairs if self._source(pair) == wanted])

    def drop(self, messages: Rows) -> None:
        cited = self._cited.values
        for pair in np.flatnonzero(np.isin(cited, messages)).tolist():
            self._awaited[self._ids[cited[pair]]].append(pair)
            cited[pair] = 0

    def frozen(self) -> "Links":
        twin = copy.copy(self)
        twin._citing, twin._cited = (Growing.over(each.copy()) for each in self.citations)
        return twin

    def save(self, kept: Kept) -> Saving:
        yield from as_part("texts", self._texts.save(kept.rows))
        pairs = np.flatnonzero(kept.new_row[self._citing.values])
        cited = kept.new_row[self._cited.values[pairs]]
        yield "citing", [kept.new_row[self._citing.values[pairs]]]
        yield "cited", [cited]
        awaited = np.flatnonzero(cited == 0)
        keys = hashes([self._source(pair) for pair in pairs[awaited].tolist()])
        yield "awaited", [Hashed.table(keys, awaited)]

    def _source(self, pair: int) -> bytes:
        row = self._citing.values.item(pair)
        return self._texts[row].split(b"\n")[1 + pair - int(self._citing.values.searchsorted(row))]

    def _arrive(self, id: str, pairs: list[int]) -> None:
        self._cited.values[pairs] = self._ids.row_of[id]
        self._moved += pairs

    def _cite(self) -> None:
        """Done on first need, by when the messages have mostly arrived."""
        row_of = self._ids.row_of
        citing: list[int] = []
        cited: list[int] = []
        for row, text in self._unread:
            for source in text.split("\n")[1:]:
                if not (message := row_of.get(source, 0)):
                    self._awaited[source].append(len(self._cited.values) + len(cited))
                citing.append(row)
                cited.append(message)
        self._unread = []
        self._citing.extend(np.array(citing))
        self._cited.extend(np.array(cited))
