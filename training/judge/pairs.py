"""Pairs of an earlier and a later statement, drawn from labelled lives."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from training.corpus.records import Life, Link, Stretch, Turn
from training.hearing import alone, multilingual_vector
from winnowed.nlp.doc import Antecedent, Reference, Statement
from winnowed.nlp.wording import Said, as_sentence, word
from winnowed.write.reconcile.nominees import nearness

AGREEING = ("same", "refines")
REPLACING = ("changes", "ends", "done", "corrects")
MARKED = {"related": (*AGREEING, "coexists"), "closes": ("done", "ends")}
_JOINS = (" and ", " and ", ", ", ". ", " but ")


@dataclass(frozen=True, slots=True)
class Pair:
    old: str
    new: str
    bearings: tuple[str, ...]
    """Those that would be right."""
    part: str | None = None
    """The words of the old statement that end, where the rest stands."""


@dataclass(frozen=True, slots=True)
class Told:
    stretch: Stretch
    speaker: str
    gist: str
    loose: str
    """As a reader that errs may word it: unresolved, or with the rest of its turn."""
    place: tuple[int, int]


def told(life: Life) -> Iterator[Told]:
    for number, session in enumerate(life.sessions):
        for at, turn in enumerate(session.turns):
            for stretch in turn.stretches:
                if stretch.id or stretch.label in ("forget", "wrong"):
                    alone = len(turn.stretches) == 1 and len(turn.text) < 130
                    loose = as_sentence(
                        turn.text if alone else turn.text[stretch.start : stretch.end]
                    )
                    gist = _gist(stretch, session.turns[: at + 1])
                    speaker = "u" if turn.speaker == "a" else turn.speaker
                    yield Told(stretch, speaker, gist, loose, (number, at))


def _gist(stretch: Stretch, turns: Sequence[Turn]) -> str:
    references = tuple(
        Reference(
            mark.kind,
            mark.start,
            mark.end,
            (Antecedent(len(turns) - 1 - mark.target.turn, mark.target.start, mark.target.end),),
        )
        for mark in stretch.marks
        if mark.target
    )
    statement = Statement(stretch.start, stretch.end, references=references)
    return word(statement, [Said(turn.text) for turn in reversed(turns)]).gist


def bearings_in(life: Life) -> Iterator[tuple[Told, list[tuple[Told, Link]], list[Told]]]:
    """Each statement, with those that it is linked to, and the standing ones that it leaves be."""
    every: dict[int | None, Told] = {}
    standing: dict[int | None, Told] = {}
    twin_of: dict[int | None, int | None] = {}
    for new in told(life):
        links = [link for link in new.stretch.links if link.target in every]
        touched = {twin_of[link.target] for link in links}
        rest = [
            old
            for number, old in standing.items()
            if twin_of[number] not in touched and old.place != new.place
            if old.speaker == new.speaker or "other" in old.stretch.flags & new.stretch.flags
        ]
        yield new, [(every[link.target], link) for link in links], rest
        twins = [twin_of[each.target] for each in links if each.relation in (*AGREEING, "related")]
        ended = touched.difference(twins)
        standing = {number: old for number, old in standing.items() if twin_of[number] not in ended}
        if new.stretch.id:
            every[new.stretch.id] = standing[new.stretch.id] = new
            twin_of[new.stretch.id] = twins[0] if twins else new.stretch.id


def _nearness(old: Told, new: Told, chance: random.Random) -> float:
    """As the reader would nominate. It knows these lives too well, so chance adds errors."""
    topics = [alone(each.gist).topic for each in (old, new)]
    if not all(each.any() for each in topics):
        topics = [1.1 * multilingual_vector(each.gist) for each in (old, new)]
    near = nearness(old.gist, topics[0], new.gist, topics[1])
    return near + 0.15 * (old.stretch.attribute == new.stretch.attribute) + 0.4 * chance.random()


def life_pairs(life: Life, chance: random.Random) -> Iterator[Pair]:
    """Every link, and the pairs without one that look most as if they had one."""

    def worded(each: Told) -> str:
        return each.loose if chance.random() < 0.15 else each.gist

    for new, linked, rest in bearings_in(life):
        asks = new.stretch.id is None
        if asks and ((not linked and not new.stretch.flags) or new.stretch.flags - {"named"}):
            continue
        near = sorted(
            ((_nearness(old, new, chance), old) for old in rest[-300:]), key=lambda e: -e[0]
        )
        least = 0 if asks else 0.55 if linked else 0.75
        pairs = [
            Pair(worded(old), worded(new), ("coexists",))
            for rank, (nearby, old) in enumerate(near[:3])
            if nearby > least + 0.12 * rank * (not asks)
        ]
        # Whatever is nominated must be judged, and much of that has nothing in common.
        if near[2:] and chance.random() < (0.3 if linked else 0.08):
            pairs.append(Pair(worded(chance.choice(near[2:])[1]), worded(new), ("coexists",)))
        for old, link in linked:
            bearings = ("names",) if asks else MARKED.get(link.relation, (link.relation,))
            if link.part and link.relation in AGREEING:
                pairs.append(Pair(old.gist, worded(new), MARKED["related"]))
            elif not link.part or link.part.lower() in old.gist.lower():
                pairs.append(
                    Pair(old.gist if link.part else worded(old), worded(new), bearings, link.part)
                )
        others = [old.gist for _, old in near[3:] if len(old.gist) < 60]
        for pair in pairs:
            can_grow = others and pair.bearings[0] in (*REPLACING, "coexists") and not pair.part
            yield (
                _with_more(pair, chance.choice(others), chance)
                if can_grow and chance.random() < 0.1
                else pair
            )


def _with_more(pair: Pair, other: str, chance: random.Random) -> Pair:
    """The old statement with a second fact in it, which the new one leaves standing."""
    first, second = chance.sample([pair.old, other], 2)
    join = chance.choice(_JOINS)
    second = (
        second
        if join == ". " or second.startswith(("I ", "I'"))
        else second[0].lower() + second[1:]
    )
    part = pair.old.rstrip(".") if pair.bearings[0] in REPLACING else None
    return replace(pair, old=first.rstrip(".") + join + second, part=part)
