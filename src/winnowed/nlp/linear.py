"""What linear heads see of a short text: its pooled token vectors, and its hashed words."""

import re
from functools import cache
from itertools import pairwise
from zlib import crc32

import numpy as np

from winnowed.nlp.runtime.encoder import Encoding, unit
from winnowed.nlp.runtime.matrices import Matrix, sigmoid
from winnowed.nlp.weights import FOLDER, load_weights

BUCKETS = 1 << 12
_WORD = re.compile(r"[a-z']+|\d|\?")
_STEM = 6


def features(text: str, encoding: Encoding) -> Matrix:
    """Words say nothing across languages, where the multilingual model's last layer says most."""
    is_english = encoding.language == "english" and encoding.trunk is not None
    tokens = encoding.trunk if is_english and encoding.trunk is not None else encoding.tokens
    tokens = tokens if len(tokens) else encoding.frame[None]
    words = ["^", *(word[:_STEM] for word in _WORD.findall(text.lower().replace("’", "'")))]
    hashed = np.zeros(BUCKETS, np.float32)
    phrases = (*words, *map(" ".join, pairwise(words)))
    hashed[[crc32(phrase.encode()) % BUCKETS for phrase in phrases]] = is_english
    pooled = (tokens.mean(axis=0), tokens.max(axis=0), tokens[:3].mean(axis=0))
    return np.concatenate([*pooled, unit(hashed)])


def chances(file: str, head: str, given: Matrix) -> Matrix:
    weights = heads(file)
    return sigmoid(given @ weights[head].T + weights[f"{head}.bias"])


@cache
def heads(file: str) -> dict[str, Matrix]:
    return load_weights(FOLDER / f"{file}.safetensors", layers=False)
