"""Find noun phrases without a parser: they lie between the words of the closed classes."""

from dataclasses import dataclass

from winnowed.text.patterns import LazyPattern, word_set
from winnowed.write.extraction.grammar import (
    FUNCTION_WORDS,
    IRREGULAR_PAST,
    NOUNISH,
    PAST,
    PERSON,
    PRESENT,
)

#: A word in -s that is a verb, going by its stem or by the object after it.
VERB = rf"(?:{PRESENT}s(?=\ \w)|[a-z]+s(?=\ (?:its|their|the|my|our|an?)\ ))"
_NOUN = rf"""(?:{NOUNISH}|"Q+"|'Q+')"""
#: A run of nouns, adjectives and masked titles. It ends before what is likely a verb or an adverb.
NOUNS = rf"""(?:(?<=\ a\ )[a-z]+,\ (?=\w+\ \w))?{_NOUN}
    (?:\ (?!(?-i:{PAST}|last|next|yesterday|today|tonight|tomorrow|ago|lately|soon
    |again|back|online|using|including|looking|{VERB})\b){_NOUN}){{0,5}}"""

_DETERMINERS = word_set("a an the my our his her their this that these those some")
_NOT_NOUNS = (FUNCTION_WORDS - {"first", "one"}) | (
    word_set(IRREGULAR_PAST) - word_set("set cut hit shot lit split saw rose thought read")
)
_NAMES_TOO = ("May", "Will", "US", "IT")
_REACH = 120
_MOST_WORDS = 9
_TIME = LazyPattern(
    r"""\b(?:(?!birthday|holiday)\w*day|week|weekend|month|year|morning|afternoon|evening|night|time
      |hour|minute|moment|past|ago|tomorrow|tonight|summer|winter|\d+(?:st|nd|rd|th)
      |(?-i:(?:January|February|March|April|May|June|July|August|September|October|November
      |December)(?:\ \d\w*)?))s?$"""
)
# What a request asks for, or a word that stands for anything.
_EMPTY_NOUN = LazyPattern(
    r"""\b(?:one|thing|way|reason|amount|fact|idea|tip|advice|help|suggestion|recommendation|option
      |info|information|question|lot|bit|few|couple|kind|sort|type|part|rest|same|best|most|while
      |issue|problem|trouble|experience|inspiration|guidance|chance|look|sound|other|list|sense|number)s?$"""
)
_KIN = LazyPattern(rf"(?:\S+\ )*?{PERSON}(?:s|ren)?(?![\w'-])")
_PREPOSITION = LazyPattern(r"\ (of|from|with|for|in|at|on|to|by)\ $")


@dataclass(frozen=True, slots=True)
class Phrase:
    start: int
    end: int
    text: str
    sure: int | None
    """Where its determiner, number or name is. Bare words before that may be a verb."""

    @property
    def determiner(self) -> str:
        first = self.text.partition(" ")[0].lower()
        return first if first in _DETERMINERS else ""


def is_time(phrase: str) -> bool:
    return _TIME.compiled.search(phrase, max(0, len(phrase) - 16)) is not None


def is_empty(phrase: str) -> bool:
    """Whether a phrase names nothing in particular: "some tips", "the way"."""
    return _EMPTY_NOUN.compiled.search(phrase, max(0, len(phrase) - 16)) is not None


def kin_in(phrase: str) -> str:
    """A phrase as far as its word for a person or pet, or nothing if it has none."""
    found = _KIN.compiled.match(phrase)
    return found[0] if found else ""


def phrase_before(masked: str, end: int) -> Phrase | None:
    """The noun phrase that ends at `end`."""
    start, sure, named = end + 1, None, True
    for word in reversed(masked[max(0, end - _REACH) : end].split(" ")[-_MOST_WORDS:]):
        folded, position = word.lower(), start - len(word) - 1
        if folded in _DETERMINERS and start < end:
            start = sure = position
            break
        if not word or word[-1] in ",.;:!?-" or (folded in _NOT_NOUNS and word not in _NAMES_TOO):
            break
        start = position
        named = named and (not word[0].isalpha() or (word != folded and position > 0))
        sure = position if named or word[0].isdigit() else sure
    return Phrase(start, end, masked[start:end], sure) if start < end else None


def hangs_from(masked: str, phrase: Phrase) -> tuple[Phrase, str] | None:
    """The phrase before this one and the preposition that links them: "a lamp", "from"."""
    link = _PREPOSITION.compiled.search(masked, max(0, phrase.start - 6), phrase.start)
    head = phrase_before(masked, link.start()) if link else None
    return (head, link[1]) if link and head else None
