"""Fit the heads that compare statements, and write their weights into the package.

python -m training.pairs --longmemeval FILE --persona-chat FILE     # all encoders, and words only
python -m training.pairs ... --measure -v    # cross-validate by scenario, and list the mistakes
"""

import argparse
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from training.pairs_chat import as_statements, read_talk, talk_pairs
from training.pairs_data import (
    COEXISTS,
    DATA,
    Pair,
    Scenario,
    Statement,
    derived_pairs,
    rambling,
    rambling_pairs,
    read_scenarios,
    written_pairs,
)
from training.pairs_fitting import (
    Example,
    Vectors,
    Weights,
    fit_attributes,
    fit_commonness,
    fit_relations,
)
from training.pairs_frames import Family, family_pairs, read_families
from winnowed.config import load_settings
from winnowed.models.encoder import load_encoder, unit
from winnowed.write.reconcile.claims.attributes import ATTRIBUTES
from winnowed.write.reconcile.judge.alignment import align
from winnowed.write.reconcile.judge.features import features, words
from winnowed.write.reconcile.judge.heads import LEXICAL, Heads, heads_from, weights_path
from winnowed.write.reconcile.judge.readings import Reading, reading_of
from winnowed.write.reconcile.judge.relations import AGREEING, REPLACING
from winnowed.write.reconcile.judge.verdicts import Judge, may_bear

ENCODERS = (
    "intfloat/e5-small-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    LEXICAL,
)
ACTION_OF = {"changes": "replace", "coexists": "keep both"}
FOLDS = 4
FRAMED_PAIRS = 28_000
# A change of one of these may well end another, so such pairs are not known to coexist.
RELATED = (
    {"employer", "job", "position", "team"},
    {"residence", "address"},
    {"tool", "editor", "database"},
)


def embed(encoder_name: str, texts: Sequence[str], cache: Path | None) -> Vectors:
    if encoder_name == LEXICAL:
        return {text: np.zeros(0, np.float32) for text in texts}
    path = cache and cache / f"{Path(encoder_name).name}.npz"
    vectors: Vectors = {}
    if path and path.exists():
        with np.load(path) as stored:
            vectors = dict(zip(stored["texts"].tolist(), stored["vectors"], strict=True))
    if missing := sorted(set(texts) - set(vectors)):
        settings = load_settings()
        encoder = load_encoder(encoder_name, cache=settings.model_cache, threads=settings.threads)
        vectors |= zip(missing, (each.pool() for each in encoder.encode(missing)), strict=True)
        if path:
            np.savez(path, texts=list(vectors), vectors=list(vectors.values()))
    return vectors


def amid_talk(vectors: Vectors, made: Sequence[Statement], said: Sequence[Statement]) -> Vectors:
    """The vectors, with many of them blended with others.

    A candidate's vector is pooled from the encoding of its whole message, and so takes much from
    the clauses around it. The heads must not trust it as they would a lone sentence's.
    """
    chance, blended = random.Random(0), {}
    for each in made:
        if not each.written and chance.random() < 0.5:
            blended[each.text] = 3 * vectors[each.text] + 2 * vectors[chance.choice(said).text]
    for before, each, after in zip(said, said[1:], said[2:], strict=False):
        if chance.random() < 0.7:
            blended[each.text] = vectors[before.text] + 2 * vectors[each.text] + vectors[after.text]
    return vectors | {text: unit(vector) for text, vector in blended.items()}


def partial_heads(fitted: Weights) -> Heads:
    """Heads with nothing in the parts that are not fitted yet."""
    return heads_from(defaultdict(lambda: np.zeros(0), fitted))


def read_out_of_fold(statements: Sequence[Statement], vectors: Vectors) -> dict[Statement, Reading]:
    """The pair head must learn from attributes as unsure as they will be on new wording."""
    readings = {}
    for fold in range(FOLDS):
        seen = [each for each in statements if each.scenario % FOLDS != fold]
        judge = Judge(partial_heads(fit_attributes(seen, vectors)))
        for each in statements:
            if each.scenario % FOLDS == fold:
                readings[each] = judge.read(each.text, vectors[each.text])
    return readings


def sharpened(statement: Statement, reading: Reading) -> Reading:
    """The reading that a head which has seen the like of this statement would give."""
    shares = 0.25 * reading.attributes / reading.attributes.sum()
    shares[ATTRIBUTES.index(statement.attribute)] += 0.75
    return reading_of(reading.claim, None, reading.vector, shares)


def blurred(reading: Reading, chance: random.Random) -> Reading:
    """The reading of a head that has never met this topic, so that the wording must decide."""
    shares = 0.3 * reading.attributes / reading.attributes.sum()
    for name in chance.sample(("other", "setting", "tool", "event", "role", "location"), 2):
        shares[ATTRIBUTES.index(name)] += 0.35
    return reading_of(reading.claim, None, reading.vector, shares)


def strangers(readings: dict[Statement, Reading], chance: random.Random) -> Iterator[Pair]:
    """Statements of different attributes that share a word, or merely look alike."""
    statements = [each for each in readings if each.mark not in "ex"]
    sharing = defaultdict(list)
    for each in statements:
        for term in readings[each].claim.order:
            sharing[term].append(each)
    for new, reading in readings.items():
        terms = [term for term in reading.claim.order if sharing[term]]
        alike = [chance.choice(sharing[chance.choice(terms)]) for _ in terms[:2]]
        for old in (*alike, *chance.sample(statements, 8)):
            related = any({old.attribute, new.attribute} <= group for group in RELATED)
            differ = old.attribute != new.attribute or (old.written and old.mark == "a")
            differ &= old.scenario != new.scenario
            if differ and not related and may_bear(readings[old], reading):
                yield Pair(old, new, COEXISTS)


