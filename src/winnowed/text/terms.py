"""The terms that keyword search stores and looks up."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal

import Stemmer

from winnowed.text.patterns import word_set

STOP_WORDS = word_set(
    """a about above after again against all also am an and any are aren as at be because been
    before being below between both but by can could couldn d did didn do does doesn doing don down
    during each few for from further had hadn has hasn have haven having he her here hers herself
    him himself his how i if in into is isn it its itself just ll m me more most my myself no nor
    not of off on once only or other our ours ourselves out over re s same she should shouldn so
    some such t than that the their theirs them themselves then there these they this those through
    to too under until up us ve very was wasn we were weren what when where which while who whom
    whose why will with would wouldn you your yours yourself yourselves"""
)

# Forms that no stemmer joins. Questions say "did you buy", and answers say "I bought".
_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set("""ate:eat became:become began:begin begun:begin bought:buy broke:break
        broken:break brought:bring built:build came:come caught:catch
        children:child chose:choose chosen:choose drank:drink drawn:draw
        drew:draw driven:drive drove:drive eaten:eat fed:feed feet:foot
        fell:fall felt:feel flew:fly flown:fly forgot:forget forgotten:forget
        fought:fight found:find gave:give given:give goes:go gone:go got:get
        gotten:get grew:grow grown:grow heard:hear held:hold kept:keep knew:know
        known:know learnt:learn led:lead left:leave lent:lend lost:lose
        made:make meant:mean men:man met:meet paid:pay ran:run ridden:ride
        rode:ride said:say sang:sing sat:sit saw:see seen:see sent:send
        shot:shoot slept:sleep sold:sell spent:spend spoke:speak spoken:speak
        stole:steal stolen:steal stood:stand sung:sing swam:swim taken:take
        taught:teach teeth:tooth thought:think threw:throw told:tell took:take
        went:go woke:wake women:woman won:win wore:wear worn:wear written:write
        wrote:write""")
)

# Letters whose accent is part of the glyph, so that Unicode does not take it off.
_PLAIN_LETTERS = str.maketrans(
    {"đ": "d", "ð": "d", "ø": "o", "ł": "l", "ı": "i", "æ": "ae", "œ": "oe"}
)
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no spaces, or endings joined to the word.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U0002ffff"
)
_LONGEST_TERM = 96
# No other thread runs during one call into C, so a long text is taken this much at a time.
_WINDOW = 20_000
# Marks are no word characters, but two half-width letters turn into marks.
_MARK = r"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f])"
_LONG_RUN = re.compile(rf"({_MARK}{{30}}){_MARK}++")


def normalized(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """Normalising takes quadratic time in a run of combining marks, so a run is cut at 30."""
    return unicodedata.normalize(form, _LONG_RUN.sub(r"\1", text))


def fold(text: str) -> str:
    """Lower case, without accents or the differences between wide and narrow forms."""
    if text.isascii():
        return text.lower()
    if len(text) > _WINDOW:
        return "".join(map(fold, _windows(text)))
    bare = _accents().sub("", normalized("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def terms(text: str) -> list[str]:
    """Folded stems without stop words, in order.

    An identifier such as `src/net/backoff.py` or `getUserName` gives itself and its parts. Scripts
    that are written without spaces give pairs of characters, and Han gives single ones too.
    """
    if len(text) > _WINDOW:
        return [term for window in _windows(text) for term in terms(window)]
    if not text.isascii():
        text = _accents().sub("", normalized("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    found: list[str] = []
    for unspaced, word in _tokens().findall(text):
        if unspaced:
            found += _grams(unspaced)
        elif len(word) <= _LONGEST_TERM:
            found += _word_terms(word)
        else:
            found += [
                stem(fold(part[:_LONGEST_TERM])) for part in re.split("[-_./:@#+]+", word) if part
            ]
    return found


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where the words that give terms are. Unspaced scripts count two characters as a word."""
    spans: list[tuple[int, int]] = []
    for found in _tokens().finditer(text):
        start, end = found.span()
        if found[1]:
            spans += [(at, min(at + 2, end)) for at in range(start, end, 2)]
        elif end - start > _LONGEST_TERM or _word_terms(found[2]):
            spans.append((start, end))
    return spans


def _windows(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _WINDOW:
        middle, end = start + _WINDOW // 2, start + _WINDOW
        gap = max(text.rfind(char, middle, end) for char in " \n,。")
        end = gap if gap > 0 else end
        yield text[start:end]
        start = end
    yield text[start:]


def _grams(run: str) -> list[str]:
    pairs = [run[start : start + 2] for start in range(len(run) - 1)]
    return pairs + [letter for letter in run if len(run) == 1 or "\u3400" <= letter <= "\u9fff"]


@lru_cache(maxsize=1 << 16)
def _word_terms(word: str) -> tuple[str, ...]:
    parts = re.split(r"[-_./:@#+]+|(?<=[a-z])(?=[A-Z][a-z])|(?<=\d)(?=[a-zA-Z]{2})", word)
    folded = [fold(part) for part in parts if part]
    # Capitals make a name of a stop word: US, IT, WHO.
    named = len(word) in (2, 3) and word.isupper() and word not in ("AND", "OR", "NOT", "THE")
    stems = tuple(stem(part) for part in folded if named or part not in STOP_WORDS)
    return (
        stems if len(parts) == 1 else (stem(fold(word)) if word.isalpha() else fold(word), *stems)
    )


def stem(word: str) -> str:
    if not word.isalpha():
        return word
    # A stemmer must not be shared between threads, and a new one costs a microsecond.
    stemmer = Stemmer.Stemmer("russian" if "\u0400" <= word[0] <= "\u04ff" else "english", 0)
    return str(stemmer.stemWord(_IRREGULAR.get(word, word)))


@cache
def _accents() -> re.Pattern[str]:
    return re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u0652]")


@cache
def _tokens() -> re.Pattern[str]:
    letters = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])++"
    return re.compile(rf"([{_UNSPACED}]+)|({letters}(?:[-_./:@]{{1,3}}{letters})*+(?:\+\+|#)?)")


def is_unspaced(word: str) -> bool:
    """Whether it is in a script where nothing marks the end of a word."""
    return (found := _tokens().match(word)) is not None and found[1] is not None
