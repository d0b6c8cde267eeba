"""Tell English from other languages, and know a pleasantry in the widely used ones."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from winnowed.text.patterns import LazyPattern
from winnowed.text.terms import normalized
from winnowed.write.extraction.grammar import FUNCTION_WORDS

_LETTERS = LazyPattern(r"[^\W\d_]+(?:'[a-z]+)?")
_PLAINLY_ENGLISH = LazyPattern(
    r"\b(?:the|and|you|that|with|this|have|I'm|I've|[Ii]t's)\b", re.VERBOSE
)
_OTHER_SCRIPT = LazyPattern(r"[^\W\d_a-z\u00c0-\u024f\u1e00-\u1eff]")
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_RUN = LazyPattern(rf"[{_UNSPACED}]")
_ASKS = LazyPattern(
    r"""[?\uff1f\u061f]\W*$ | ^\W*¿
    | (?:吗|嗎|呢|ですか|ますか|でしょうか|ください|まして|까요|나요|주세요|ไหม)\W*$
    | ^(?:请(?!记住|叫我)|請|帮我|幫我)"""
)
# Short words that English shares with other languages say nothing about which this is.
_SHARED = frozenset(
    [
        "a",
        "i",
        "in",
        "an",
        "am",
        "was",
        "so",
        "no",
        "me",
        "do",
        "to",
        "on",
        "as",
        "he",
        "my",
        "by",
        "die",
        "war",
        "will",
        "also",
        "her",
        "is",
    ]
)
_LONGEST_PLEASANTRY = 80


@cache
def _lines(name: str) -> list[str]:
    text = (files(__package__) / "lexicon" / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@cache
def common_words() -> frozenset[str]:
    """English words that are usually written in lower case."""
    return FUNCTION_WORDS.union(*(line.split() for line in _lines("english.txt")))


@cache
def _foreign_markers() -> frozenset[str]:
    return frozenset(word for line in _lines("function-words.txt") for word in line.split())


def is_english(sentence: str) -> bool:
    """Doubtful cases, such as a bare name or command, count as English."""
    sentence = sentence[:400]
    if sentence.isascii() and _PLAINLY_ENGLISH.compiled.search(sentence):
        return True
    words = _LETTERS.compiled.findall(sentence)
    plain = [word.lower() for at, word in enumerate(words) if at == 0 or word.islower()]
    english = sum(word in common_words() and word not in _SHARED for word in plain)
    if not sentence.isascii() and len(_OTHER_SCRIPT.compiled.findall(sentence)) > 4 * english:
        return False
    if 2 * english > len(plain):
        return True
    marked = sum(word in _foreign_markers() for word in plain)
    marked += sum(not word.isascii() for word in plain[1:])
    if marked:
        return english > marked
    grammatical = any(word in FUNCTION_WORDS and word not in _SHARED for word in plain)
    unknown = sum(word not in common_words() for word in plain)
    return grammatical or "I" in words or english > 0 or unknown < 3


def asks(sentence: str) -> bool:
    """Whether a sentence in any language is marked as a question or a request."""
    return _ASKS.compiled.search(sentence[:20] + " " + sentence[-20:]) is not None


def _fold(text: str) -> str:
    """Lower case, with no Latin accents and no punctuation."""
    letters = normalized("NFKD", text.casefold().replace("'", ""))
    kept = (
        letter if unicodedata.category(letter)[0] in "LMN" else " "
        for letter in letters
        if not "\u0300" <= letter <= "\u036f"
    )
    return " ".join("".join(kept).split())


@cache
def _pleasantries() -> tuple[frozenset[str], "re.Pattern[str]"]:
    phrases = {_fold(phrase) for line in _lines("pleasantries.txt") for phrase in line.split(",")}
    unspaced = sorted(filter(_UNSPACED_RUN.compiled.match, phrases), key=lambda p: (-len(p), p))
    return frozenset(phrases), re.compile("|".join(unspaced))


def is_pleasantry(sentence: str) -> bool:
    """Whether a sentence is made of nothing but greetings, thanks and the like."""
    if len(sentence) > _LONGEST_PLEASANTRY:
        return False
    phrases, unspaced = _pleasantries()
    words = unspaced.sub(" ", _fold(sentence)).split()
    covered = {0}
    for start in range(len(words)):
        if start in covered:
            ends = range(start + 1, min(start + 6, len(words)) + 1)
            covered.update(end for end in ends if " ".join(words[start:end]) in phrases)
    return len(words) in covered
