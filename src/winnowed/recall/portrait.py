"""Choose the memories that say who the user is now. It works on the index's columns alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from winnowed.domain.attributes import ATTRIBUTES, BEGUN_BY_EVENTS, ONE_VALUED, VALUE_KINDS
from winnowed.domain.profile import SECTIONS, Section
from winnowed.domain.time import to_micros
from winnowed.recall.request import Request, seen_rows, wanted_rows
from winnowed.recall.retrievers.temporal import DAY
from winnowed.store import rivals
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Mask, Rows
from winnowed.store.index.facts import Trait
from winnowed.store.index.layout import MEMORY, STATUSES, Flag
from winnowed.store.index.scope import NOWHERE
from winnowed.store.rivals import Rivals
from winnowed.store.transaction import Transaction

MOST_VITAL = 200
"""Of instructions, and of allergies, which no smaller limit cuts."""
_IMMINENT = 2 * DAY
_ORDER = {name: place for place, name in enumerate(ATTRIBUTES)}


@dataclass(frozen=True, slots=True)
class Line:
    row: int
    section: Section
    attribute: str | None
    rank: int
    """Among the values of its attribute, 0 for the latest."""

    @property
    def is_single(self) -> bool:
        return self.attribute in ONE_VALUED

    @property
    def is_vital(self) -> bool:
        return _is_vital(self.section, self.attribute)

    @property
    def order(self) -> tuple[int, int, int]:
        return (
            SECTIONS.index(self.section),
            _ORDER.get(self.attribute or "", len(_ORDER)),
            self.rank,
        )


class Portrait:
    """Hold the index's lock while it is in use."""

    def __init__(self, tx: Transaction, index: ScopeIndex, request: Request) -> None:
        self._tx, self._index = tx, index
        self._seen = seen_rows(index, tx.scope, request.as_of)
        wanted = wanted_rows(index, request, self._seen) & (index["kind"] == MEMORY)
        owners = wanted & (index["flags"] & Flag.OWNER.value > 0)
        index.facts.read(tx, index.ids, owners)
        facts = index.facts
        self._places = list(facts.places.code_of)
        self._place = facts["place"].copy()

        moment = to_micros(request.as_of or request.now)
        once_true = self._with_status("active", "superseded", "expired")
        self.holds: Mask = wanted & (once_true if request.as_of else self._with_status("active"))
        self.holds &= index["valid_to"] > moment
        has_begun = index["valid_from"] <= np.maximum(moment, index["at"] + _IMMINENT)

        instructs = self._placed(lambda section, _: section == "instructions")
        own = owners & facts.has(Trait.STATED) & once_true
        own &= instructs | (index["flags"] & Flag.ABOUT_OTHER.value == 0)
        own &= ~facts.has(Trait.HEDGED) | self._placed(lambda _, name: name == "allergy")
        states = own & facts.has(Trait.STATE)
        happenings = own & facts.has(Trait.EVENT)
        self._firm = states | self._heirs(states, happenings | own & facts.has(Trait.PLAN))
        begun = happenings & self._placed(lambda _, name: name in BEGUN_BY_EVENTS)
        self._values = (self._firm | begun) & self.holds & has_begun
        self._may_lead = (self._values | happenings & self.holds) & has_begun
        had_held = (index["valid_to"] > index["valid_from"]) | facts.has(Trait.ENDED)
        self._former = (states | happenings) & ~self.holds & had_held & ~facts.has(Trait.EDITED)
        self._linked: dict[str, Rivals] = {}
        self._asked: set[str] = set()
        self.omitted: dict[Section, int] = {}

    def lines(self, limit: int, only: frozenset[str] | None = None) -> list[Line]:
        """The present values, and at most `limit` of an attribute, in the profile's order.

        Instructions and allergies are given whatever `only` names.
        """
        asked = self._placed(lambda *place: only is None or _is_vital(*place) or place[1] in only)
        lines = list(self._latest(self._values & asked, limit))
        moving = True
        passed = {line.row for line in lines}
        while moving:
            self.link([line.row for line in lines])
            moved = [self._giving_way(line, passed) for line in lines]
            moving = moved != lines
            lines = [line for line in moved if line]
        return sorted(lines, key=lambda line: line.order)

    def limit_to_fill(self, size: int) -> int:
        """The least limit at which the attributes that have several values give `size` lines."""
        several = self._placed(lambda *place: not _is_vital(*place) and place[1] not in ONE_VALUED)
        counts = np.bincount(self._place[self._values & several])
        return next((n for n in range(1, size) if np.minimum(counts, n).sum() >= size), size)

    def link(self, rows: list[int]) -> None:
        """Find the possible changes that these rows are part of."""
        ids = {self._index.ids[row] for row in rows} - self._asked
        self._linked |= {id: each for id, each in rivals.of(self._tx, ids).items() if id in ids}
        self._asked |= ids

    def rivals_of(self, line: Line) -> Rivals:
        """Only the owner's words may stand beside an instruction."""
        if (found := self._linked.get(self._index.ids[line.row])) is None:
            return Rivals()
        shown = self._may_lead if line.section == "instructions" else self._seen
        earlier, later = (
            [each for each in side if shown[self._row(each.id)]]
            for side in (found.earlier, found.later)
        )
        return Rivals(earlier, later)

    def with_earlier(self, lines: list[Line], most: int) -> Iterator[tuple[Line, list[int]]]:
        """Each line with the rows of the values before it, the latest first."""
        at, lineage = self._index["at"], self._index.facts["lineage"]
        rows = self._newest_first(np.flatnonzero(self._former | self._values & self._firm))
        lineages, former = lineage[rows], self._former[rows]
        places = np.where(self._firm[rows], self._place[rows], 0)
        for line in lines:
            before = former & (lineages == lineage[line.row])
            if line.is_single:
                same = places == self._places.index((line.section, line.attribute))
                before |= same & (at[rows] <= at[line.row])
            shown = {line.row, *(self._row(each.id) for each in self.rivals_of(line).earlier)}
            found = rows[before][: most + len(shown)].tolist()
            yield line, [row for row in found if row not in shown][:most]

    def _latest(self, values: Mask, limit: int) -> Iterator[Line]:
        rows = self._newest_first(np.flatnonzero(values))
        rows = rows[np.argsort(4 * self._place[rows] + self._doubts(rows), kind="stable")]
        for group in np.split(rows, np.flatnonzero(np.diff(self._place[rows])) + 1):
            if len(group) and (place := self._places[self._place[group[0]]]):
                section, attribute = place
                is_single = attribute in ONE_VALUED
                most = 1 if is_single else MOST_VITAL if _is_vital(*place) else limit
                if len(group) > most and not is_single:
                    self.omitted[section] = self.omitted.get(section, 0) + len(group) - most
                for rank, row in enumerate(group[:most].tolist()):
                    yield Line(row, section, attribute, rank)

    def _doubts(self, rows: Rows) -> Rows:
        """From 0 to 3. "The roof leaks" must not displace "I live in Ghent" by being later."""
        facts = self._index.facts
        changed = facts["lineage"][facts.has(Trait.ENDED)]
        is_anchored = facts.has(Trait.NAMES_VALUE)[rows] | np.isin(facts["lineage"][rows], changed)
        needs_anchor = self._placed(lambda _, name: name in ONE_VALUED and name in VALUE_KINDS)
        doubts: Rows = 2 * (needs_anchor[rows] & ~is_anchored) + ~self._firm[rows]
        return doubts

    def _giving_way(self, line: Line, passed: set[int]) -> Line | None:
        """A possible change takes the line over, unless it has a line of its own."""
        if self._index.ids[line.row] not in self._linked:
            return line
        later = [self._row(each.id) for each in self.rivals_of(line).later]
        at = self._index["at"]
        leaders = [row for row in later if self._may_lead[row] and at[row] >= at[line.row]]
        # An allergy or an instruction is too much to lose to a doubt, so it gives way only in kind.
        if line.is_vital:
            place = line.section, line.attribute
            leaders = [row for row in leaders if self._places[self._place[row]] == place]
        if not leaders:
            return line
        row = max(leaders, key=at.item)
        if row in passed:
            return None
        passed.add(row)
        return Line(row, line.section, line.attribute, line.rank)

    def _heirs(self, states: Mask, news: Mask) -> Mask:
        """News that changed a state, as a move or a parting does, stands in that state's place."""
        facts = self._index.facts
        ended = self._newest_first(np.flatnonzero(states & facts.has(Trait.ENDED)))[::-1]
        left = np.zeros(facts["lineage"].max() + 1, np.int32)
        left[facts["lineage"][ended]] = self._place[ended]
        inherited = left[facts["lineage"]]
        heirs: Mask = news & (inherited > 0)
        # One piece of news may end several states. It keeps its own place if that is among theirs.
        keys = facts["lineage"].astype(np.int64) * len(self._places) + self._place
        rows = np.flatnonzero(heirs)
        moving = rows[~np.isin(keys[rows], keys[ended])]
        self._place[moving] = inherited[moving]
        return heirs

    def _placed(self, accepts: Callable[[Section, str | None], bool]) -> Mask:
        accepted = np.array([place is not None and accepts(*place) for place in self._places])
        rows: Mask = accepted[self._place]
        return rows

    def _with_status(self, *statuses: str) -> Mask:
        rows: Mask = np.array([each in statuses for each in STATUSES])[self._index["status"]]
        return rows

    def _newest_first(self, rows: Rows) -> Rows:
        return rows[np.argsort(self._index["at"][rows], kind="stable")[::-1]]

    def _row(self, id: str) -> int:
        return self._index.row_of.get(id, NOWHERE)


def _is_vital(section: Section, attribute: str | None) -> bool:
    return section == "instructions" or attribute == "allergy"
