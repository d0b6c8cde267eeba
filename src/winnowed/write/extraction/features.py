"""What the gate sees of a clause: hashed words and word shapes, and vectors from the encoder."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np

from winnowed.models.encoder import Encoding
from winnowed.write.extraction.clauses import Clause
from winnowed.write.extraction.grammar import FUNCTION_WORDS
from winnowed.write.extraction.heads import Dense
from winnowed.write.extraction.reading import Reading
from winnowed.write.extraction.screening import Foreign

_TOKEN = re.compile(r'"[^"]{1,600}"|[\u0e00-\u0e7f\u3040-\u9fff]|\w+(?:\'\w+)?|[^\w\s]')
_LONGEST_CLAUSE = 600
_FIRST_PERSON = frozenset(
    [
        "i",
        "i'm",
        "i've",
        "i'll",
        "i'd",
        "im",
        "ive",
        "my",
        "me",
        "we",
        "we're",
        "we've",
        "our",
        "us",
    ]
)
# A harness wraps every kind of message, but a paste or a log says something about the rest.
_TELLING = (Foreign.PASTED, Foreign.CODE)
_OPENING_TOKENS = 3
_MOST_TOKENS = 96
_VIEWS = 3
# In a very long message, the tokens within about this reach stand for the whole.
_REACH = 1000

Word = tuple[str, str]
"""A token, folded, and its shape: itself if it is a function word, else its kind."""


@lru_cache(maxsize=1 << 14)
def _word(token: str) -> Word:
    folded = token.lower()
    if token[0] == '"' and len(token) > 1:
        kind = "<speech>" if token.count(" ") > 4 or " i " in f" {folded[1:]}" else "<title>"
        return kind, kind
    if folded in FUNCTION_WORDS or not token[0].isalnum():
        return folded, folded
    if token[0].isdigit():
        kind = "<year>" if len(token) == 4 and token[:2] in ("19", "20") else "<number>"
        return kind, kind
    if token[0].isupper():
        return folded, "<caps>" if token.isupper() else "<name>"
    ending = next((end for end in ("ing", "ed", "ly", "s") if folded.endswith(end)), "")
    return folded, f"<word{ending}>"


def lexical_features(reading: Reading) -> list[list[int]]:
    """For each clause, the hashes of its words, its grammar and its surroundings."""
    clauses = reading.clauses
    words = [list(map(_word, _TOKEN.findall(c.text[:_LONGEST_CLAUSE]))) for c in clauses]
    count = sum(clause.host is None for clause in clauses)
    shared = _of_message(reading, words[:count]) if clauses else []
    features = []
    for index, clause in enumerate(clauses):
        if clause.host is None:
            names = _of_words(words[index]) + _of_place(clauses, words, index, count) + shared
        else:
            names = _of_lifted(reading, clause, words[index], words[clause.host]) + shared
        joined = "\n".join(dict.fromkeys(names)).encode(errors="replace")
        features.append(list(map(crc32, joined.split(b"\n"))))
    return features


def _of_words(words: Sequence[Word]) -> list[str]:
    folded, shapes = map(list, zip(("^", "^"), *words, ("$", "$"), strict=True))
    names = folded[1:-1]
    names += map(" ".join, pairwise(folded))
    names += map("|".join, zip(shapes, shapes[1:], shapes[2:], strict=False))
    names += [f"shape {shape}" for shape in dict.fromkeys(shapes) if shape[0] == "<"]
    names += [f"stem {word[:5]}" for word in folded if len(word) > 5]
    for at, word in enumerate(folded):
        if word in _FIRST_PERSON:
            names += ["first person", " ".join(folded[at : at + 3]), " ".join(folded[at : at + 4])]
    names += [" ".join(folded[:4]), "|".join(shapes[:5]), f"length {len(words).bit_length()}"]
    return names


def _opening(words: Sequence[Word], length: int = 2) -> str:
    return " ".join([word for word, _ in words[:length]])


def _of_place(
    clauses: Sequence[Clause], words: Sequence[Sequence[Word]], index: int, count: int
) -> list[str]:
    names = [f"place {min(index, 6)}", f"english {clauses[index].english}"]
    if index and words[index - 1]:
        before = words[index - 1]
        joined = clauses[index - 1].sentence == clauses[index].sentence
        names += [f"after {_opening(before)}", f"after end {before[-1][1]} {joined}"]
    if index + 1 < count:
        names.append(f"before {_opening(words[index + 1])}")
    return names


def _of_message(reading: Reading, words: Sequence[Sequence[Word]]) -> list[str]:
    own = reading.text.strip()
    lines = own.count("\n")
    names = [
        f"opens {_opening(words[0], 1)}",
        f"opens {_opening(words[0], 3)}",
        f"clauses {len(words).bit_length()}",
        f"characters {((len(own) - own.count(' ')) // 80).bit_length()}",
        f"lines {lines.bit_length()}",
    ]
    return names + [f"beside {r.foreign}" for r in reading.screened[:3] if r.foreign in _TELLING]


def _of_lifted(
    reading: Reading, clause: Clause, words: Sequence[Word], host: Sequence[Word]
) -> list[str]:
    """The verb of a lifted "I have ..." is ours, so it must not count as the speaker's."""
    said = [_word(token) for token in _TOKEN.findall(reading.text[clause.start : clause.end])]
    before = reading.text[max(0, clause.start - 20) : clause.start].lower().split()[-1:]
    names = [f"lifted {name}" for name in _of_words(said)]
    names += [word for word, shape in said if shape[0] == "<"]
    return [*names, "lifted", f"as {_opening(words)}", f"in {_opening(host)}", f"at {before}"]


def dense_features(clauses: Sequence[Clause], encoding: Encoding) -> list[Dense]:
    """What the encoder made of each clause. The text must have a token."""
    tokens = encoding.tokens
    firsts = encoding.offsets[:, 1].searchsorted([c.start for c in clauses], "right")
    firsts = np.minimum(firsts, len(tokens) - 1)
    lasts = np.maximum(encoding.offsets[:, 0].searchsorted([c.end for c in clauses]), firsts + 1)
    spans = [tokens[first:last] for first, last in zip(firsts, lasts, strict=True)]
    rows = np.empty((len(clauses), _VIEWS, tokens.shape[1]), np.float32)
    for row, span in zip(rows, spans, strict=True):
        np.add.reduce(span, out=row[0])
        np.add.reduce(span[:_OPENING_TOKENS], out=row[1])
    rows[:, 2] = np.add.reduce(tokens[max(0, firsts[0] - _REACH) : firsts[0] + 2 * _REACH])
    rows /= np.maximum(np.sqrt(np.einsum("ijk,ijk->ij", rows, rows)), 1e-9)[:, :, None]
    return [Dense(row.ravel(), span[:_MOST_TOKENS]) for row, span in zip(rows, spans, strict=True)]
