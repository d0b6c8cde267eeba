"""Fit what lets other languages share a store with English.

One head tells them from English. Linear maps carry the multilingual model's vectors into the
English encoder's space. They are fitted on English, which that model puts beside its translations.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge

from benchmarks.datasets import read_histories
from training import linear
from training.corpus import clauses
from training.corpus.lives import lives
from training.corpus.records import Life
from training.corpus.work import projects
from training.hearing import models
from winnowed.config import load_settings
from winnowed.nlp import polyglot
from winnowed.nlp.runtime.encoder import Encoding, unit
from winnowed.text.terms import word_spans

_SPOKEN, _PUBLIC, _HELD = 9_000, 2_500, 400
_ENGLISH_STOP_WORDS = frozenset(
    [
        "i",
        "my",
        "the",
        "is",
        "what",
        "where",
        "and",
        "to",
        "of",
        "do",
        "it",
        "im",
        "which",
        "for",
        "you",
    ]
)


def _said(told: Sequence[Life]) -> list[str]:
    turns = [turn for life in told for session in life.sessions for turn in session.turns]
    parts = [
        turn.text[each.start : each.end] for turn in turns for each in turn.stretches if each.id
    ]
    return [turn.text for turn in turns if turn.text.strip()] + parts


def _asked(told: Sequence[Life]) -> list[str]:
    return [each.text for life in told for each in life.questions]


def _map(given: np.ndarray, wanted: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Regression shrinks towards the mean, which would be near everything. That is undone."""
    model = Ridge(0.3).fit(given[_HELD:], wanted[_HELD:])
    mean, found = wanted.mean(axis=0), model.predict(given[:_HELD])
    cosine = np.mean([unit(a - mean) @ unit(b - mean) for a, b in zip(found, wanted, strict=False)])
    print(f"{name}: about the mean, unseen vectors have a cosine of {cosine:.2f} with the English")
    stretch = np.linalg.norm(wanted[:_HELD] - mean) / np.linalg.norm(found - mean)
    return stretch * model.coef_.T, mean + stretch * (model.intercept_ - mean)


def _word_means(tokens: np.ndarray, encoding: Encoding, text: str) -> list[np.ndarray]:
    starts, ends = encoding.offsets.T
    return [tokens[(ends > a) & (starts < b)].mean(axis=0) for a, b in word_spans(text)]


def fit_maps(passages: Sequence[str], queries: Sequence[str]) -> None:
    english, other = models()[0], polyglot.base_encoder(load_settings(threads=1))
    fitted, words = {}, []
    for kind, texts in (("passage", passages), ("query", queries)):
        wholes = []
        for text in texts:
            ours = english.read_query(text) if kind == "query" else english.encode([text])[0]
            (theirs,) = other.encode([text])
            whole, parts = polyglot.whole_and_parts(theirs)
            wholes.append((whole, ours.pool()))
            mean = ours.tokens.mean(axis=0)
            own = (ours.tokens - mean) / np.linalg.norm(mean)
            if kind == "passage" and text.isascii():
                words += zip(
                    _word_means(parts, theirs, text), _word_means(own, ours, text), strict=True
                )
        fitted[kind], fitted[f"{kind}.bias"] = _map(*np.array(wholes).swapaxes(0, 1), kind)
    fitted["words"], _ = _map(*np.array(words).swapaxes(0, 1), "words")
    linear.save("bridge", fitted)


def fit_language(english: Sequence[str]) -> None:
    """Lives in other languages hold some English, which is told by its commonest words."""
    told = [*lives(foreign=True), *(each for each in lives() if each.kind == "language")]
    other = [*_said(told), *_asked(told), *clauses.other_languages(), *clauses.unknown_languages()]
    other = [t for t in other if len(t) > 3 and _ENGLISH_STOP_WORDS.isdisjoint(t.lower().split())]
    rows = np.array([e.trunk.mean(axis=0) for e in models()[0].encode_trunk([*english, *other])])
    labels = {"foreign": [False] * len(english) + [True] * len(other)}
    scales = 1 / rows.std(axis=0) / np.sqrt(rows.shape[1])
    linear.save("language", linear.fit("foreign", rows, labels, 2 * scales, favour=0.5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--language-only", action="store_true")
    given, chance = parser.parse_args(), random.Random(0)
    told = [each for each in lives() if each.kind != "language"]
    histories = read_histories(given.data / "longmemeval-s-dev.jsonl.xz", every=8)
    public = {m["content"][:300] for h in histories for s in h.sessions for m in s.messages}
    public = chance.sample(sorted(t for t in public if t.isascii() and t.strip()), _PUBLIC)
    passages = chance.sample([*chance.sample(_said(told), _SPOKEN), *public], _SPOKEN + _PUBLIC)
    queries = chance.sample(sorted(set(_asked(told))), 4_000) + passages[:1_000]
    if not given.language_only:
        fit_maps(passages, queries)
    work = [
        turn.text[:200] for p in projects() for e in p.exchanges for turn in e.turns if turn.text
    ]
    names = [t.text[m.start : m.end] for life in told for s in life.sessions for t in s.turns
             for each in t.stretches for m in each.marks if m.kind in "PALOT"]  # fmt: skip
    fit_language([*passages, *queries[:2_000], *work, *chance.sample(names, 1_200)])


if __name__ == "__main__":
    main()
