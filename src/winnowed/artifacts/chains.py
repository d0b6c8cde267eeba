"""A chain of versions: its title, its search entry, and how alike two texts are."""

import heapq
import zlib
from collections.abc import Sequence
from itertools import pairwise

from winnowed.domain.artifacts import Version
from winnowed.domain.passages import Passage
from winnowed.text.clipping import clip
from winnowed.text.patterns import LazyPattern
from winnowed.text.terms import terms

Chain = Sequence[Version]
"""Oldest first, and never empty."""
Phrases = frozenset[tuple[str, str]]

OPENING_CHARS = 300
_SKETCH_SIZE = 12
_UNSPACED = r"[\u0e00-\u0eff\u3040-\u9fff]"
_WORDS = LazyPattern(rf"{_UNSPACED}|\w+")
_SYMBOLS = LazyPattern(r"\w+|\S")


def title_of(chain: Chain) -> str:
    heading = next((version.heading for version in reversed(chain) if version.heading), "")
    label = _label_of(chain)
    if heading and label and chain[-1].kind == "code":
        return f"{heading}: {label}"
    return heading or label or clip(chain[-1].text, 60)


def name_terms(chain: Chain) -> set[str]:
    """The terms by which someone might refer to the chain."""
    names = {name for version in chain for name in (version.heading, version.label)}
    return set(terms(" ".join(names)))


def passage_of(chain: Chain) -> Passage:
    """The newest version, as recall finds it."""
    newest, title = chain[-1], title_of(chain)
    label = _label_of(chain)
    name = title if label.casefold() in title.casefold() else f"{title} ({label})"
    return Passage(
        id=newest.id,
        kind="artifact",
        text=newest.text if name in newest.text[:200] else f"{name}\n\n{newest.text}",
        at=newest.at,
        citation=f"{title}, version {len(chain)}",
        session_id=newest.session_id,
        message_ids=(newest.message_id,),
        agent_id=newest.agent_id,
        project=newest.project,
        metadata={"root_id": newest.root_id, "version": len(chain), "kind": newest.kind},
    )


def phrases(text: str, is_code: bool) -> Phrases:
    """Pairs of neighbouring tokens. Layout never counts; in code, case and symbols do."""
    tokens = _SYMBOLS.compiled.findall(text) if is_code else _WORDS.compiled.findall(text.lower())
    return frozenset(pairwise(tokens))


def likeness(one: Phrases, other: Phrases) -> float:
    """The Dice coefficient."""
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def term_keys(words: set[str]) -> set[int]:
    return {_hash(word) for word in words}


def sketch(of: Phrases) -> set[int]:
    """The smallest hashes of a text's phrases. Texts that are alike share some (Broder 1997)."""
    return set(heapq.nsmallest(_SKETCH_SIZE, (_hash(" ".join(pair)) for pair in of)))


def keys_of(chain: Chain) -> set[int]:
    newest = chain[-1]
    return term_keys(name_terms(chain)) | sketch(phrases(newest.text, newest.kind == "code"))


def _label_of(chain: Chain) -> str:
    return next((version.label for version in chain if version.label), "")


def _hash(text: str) -> int:
    return zlib.crc32(text.encode()) >> 1
