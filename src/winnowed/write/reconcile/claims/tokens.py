"""A statement as canonical tokens: "I've got 2 kids" and "I have two children" read the same."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from winnowed.text.roles import role_of
from winnowed.text.terms import fold, stem
from winnowed.write.reconcile.claims import vocabulary
from winnowed.write.reconcile.claims.cues import Cue

_LONGEST_WORD = 96
_SCRIPTS = "\u3005\u3041-\u30ff\u3400-\u9fff"
_BEFORE_A_NOUN = ("my", "the", "his", "her", "their", "your", "a", "on")
_PARTICLES = {
    "gave": ("away", "up"),
    "threw": ("away", "out"),
    "turned": ("off",),
    "switched": ("off",),
    "called": ("off",),
    "brought": ("forward",),
    "shut": ("down",),
    "leave": ("out",),
}
_QUANTITY = re.compile(r"([-+]?\d+(?:[.,]\d+)*(?:e-?\d+)?)-?([^\W\d]*)")
_CLOCK = re.compile(r"(\d{1,2})(?:[:.](\d\d))? ?([ap])\.?m\.?|(\d{1,2}):(\d\d)")


class Kind(IntEnum):
    WORD = 0
    NAME = 1
    NUMBER = 2
    CALENDAR = 3
    FUNCTION = 4
    CUE = 5
    BREAK = 6


_REGNAL = (Kind.NAME, "i")


class Token(NamedTuple):
    key: str
    kind: Kind
    word: str
    """As written, but folded."""


def tokenise(text: str) -> list[Token]:
    tokens: list[Token] = []
    for written in _pattern().findall(text.replace("’", "'").replace("−", "-")):
        if written == "." and tokens and tokens[-1].word in vocabulary.TITLES:
            continue
        if written == "." and len(tokens) > 1 and (tokens[-2].kind, tokens[-1].key) == _REGNAL:
            tokens[-1] = Token("I", Kind.NAME, "i")  # "Elizabeth I." is not the speaker.
        opens = not tokens or tokens[-1].word in ".!?:"
        tokens += _read(written[:_LONGEST_WORD], opens)
    return _rewrite(_with_particles_joined(tokens))


@cache
def class_keys(name: str) -> frozenset[str]:
    """The keys of a class of words in the lexicon."""
    return frozenset(map(key_of, vocabulary.words(name)))


def is_unspaced(word: str) -> bool:
    """Whether it is in a script that puts no spaces between words."""
    return not word.isascii() and re.match(f"[{_SCRIPTS}]", word) is not None


def terms_in(text: str) -> frozenset[str]:
    return frozenset(token.key for token in tokenise(text) if token.kind <= Kind.CALENDAR)


@lru_cache(maxsize=1 << 16)
def key_of(word: str) -> str:
    """The one form that a word, its inflections and its synonyms share."""
    if role := role_of(word):
        return role
    stemmed = stem(word)
    if stemmed in vocabulary.SELF:
        return word  # "iOS" is not the Italian for "I".
    return _synonyms().get(stemmed, stemmed)


@lru_cache(maxsize=1 << 16)
def _read(written: str, opens: bool) -> tuple[Token, ...]:
    word = fold(written)
    if not word:
        return ()
    if expanded := vocabulary.CONTRACTIONS.get(word):
        return tuple(map(_plain, expanded.split()))
    if not word[-1].isalnum() and not word[0].isalnum():
        return (Token(word, Kind.BREAK, word),)
    for ending, meaning in vocabulary.ENDINGS.items():
        if word.endswith(ending):
            return (*_read(written[: -len(ending)], opens), _plain(meaning))
    if word[:2] in ("j'", "n'", "l'", "d'") and written[2:3].islower():
        return (_plain({"j": "je", "n": "ne"}.get(word[0], "le")), *_read(written[2:], False))
    if is_unspaced(word):
        return tuple(_plain(part) for part in _unspaced().split(word) if part)
    if numeric := _numeric(word):
        return numeric
    if word in vocabulary.TITLES and written.istitle():
        return (Token(word, Kind.FUNCTION, word),)
    plain = _plain(word)
    if _is_name(written, opens) and plain.kind is not Kind.CALENDAR and word != "i":
        if word == "may":
            return (Token(word, Kind.CALENDAR, word),)
        # "The US" is not "us", and "node A" has no article.
        return (
            Token(
                word.upper() if plain.kind is Kind.FUNCTION and written.isupper() else plain.key,
                Kind.NAME,
                word,
            ),
        )
    return (plain,)


def _is_name(written: str, opens: bool) -> bool:
    if not written.replace("-", "").isalpha():
        return True
    if written.isupper() and len(written) > 1:
        # Capitals on a common word are emphasis, and "NOT" must stay a negation.
        word = written.lower()
        return word in ("us", "it", "eu", "uk", "la") or not (
            word in _phrases() or word in vocabulary.FUNCTION_WORDS
        )
    return not written[opens:].islower() and written[opens:] != written[opens:].lower()


def _plain(word: str) -> Token:
    if word in Cue.__members__:
        return Token(word, Kind.CUE, word)
    if word in vocabulary.JOINERS:
        return Token(word, Kind.BREAK, word)
    if word in vocabulary.FUNCTION_WORDS:
        return Token(word, Kind.FUNCTION, word)
    if word[0].isdigit():
        return Token(word, Kind.NUMBER, word)
    key = key_of(word)
    return Token(key, Kind.CALENDAR if key in class_keys("calendar") else Kind.WORD, word)


def _numeric(word: str) -> tuple[Token, ...]:
    if clock := _CLOCK.fullmatch(word):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[1] else int(clock[4])
        return (Token(f"{hour}:{clock[2] or clock[5] or '00'}", Kind.NUMBER, word),)
    parts = word.split("-")
    if len(parts) <= 2 and all(part in vocabulary.NUMBER_WORDS for part in parts):
        return (
            Token(str(sum(vocabulary.NUMBER_WORDS[part] for part in parts)), Kind.NUMBER, word),
        )
    quantity = _QUANTITY.fullmatch(word)
    if not quantity:
        return ()
    digits, unit = re.sub(r",(?=\d{3}(?!\d))", "", quantity[1]), quantity[2]
    if unit == "k":
        digits, unit = _times(digits, 1000), ""
    unit = "times" if unit == "x" else unit
    number = Token(digits, Kind.NUMBER, word)
    if unit in ("a", "i"):
        return (number, Token(unit.upper(), Kind.WORD, unit))  # "Room 4A" has no article.
    return (number,) if unit in ("", "st", "nd", "rd", "th") else (number, _plain(unit))


def _times(digits: str, factor: int) -> str:
    is_decimal = re.fullmatch(r"-?\d{1,12}(?:\.\d{1,6})?", digits)
    return str(round(float(digits) * factor)) if is_decimal else f"{digits}*{factor}"


def _with_particles_joined(tokens: list[Token]) -> list[Token]:
    """Turn "gave the kayak away" into "gave away the kayak"."""
    for at, token in enumerate(tokens):
        for place in range(at + 2, min(at + 6, len(tokens))) if token.word in _PARTICLES else ():
            if tokens[place].word in _PARTICLES[token.word]:
                tokens.insert(at + 1, tokens.pop(place))
                break
    return tokens


def _rewrite(tokens: list[Token]) -> list[Token]:
    """Replace the longest phrase at each place, and drop what only dates the statement."""
    table, words = _phrases(), tuple(token.word for token in tokens)
    done: list[Token] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        for phrase, meaning in table.get(token.word, ()):
            if words[at : at + len(phrase)] == phrase and _stands_for(tokens, at, meaning):
                is_name = token.kind is Kind.NAME
                done += [each._replace(kind=Kind.NAME) for each in meaning] if is_name else meaning
                at += len(phrase)
                break
        else:
            if token.word in vocabulary.MULTIPLIERS and done and done[-1].kind is Kind.NUMBER:
                digits = _times(done.pop().key, vocabulary.MULTIPLIERS[token.word])
                token = Token(digits, Kind.NUMBER, digits)
            elif token.word == "left":
                token = token._replace(key="left_side")
            elif token.kind is Kind.WORD and _dates_only(words, at):
                token = Token(token.word, Kind.FUNCTION, token.word)
            done.append(token)
            at += 1
    return done


def _stands_for(tokens: list[Token], at: int, meaning: list[Token]) -> bool:
    """Not inside a name ("New York"), nor where a verb cannot stand ("my left knee")."""
    if tokens[at].kind is Kind.NAME:
        return len(meaning) == 1 and meaning[0].kind is Kind.WORD
    is_verb = bool(meaning) and meaning[-1].key in (Cue.END, Cue.SWAP)
    return not (
        is_verb and at and tokens[at - 1].word in _BEFORE_A_NOUN and tokens[at].word != "ex"
    )


def _dates_only(words: tuple[str, ...], at: int) -> bool:
    if words[at] in vocabulary.TIME_UNITS:
        return words[at - 1] in ("last", "next", "this") or words[at + 1 : at + 2] == ("ago",)
    return words[at] in vocabulary.RELATIVE_TIME


@cache
def _pattern() -> re.Pattern[str]:
    letters = rf"[^\W{_SCRIPTS}]++"
    return re.compile(
        rf"[{_SCRIPTS}]{{1,{_LONGEST_WORD}}}|\b\d{{1,2}}(?:[:.]\d\d)? ?[aApP]\.?[mM]\b"
        rf"|(?:(?<![\w-])[-+](?=\d))?{letters}(?:(?:[-'./:@]{{1,3}}|,(?=\d)){letters})*+(?:\+\+?|#)?"
        r"|[,;:.!?()—–$€£%&，、。]"
    )


def _entries() -> Iterator[tuple[str, tuple[str, ...]]]:
    for meaning, listed in vocabulary.entries("phrases"):
        for phrase in listed.split(","):
            for words in product(*(fold(word).split("/") for word in phrase.split())):
                yield meaning, words


@cache
def _phrases() -> dict[str, list[tuple[tuple[str, ...], list[Token]]]]:
    """By first word, longest first. A cue keeps the words that it stands for."""
    table = defaultdict(list)
    for meaning, words in _entries():
        tokens = [_plain(word) for word in meaning.split()]
        said = [t._replace(word=" ".join(words)) if t.kind is Kind.CUE else t for t in tokens]
        table[words[0]].append((words, said))
    return {first: sorted(found, key=lambda each: -len(each[0])) for first, found in table.items()}


@cache
def _unspaced() -> re.Pattern[str]:
    known = [word for word in _phrases() if is_unspaced(word)]
    return re.compile(f"({'|'.join(sorted(known, key=len, reverse=True))})")


@cache
def _synonyms() -> dict[str, str]:
    lines = vocabulary.entries("synonyms")
    return {stem(word): stem(first) for first, rest in lines for word in fold(rest).split()}
