"""The pairs of one pass over all that the judge learns from."""

import random
from collections.abc import Iterator
from pathlib import Path

from training.corpus import frames, scenarios
from training.corpus.lives import lives as all_lives
from training.corpus.memora import memora
from training.corpus.records import Life
from training.judge.pairs import Pair, life_pairs
from training.judge.public import mined_pairs, persona_pairs

# Tidy pairs carry over poorly to real talk, so each pass takes only a sample of them.
_WRITTEN, _DERIVED, _FRAMED, _MEMORA, _PERSONA = 3000, 400, 600, 1000, 500
_FOREIGN_DRAWS = 4


def one_pass(
    lives: list[Life], data: Path, memora_folder: Path, chance: random.Random
) -> list[Pair]:
    def sample(pairs: Iterator, count: int) -> list[Pair]:
        english = [
            Pair(each.old.text, each.new.text, each.relations)
            for each in pairs
            if (each.old.text + each.new.text).isascii()
        ]
        return chance.sample(english, min(count, len(english)))

    written = scenarios.read_scenarios(scenarios.DATA)
    families = frames.read_families(scenarios.DATA / "frames", len(written))
    tastes = [pair for life in memora(memora_folder) for pair in life_pairs(life, chance)]
    linked = [pair for pair in tastes if pair.bearings != ("coexists",)]
    mined = mined_pairs(data / "longmemeval-s-dev.jsonl.xz", held=False)
    persona = persona_pairs(data / "synthetic-persona-chat.csv.xz")
    pairs = [
        *(pair for pair, is_read in mined for _ in range(2 if is_read else chance.random() < 0.5)),
        *chance.sample(persona, min(_PERSONA, len(persona))),
        *(pair for life in lives if life.kind != "language" for pair in life_pairs(life, chance)),
        *sample((pair for each in written for pair in scenarios.written_pairs(each)), _WRITTEN),
        *sample((p for each in written for p in scenarios.derived_pairs(each, chance)), _DERIVED),
        *sample((pair for each in families for pair in frames.family_pairs(each, chance)), _FRAMED),
        *linked,
        *chance.sample([pair for pair in tastes if pair not in linked], _MEMORA - len(linked)),
    ]
    chance.shuffle(pairs)
    return pairs


def other_languages(chance: random.Random) -> list[Pair]:
    """They are few, so each life is drawn on several times."""
    told = [*all_lives(foreign=True), *(each for each in all_lives() if each.kind == "language")]
    written = scenarios.read_scenarios(scenarios.DATA / "tongues")
    derived = [pair for each in written for pair in scenarios.derived_pairs(each, chance)]
    pairs = [
        *(pair for each in 2 * written for pair in scenarios.written_pairs(each)),
        *chance.sample(derived, len(derived) * 2 // 3),
    ]
    return [
        *(pair for life in _FOREIGN_DRAWS * told for pair in life_pairs(life, chance)),
        *(Pair(p.old.text, p.new.text, p.relations) for p in pairs),
    ]
