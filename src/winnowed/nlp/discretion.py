"""A glance at a turn's words for a request not to remember it, before anything is stored.

The reader decides, but is too slow to run twice on every turn. This lets few through to it.
"""

import re
from functools import cache
from itertools import pairwise
from zlib import crc32

from winnowed.nlp.runtime.matrices import Matrix
from winnowed.nlp.weights import FOLDER, load_weights

BUCKETS = 1 << 15
_WORD = re.compile(r"[a-z]+|[^\W\d_]")
_STEM, _PHRASE = 7, 16
"""Letters that are kept of a word, and words that are weighed together."""


def phrases(text: str) -> list[list[int]]:
    """The hashed words and pairs of words of each stretch of a text. Stretches overlap by half."""
    words = [word[:_STEM] for word in _WORD.findall(text.lower().replace("'", "").replace("’", ""))]
    single = [crc32(word.encode()) % BUCKETS for word in words]
    paired = [(first * 31 + second + 1) % BUCKETS for first, second in pairwise(single)]
    starts = range(0, max(len(words) - _PHRASE // 2, 1), _PHRASE // 2)
    return [list({*single[at : at + _PHRASE], *paired[at : at + _PHRASE - 1]}) for at in starts]


def may_ask_for_privacy(text: str) -> bool:
    weights = _weights()
    return any(weights["words"][each].sum() > weights["least"][0] for each in phrases(text))


@cache
def _weights() -> dict[str, Matrix]:
    return load_weights(FOLDER / "discretion.safetensors", layers=False)
