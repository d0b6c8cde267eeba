"""Whoever finds either side of a possible change is shown the later side first."""

from collections.abc import Sequence
from dataclasses import replace

from winnowed.domain.hits import Hit
from winnowed.recall.hits import make_hit, traits_of
from winnowed.recall.present import Choice, standing_of
from winnowed.recall.search import Search
from winnowed.store import entries, rivals
from winnowed.store.index.scope import NOWHERE
from winnowed.store.rivals import Rivals


def with_possible_changes(search: Search, choices: Sequence[Choice], hits: list[Hit]) -> list[Hit]:
    """Mark both sides. A message counts as the memory that it was found for."""
    index = search.index
    found_for = {index.ids[each.row]: index.ids[each.memory] for each in choices if each.memory}
    linked = rivals.of(search.tx, set(found_for.values()))
    if not linked:
        return hits
    if "past" not in search.plan.asks:
        hits = _later_first(search, hits, found_for, linked)
    marked = []
    for hit in hits[: search.request.limit]:
        if found := linked.get(found_for.get(hit.id, hit.id)):
            earlier, later = (
                [each for each in side if search.seen[index.row_of.get(each.id, NOWHERE)]]
                for side in (found.earlier, found.later)
            )
            hit = replace(hit, **Rivals(earlier, later).as_fields())
        marked.append(hit)
    return marked


def _later_first(
    search: Search, hits: list[Hit], found_for: dict[str, str], linked: dict[str, Rivals]
) -> list[Hit]:
    """The later side takes the earlier one's score, and is fetched if it was not found."""
    unplaced = {found_for.get(hit.id, hit.id): hit for hit in reversed(hits)}
    placed: dict[str, Hit] = {}
    visited: set[str] = set()
    for found in hits:
        stack = [found]
        while stack and len(placed) < search.request.limit:
            visited.add(id := found_for.get(stack[-1].id, stack[-1].id))
            later = (each.id for each in linked.get(id, Rivals()).later if each.id not in visited)
            if (next_id := next(later, None)) is None:
                hit = stack.pop()
                placed.setdefault(hit.id, replace(hit, score=found.score))
                continue
            visited.add(next_id)
            if leader := unplaced.get(next_id) or _fetched(search, next_id, linked):
                stack.append(leader)
    return list(placed.values())


def _fetched(search: Search, id: str, linked: dict[str, Rivals]) -> Hit | None:
    """Nothing, if the caller's filters leave it out. Its own rivals are added to `linked`."""
    row = search.index.row_of.get(id, NOWHERE)
    if not search.wanted[row] or not (card := entries.cards(search.tx, [id]).get(id)):
        return None
    linked[id] = rivals.of(search.tx, [id]).get(id, Rivals())
    traits, standing = traits_of(search.index, row), standing_of(search, row)
    return make_hit(card, traits, score=0.0, standing=standing, space=search.tx.scope.space)
