"""Text as the guard compares it: parts of sentences, each a list of normalised words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from winnowed.text.terms import fold, terms

SELF = "<self>"
_SELVES = frozenset({"i", "im", "ive", "me", "we", "us", "you", "user"})
_PRONOUNS = re.compile(r"\b(?:he|she|it|they|him|her|them|his|their|its|who|which|there|one)\b")
# Words that a faithful rewording adds or drops, and that assert nothing by themselves.
_FRAMING = """speaker said says told mentioned according currently now still yes named name years
    old really instead rather recently actually finally honestly btw tbh anyway oh well lately yeah
    ok okay longer definitely please remember"""
# Other synonyms are the model's to know. These show when a feeling is turned round.
_SAME = ("like love enjoy prefer adore fond fan favourite favorite", "dislike hate loathe detest")
_SPELLED = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(value) for value, word in enumerate(_SPELLED.split()) if word != "one"}
_NUMBERS |= {"twice": "2", "half": "0.5"}
_NEGATION = re.compile(
    r"\b(?:not|no|never|none|neither|nor|cannot|without|dont|cant|doesnt|isnt|quit|stopped)\b"
    r"|\b(?:ca|wo)n't\b|n't\b"
)
_WORD = re.compile(r"(?<![\w.])-?\d+(?:[.:]\d+)*|\w+(?:[-./:@+#]+\w+)*[+#]*|'s")
_BREAK = re.compile(r"([;!?\n]|\.(?:\s|$)|,\s|\b(?:and|but|although|though|whereas|because|so)\b)")
_SHARED_PREFIX = 5


@dataclass(frozen=True, slots=True)
class SentencePart:
    text: str
    words: tuple[str, ...]
    """All of them, in order."""
    keys: tuple[str, ...]
    """Those that carry meaning, and SELF."""
    opens: bool
    """Whether it starts a sentence, and so cannot lean on the part before for its subject."""

    @property
    def negated(self) -> bool:
        return _NEGATION.search(self.text) is not None

    @property
    def has_pronoun(self) -> bool:
        return _PRONOUNS.search(self.text) is not None


def parts_of(text: str) -> list[SentencePart]:
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", fold(text).replace("’", "'"))
    pieces = _BREAK.split(plain.replace("user's", "my").replace(" called ", " named "))
    parts, opens = [], True
    for piece, after in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        words, keys = [], []
        for word in _WORD.findall(_NEGATION.sub(" ", piece)):
            meant = _keys_of(word)
            words += meant or [word]
            keys += meant
        if keys:
            parts.append(SentencePart(piece, tuple(words), tuple(keys), opens))
        opens = after[:1] in ".;!?\n" or (opens and not keys)
    return parts


def keys_of(text: str) -> set[str]:
    return {key for part in parts_of(text) for key in part.keys} - {SELF}


def is_number(key: str) -> bool:
    return key.lstrip("-")[:1].isdigit()


def match(key: str, among: Iterable[str]) -> str | None:
    """The stems of "allergy" and "allergic" differ, so a long shared prefix counts too."""
    others = list(among)
    if key in others:
        return key
    alike = (
        other
        for other in others
        if key.isalpha()
        and min(len(key), len(other)) >= _SHARED_PREFIX
        and abs(len(key) - len(other)) <= 2
        and (key.startswith(other) or other.startswith(key))
    )
    return next(alike, None)


def _keys_of(word: str) -> list[str]:
    if word in _SELVES:
        return [SELF]
    if word in _NUMBERS or is_number(word):
        return [_NUMBERS.get(word, word)]
    framing, same = _lexicon()
    return [same.get(term, term) for term in terms(word) if term not in framing]


@cache
def _lexicon() -> tuple[frozenset[str], dict[str, str]]:
    same = {term: terms(group)[0] for group in _SAME for term in terms(group)}
    return frozenset(terms(_FRAMING)), same
