"""Pairs from public chat, where nearly all that looks like a change is none."""

import csv
from functools import cache
from itertools import combinations
from pathlib import Path
from zlib import crc32

from benchmarks.datasets import open_text, read_histories
from training.corpus.clauses import DATA
from training.hearing import alone
from training.judge.pairs import MARKED, Pair
from winnowed.nlp.wording import as_sentence

_NEAR = 0.35


@cache
def mined_pairs(path: Path, *, held: bool) -> list[tuple[Pair, bool]]:
    """Each with whether its label was read. An earlier judge was sure that the rest coexist."""
    said = {
        f"{session.origin}:{place}": message["content"]
        for history in read_histories(path)
        for session in history.sessions
        for place, message in enumerate(session.messages)
        if message["role"] == "user"
    }

    def words(where: str) -> str:
        turn, _, span = where.rpartition(":")
        return as_sentence(said[turn][slice(*map(int, span.split("-")))])

    pairs = []
    for line in (DATA / "pairs-longmemeval.tsv").read_text(encoding="utf-8").splitlines():
        old, new, label = line.split("\t")
        if (crc32(new.partition(":")[0].encode()) % 4 == 0) == held:
            bearings = MARKED.get("related" if label == "unread" else label, (label,))
            pairs.append((Pair(words(old), words(new), bearings), label != "unread"))
    return pairs


@cache
def persona_pairs(path: Path) -> list[Pair]:
    """Lines of one persona all hold at once. These are the ones on like topics."""
    with open_text(path) as file:
        personas = {row[f"user {n} personas"] for row in csv.DictReader(file) for n in (1, 2)}
    pairs = {pair for each in personas for pair in combinations(each.strip().splitlines(), 2)}
    return [
        Pair(old, new, MARKED["related"])
        for old, new in sorted(pairs)
        if old and new and alone(old).topic @ alone(new).topic > _NEAR
    ]
