"""How often drift is caught, and falsely reported, on synthetic streams of memories.

    python -m benchmarks.drift --streams 200 --seed 1

A stream is two windows of conversations. Each conversation keeps to one topic and leans to one
memory type, so its memories are not independent. Vectors come from the real encoder.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from winnowed.config import DEFAULT_ENCODER, load_settings
from winnowed.domain.drift import DriftConfig, DriftKind
from winnowed.domain.findings import Vector
from winnowed.domain.time import utc_now
from winnowed.nlp.encoders import encoder_named
from winnowed.upkeep.drift.detectors import Observation, measure

# Each thing has two names. Vocabulary drift is a change from the first to the second.
TOPICS = {
    "cooking": "aubergine/eggplant frying-pan/skillet stock/broth prawns/shrimp biscuits/cookies",
    "code": "repository/codebase bugs/defects deployment/rollout functions/methods tests/specs",
    "travel": "luggage/baggage holiday/vacation motorway/highway flights/airfares hotel/lodging",
    "health": "doctor/physician medicine/tablets workout/exercise jab/vaccine checkup/screening",
    "money": "salary/wages shares/equities mortgage/homeloan bills/invoices savings/deposits",
    "garden": "soil/earth shrubs/bushes spade/shovel lawn/grass seedlings/sprouts",
    "music": "concert/gig songs/tracks violin/fiddle rehearsal/practice records/albums",
    "cars": "petrol/gasoline bonnet/hood tyres/wheels mechanic/garage gearbox/transmission",
    "law": "lawyer/attorney contract/agreement lawsuit/litigation verdict/ruling fine/penalty",
    "school": "pupils/students exam/assessment marks/grades teacher/tutor essay/paper",
}
WORDINGS = {
    "fact": ("The user keeps notes on the {}.", "The {} costs the user a lot."),
    "preference": ("The user enjoys the {}.", "The user would rather avoid the {}."),
    "event": ("The user sorted out the {} yesterday.", "The user asked about the {} on Monday."),
    "entity": ("The {} is called Atlas.", "Juniper is the name of the {}."),
    "relation": ("The user's cousin handles the {}.", "The user shares the {} with a neighbour."),
}
ABOUT_A_PERSON = ("{} looks after the {}.", "{} knows all about the {}.", "{} works on the {}.")
PEOPLE = ("Priya", "Tomas", "Ingrid", "Kofi")
USUAL_TOPICS = 6
TYPE_MIX = (40, 25, 20, 8, 7)


@dataclass(frozen=True)
class World:
    """What a window's conversations are drawn from."""

    topics: Sequence[str]
    pursuits: dict[str, str]
    """Each person's topic."""
    type_mix: Sequence[float] = TYPE_MIX
    renamed: float = 0.0
    """The share of things that go by their second name."""


def planted(kind: DriftKind | None, world: World, unused: Sequence[str]) -> World:
    match kind:
        case "data":
            return replace(world, topics=[*world.topics[:3], *unused[:3]])
        case "concept":
            return replace(world, pursuits=world.pursuits | {PEOPLE[0]: unused[0]})
        case "schema":
            return replace(world, type_mix=(20, 10, 55, 8, 7))
        case "vocabulary":
            return replace(world, renamed=0.5)
    return world


def window(
    chance: random.Random, world: World, sessions: int, recent: bool, embed: Callable[[str], Vector]
) -> list[tuple[str | None, Observation]]:
    def thing(topic: str) -> str:
        place, names = chance.choice(list(enumerate(TOPICS[topic].split())))
        renamed = (place + list(TOPICS).index(topic) % 2 / 2) / 5 < world.renamed
        return names.split("/")[renamed].replace("-", " ")

    def memory_type() -> str:
        return chance.choices(list(WORDINGS), world.type_mix)[0]

    drawn: list[tuple[str | None, Observation]] = []
    for session in map(str, range(sessions)):
        topic, leaning = chance.choice(world.topics), memory_type()
        for _ in range(chance.randint(1, 5)):
            kind = leaning if chance.random() < 0.3 else memory_type()
            text = chance.choice(WORDINGS[kind]).format(thing(topic))
            drawn.append((None, Observation(recent, session, text, kind, embed(text))))
        if chance.random() < 0.8:
            person = chance.choice(PEOPLE)
            text = chance.choice(ABOUT_A_PERSON).format(person, it := thing(world.pursuits[person]))
            seen = Observation(recent, session, text, memory_type(), embed(text), frozenset({it}))
            drawn.append((person, seen))
    return drawn


def reported(
    chance: random.Random, kind: DriftKind | None, sessions: int, embed: Callable[[str], Vector]
) -> set[DriftKind]:
    """The kinds of drift that are reported for one stream."""
    topics = chance.sample(list(TOPICS), len(TOPICS))
    usual, unused = topics[:USUAL_TOPICS], topics[USUAL_TOPICS:]
    world = World(usual, dict(zip(PEOPLE, usual, strict=False)))
    drawn = window(chance, world, sessions, False, embed)
    drawn += window(chance, planted(kind, world, unused), sessions, True, embed)
    by_person = {name: [seen for person, seen in drawn if person == name] for name in PEOPLE}
    measured = measure([seen for _, seen in drawn], by_person, utc_now(), DriftConfig())
    return {each.kind for each in measured if each.drifted}


def embedder(name: str = DEFAULT_ENCODER) -> Callable[[str], Vector]:
    settings, known = load_settings(), dict[str, Vector]()
    encoder = encoder_named(name, settings)

    def embed(text: str) -> Vector:
        if text not in known:
            known[text] = encoder.encode([text])[0].pool()
        return known[text]

    return embed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=200, help="for each kind")
    parser.add_argument("--sessions", type=int, nargs="+", default=[30, 60], help="in a window")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    options = parser.parse_args()
    embed, chance = embedder(options.encoder), random.Random(options.seed)
    for sessions in options.sessions:
        print(f"{sessions} sessions in a window, {options.streams} streams of each kind")
        for kind in (*get_args(DriftKind), None):
            found = [reported(chance, kind, sessions, embed) for _ in range(options.streams)]
            share = sum(kind in each if kind else bool(each) for each in found) / len(found)
            kinds = dict(Counter(name for each in found for name in each))
            print(
                f"  {kind or 'no drift':<11}{'caught' if kind else 'alarms'} {share:6.1%}  {kinds}"
            )


if __name__ == "__main__":
    main()
