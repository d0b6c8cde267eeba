"""What a sentence in an agent's work is: two linear heads on the encoder's trunk."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, zip_longest
from typing import Literal, get_args
from zlib import crc32

import numpy as np

from winnowed.models.encoder import Encoder, unit
from winnowed.models.matrices import Matrix
from winnowed.nlp.weights import FOLDER, load_weights

Telling = Literal[
    "fault", "dead-end", "build", "decision", "convention", "quirk", "remedy", "open", "none"
]
"""What an agent's sentence tells. See training/data/work."""
Asking = Literal["routine", "task", "lasting"]
TELLINGS: tuple[Telling, ...] = get_args(Telling)
ASKINGS: tuple[Asking, ...] = get_args(Asking)

BUCKETS = 1 << 12
_READ_CHARS = 400
_CODE = re.compile(r"`[^`]*`|\S*(?:\w[/_]\w|\w\.[a-z]{1,4}\b|\(\))[^\s,;:]*")
_WORD = re.compile(r"[a-z']+|[?:;•]")
_STEM, _SETTING_WEIGHT = 6, 0.4


def features(encoder: Encoder, texts: Sequence[str], settings: Sequence[str] = ()) -> Matrix:
    """Pooled token vectors and hashed words. Which file or function is named does not matter.

    A text's setting is the heading and list marker that it stands under.
    """
    plain = [
        _CODE.sub("`code`", text[:_READ_CHARS].replace("**", "").replace("’", "'")).strip() or "."
        for text in texts
    ]
    rows = []
    for text, encoding, setting in zip_longest(plain, encoder.encode_trunk(plain), settings):
        tokens = encoding.tokens if len(encoding.tokens) else encoding.frame[None]
        words = ["^", *(word[:_STEM] for word in _WORD.findall(text.lower()))]
        hashed = np.zeros(BUCKETS, np.float32)
        for phrase in (*words, *map(" ".join, pairwise(words))):
            hashed[crc32(phrase.encode()) % BUCKETS] = 1
        hashed = unit(hashed)
        for word in _WORD.findall((setting or "").lower()):
            hashed[crc32(f"#{word[:_STEM]}".encode()) % BUCKETS] += _SETTING_WEIGHT
        pooled = (tokens.mean(axis=0), tokens.max(axis=0), tokens[:3].mean(axis=0))
        rows.append(np.concatenate([*pooled, hashed]))
    return np.array(rows, np.float32)


def read_tellings(
    encoder: Encoder, texts: Sequence[str], settings: Sequence[str] = ()
) -> list[tuple[dict[Telling, float], float]]:
    """For each: the chance of each kind, and the chance that it leans on the sentence before."""
    if not texts:
        return []
    found = features(encoder, texts, settings)
    kinds, leans = chances_by("telling", found), chances_by("leaning", found)
    return [
        (dict(zip(TELLINGS, own, strict=True)), lean[1])
        for own, lean in zip(kinds, leans, strict=True)
    ]


def read_askings(encoder: Encoder, texts: Sequence[str]) -> list[dict[Asking, float]]:
    """For each thing that a user said to an agent, the chance of each kind."""
    chances = chances_by("asking", features(encoder, texts)) if texts else []
    return [dict(zip(ASKINGS, own, strict=True)) for own in chances]


def chances_by(head: str, found: Matrix) -> list[list[float]]:
    weights = head_weights()
    logits = (found - weights["centre"]) @ weights[head].T + weights[f"{head}.bias"]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: list[list[float]] = (odds / odds.sum(axis=1, keepdims=True)).tolist()
    return chances


@cache
def head_weights() -> dict[str, Matrix]:
    return load_weights(FOLDER / "work.safetensors", layers=False)
