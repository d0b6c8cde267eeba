"""Which relations are present, and which are past."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from winnowed.domain.attributes import ONE_VALUED
from winnowed.domain.entities import Relation
from winnowed.store import entities, rivals
from winnowed.store.entities import Stated
from winnowed.store.transaction import Transaction
from winnowed.write.entities.relating import FORMER


def sorted_by_standing(
    tx: Transaction, subjects: Collection[str], now: datetime
) -> tuple[list[Relation], list[Relation]]:
    """The present and the past relations of these entities, the latest first."""
    stated = entities.statements_of(tx, subjects)
    # "I've left Acme" names the employer, in ending the job.
    partings = {
        (each.superseded_by, _link(each.relation)) for each in stated if each.ending == "ended"
    }
    # "I quit Halden and joined Corvo" is told as past, and gives the present value.
    replaced = {
        (each.superseded_by, each.relation.predicate): each.relation.object_id
        for each in stated
        if each.ending == "changed"
    }

    def holds(each: Stated) -> bool:
        relation = each.relation
        former = replaced.get((relation.memory_id, relation.predicate), relation.object_id)
        is_past = each.form == "past" and former == relation.object_id
        has_run_out = each.valid_to is not None and each.valid_to <= now
        is_over = is_past or has_run_out or relation.predicate.startswith(FORMER)
        return each.status == "active" and not is_over

    holding = [
        each.relation
        for each in stated
        if holds(each) and (each.relation.memory_id, _link(each.relation)) not in partings
    ]
    linked = rivals.of(tx, {each.memory_id for each in holding})
    latest: dict[tuple[str, str], Relation] = {}
    present = []
    for relation in holding:
        first = latest.setdefault((relation.subject_id, relation.predicate), relation)
        is_same = first.memory_id == relation.memory_id or first.object_id == relation.object_id
        is_doubted = relation.memory_id in linked and linked[relation.memory_id].later
        is_passed = relation.predicate in ONE_VALUED and not is_same
        present.append(
            replace(relation, standing="possibly_past") if is_doubted or is_passed else relation
        )
    seen = set(map(_link, present))
    past = []
    for each in stated:
        relation = replace(each.relation, predicate=each.relation.predicate.removeprefix(FORMER))
        if not holds(each) and _link(relation) not in seen:
            seen.add(_link(relation))
            past.append(replace(relation, standing="past", until=each.valid_to))
    return present, past


def _link(relation: Relation) -> tuple[str, str, str]:
    return relation.subject_id, relation.predicate, relation.object_id