def examples(
    scenarios: Sequence[Scenario],
    families: Sequence[Family],
    readings: dict[Statement, Reading],
    talk: dict[Statement, Reading],
    heads: Heads,
) -> Iterator[Example]:
    chance = random.Random(0)
    written = [pair for scenario in scenarios for pair in written_pairs(scenario)]
    derived = [pair for scenario in scenarios for pair in derived_pairs(scenario, chance)]
    derived += [pair for each in scenarios for pair in rambling_pairs(each, rambling(each))]
    framed = [pair for family in families for pair in family_pairs(family, chance)]
    apart = list(strangers(readings, chance))
    sharp = {statement: sharpened(statement, reading) for statement, reading in readings.items()}
    chance.shuffle(framed)
    for pair in (*written * 3, *derived, *framed[:FRAMED_PAIRS], *apart):
        chosen = sharp if chance.random() < 0.4 else readings
        old, new = chosen[pair.old], chosen[pair.new]
        if old.claim.terms & new.claim.terms and not pair.new.written and chance.random() < 0.2:
            new = blurred(new, chance)
        yield example(pair, old, new, heads)
    for pair in talk_pairs(talk, chance):
        yield example(pair, talk[pair.old], talk[pair.new], heads)


def example(pair: Pair, old: Reading, new: Reading, heads: Heads) -> Example:
    aligned = align(old, new)
    return Example(pair, features(aligned, heads), words(aligned))


def measure(
    scenarios: Sequence[Scenario],
    readings: dict[Statement, Reading],
    attributes: Weights,
    learned_from: Sequence[Example],
    verbose: bool,
) -> None:
    outcomes: Counter[tuple[str, str]] = Counter()
    for fold in range(FOLDS):
        seen = [each for each in learned_from if each.pair.new.scenario % FOLDS != fold]
        judge = Judge(heads_from(attributes | fit_relations(seen)))
        unseen = [pair for each in scenarios[fold::FOLDS] for pair in written_pairs(each)]
        verdicts = judge.compare([(readings[pair.old], readings[pair.new]) for pair in unseen])
        for pair, verdict in zip(unseen, verdicts, strict=True):
            wanted = ACTION_OF.get(pair.relations[0], "merge")
            done = "review" if verdict.relation == "uncertain" else "keep both"
            done = "merge" if verdict.relation in AGREEING else done
            done = "replace" if verdict.relation in REPLACING else done
            outcomes[wanted, done] += 1
            if verbose and done != wanted:
                old, new = readings[pair.old].attribute, readings[pair.new].attribute
                print(f"{wanted}>{done} {verdict.score:.2f} [{old}/{new}]", end=" ")
                print(f"{pair.old.text} | {pair.new.text} ({verdict.reason})")
    right = np.mean(
        [each.attribute == reading.attribute for each, reading in readings.items() if each.written]
    )
    print(f"attribute accuracy {right:.3f}")
    actions = ("merge", "replace", "keep both", "review")
    print("| Should | Pairs | " + " | ".join(actions) + " |")
    for wanted in actions[:3]:
        total = sum(outcomes[wanted, done] for done in actions)
        shares = " | ".join(f"{outcomes[wanted, done] / total:.3f}" for done in actions)
        print(f"| {wanted} | {total} | {shares} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", action="append", help="an encoder's name, or `lexical`")
    parser.add_argument("--longmemeval", type=Path, required=True)
    parser.add_argument("--persona-chat", type=Path, required=True)
    parser.add_argument("--measure", action="store_true", help="cross-validate too")
    parser.add_argument(
        "--cache", type=Path, help="a folder that keeps statements and vectors between runs"
    )
    parser.add_argument("-v", "--verbose", action="store_true")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "unknown class")  # Rare words are left out on purpose.

    scenarios = read_scenarios(DATA)
    told = [*scenarios, *map(rambling, scenarios)]
    statements = [each for scenario in told for each in (scenario.first, *scenario.later)]
    families = read_families(DATA / "frames", len(scenarios))
    statements += [each.statement for family in families for each in family.filled]
    cache = arguments.cache and arguments.cache / "talk.json"
    sessions = read_talk(arguments.longmemeval, arguments.persona_chat, cache)
    said = as_statements(sessions, statements[-1].scenario + 1)
    commonness = fit_commonness([*(each for each in statements if each.written), *said])
    for name in arguments.encoder or ENCODERS:
        print(name)
        vectors = embed(name, [each.text for each in (*statements, *said)], arguments.cache)
        vectors = amid_talk(vectors, statements, said)
        readings = read_out_of_fold(statements, vectors)
        fitted = fit_attributes(statements, vectors) | commonness
        judge = Judge(partial_heads(fitted))
        talk = {each: judge.read(each.text, vectors[each.text]) for each in said}
        learned_from = list(examples(scenarios, families, readings, talk, judge.heads))
        np.savez_compressed(weights_path(name), **fitted, **fit_relations(learned_from))
        if arguments.measure:
            measure(scenarios, readings, fitted, learned_from, arguments.verbose)


if __name__ == "__main__":
    main()
