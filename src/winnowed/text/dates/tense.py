"""Which way a date points. The reader says so of a statement; auxiliaries must do elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

from winnowed.text.dates.days import Tense
from winnowed.text.dates.grammar import token_at
from winnowed.text.dates.tokens import Token
from winnowed.text.patterns import word_set

_REACH = 24
_SENTENCE_ENDS = word_set(". ! ? ;") | {"\n"}
_AUXILIARIES = {
    **dict.fromkeys(word_set("was were wasnt werent had did didnt been"), Tense.PAST),
    **dict.fromkeys(
        word_set("will wont shall should must need gonna lets is are am im isnt arent its"),
        Tense.FUTURE,
    ),
}


@dataclass(frozen=True, slots=True)
class Marked:
    """Words that the reader took for a time."""

    start: int
    end: int
    tense: Tense
    is_foreign: bool = False


@dataclass(frozen=True, slots=True)
class Tenses:
    """What the reader made of a statement's time."""

    marked: Sequence[Marked] = ()
    overall: Tense = Tense.UNKNOWN
    """Unknown for what simply holds."""

    def at(self, offset: int) -> Tense:
        nearest = min(
            self.marked, key=lambda each: max(each.start - offset, offset - each.end), default=None
        )
        return nearest.tense if nearest else self.overall

    def marks(self, start: int, end: int) -> bool:
        return any(each.start < end and start < each.end for each in self.marked)


def tense_at(tokens: Sequence[Token], position: int, tenses: Tenses | Tense) -> Tense:
    """Given only a tense to fall back on, the nearest auxiliary or "-ed" word decides."""
    if token_at(tokens, position - 1).word == "since":
        return Tense.PAST
    if isinstance(tenses, Tenses):
        return tenses.at(tokens[position].start)
    before = _clause(tokens, range(position - 1, position - _REACH, -1))
    after = _clause(tokens, range(position + 1, position + _REACH))
    return next(filter(None, (_tense_of(tokens, index) for index in before + after)), tenses)


def words_before(tokens: Sequence[Token], position: int) -> list[str]:
    """The words of the sentence that lead up to a position, nearest first."""
    indexes = _clause(tokens, range(position - 1, position - _REACH, -1))
    return [tokens[index].word for index in indexes]


def _clause(tokens: Sequence[Token], indexes: range) -> list[int]:
    inside = []
    for index in indexes:
        if token_at(tokens, index).word in _SENTENCE_ENDS:
            break
        inside.append(index)
    return inside


def _tense_of(tokens: Sequence[Token], index: int) -> Tense | None:
    if (tense := _as_auxiliary(tokens[index])) or not tokens[index].word.endswith("ed"):
        return tense
    # In "is booked" the participle tells no time.
    helpers = (_as_auxiliary(token_at(tokens, index - back)) for back in (1, 2))
    return None if Tense.FUTURE in helpers else Tense.PAST


def _as_auxiliary(token: Token) -> Tense | None:
    is_contracted = token.written.lower().endswith(("'ll", "’ll", "'re", "’re"))
    return Tense.FUTURE if is_contracted else _AUXILIARIES.get(token.word)
