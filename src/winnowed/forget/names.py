"""Which names a sentence mentions. All that erasure knows about reading names is here."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from winnowed.domain.time import utc_now
from winnowed.text.aliases import is_title
from winnowed.text.cues import has_cue, is_calendar_word
from winnowed.text.dates import find_dates
from winnowed.text.roles import ROLES, role_of
from winnowed.text.terms import STOP_WORDS, fold, stem
from winnowed.workspace import Workspace
from winnowed.write.entities.spotting import spot

IsRare = Callable[[str], bool]
_LETTERS = r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u0652\u0900-\u0963])+"
_PARTICLE = re.compile(r"(?<!\w)([A-Z])['’](?=[A-Z][a-z])")
_WORD = re.compile(rf"(?:{_PARTICLE.pattern})?{_LETTERS}(?:\+\+|#)?")
_OPENING = re.compile(r"[.!?:\"“(\[*>–—|]|\s-\s")
_LONGEST_WORD = 40


@dataclass(frozen=True, slots=True)
class Word:
    start: int
    end: int
    key: str
    """Folded."""


@dataclass(frozen=True, slots=True)
class Name:
    start: int
    end: int
    certain: bool
    """False where it may owe its capital only to opening the sentence."""
    title: str | None = None
    role: str | None = None
    """What the sentence says its bearer is to someone: a son, a dentist."""


def words_of(text: str) -> list[Word]:
    return [Word(*found.span(), fold(closed_up(found[0]))) for found in _WORD.finditer(text)]


def closed_up(name: str) -> str:
    """O'Brien is one word, and is also written without its apostrophe."""
    return _PARTICLE.sub(r"\1", name)


def is_everyday(key: str) -> bool:
    """Whether the word is far more often not a name: "will", "us", "may"."""
    return key in STOP_WORDS or is_calendar_word(key)


def rarity(workspace: Workspace) -> IsRare:
    """A word that the encoder has to spell out is too rare to be taken for a common noun."""

    @cache
    def is_rare(key: str) -> bool:
        if is_everyday(key):
            return False
        return len(workspace.encoder.encode([key[:_LONGEST_WORD]])[0].offsets) != 1

    return is_rare


def find_names(sentence: str) -> list[Name]:
    """The names in a sentence, each without its title."""
    words, spotted = words_of(sentence), spot(sentence)
    roles = {fold(name): role for _, role, name in spotted.relations if role in ROLES}
    known = {word.key for name in spotted.names for word in words_of(name)}
    dates = find_dates(sentence, utc_now()) if any(is_calendar_word(w.key) for w in words) else []
    names = []
    for first, stop in _runs(sentence, words):
        opens = first == 0 or bool(_OPENING.search(_gap(sentence, words, first)))
        # "Dear Victor" and "Aunt May" each hold one name, and "Will Smith" does too.
        while stop - first > 1 and (
            is_title(key := words[first].key)
            or role_of(key)
            or (opens and key not in known and not is_calendar_word(key))
        ):
            first, opens = first + 1, False
        start, end = words[first].start, words[stop - 1].end
        before = words[first - 1].key if first else ""
        title = before if is_title(before) else None
        role = _role_before(sentence, words, first - bool(title)) or _role_after(words, stop)
        whole = fold(sentence[words[first - bool(title)].start : end])
        role = roles.get(whole) or role
        if stop - first == 1 and not role and any(d.start <= start < d.end for d in dates):
            continue
        acts = words[first].key in known or _acts(sentence, words, stop)
        certain = not opens or bool(role or title) or (stop - first == 1 and acts)
        names.append(Name(start, end, certain, title, role))
    return names


def _runs(sentence: str, words: Sequence[Word]) -> list[tuple[int, int]]:
    """The stretches of capitalised words, as positions in `words`."""
    marks, run = [], 0
    for at, word in enumerate(words):
        gap, before = _gap(sentence, words, at), words[at - 1].key if at else ""
        joins = gap in (" ", "-") or (gap in (".", ". ") and (is_title(before) or len(before) == 1))
        is_day = is_calendar_word(word.key) and word.key.endswith("day")
        run += not joins or is_day
        marks.append(run if sentence[word.start].isupper() and word.key != "i" else None)
    grouped = groupby(range(len(words)), marks.__getitem__)
    runs = [list(places) for mark, places in grouped if mark is not None]
    return [(places[0], places[-1] + 1) for places in runs]


def _gap(sentence: str, words: Sequence[Word], at: int) -> str:
    return sentence[words[at - 1].end if at else 0 : words[at].start]


def _role_before(sentence: str, words: Sequence[Word], at: int) -> str | None:
    """ "Aunt May", "my tutor Felix"."""
    if at < 1 or _gap(sentence, words, at) not in (" ", ", "):
        return None
    word = words[at - 1].key
    is_owned = at > 1 and has_cue("possession", words[at - 2].key)
    is_next = _gap(sentence, words, at) == " "
    return role_of(word) or (word if is_owned and is_next else None)


def _role_after(words: Sequence[Word], stop: int) -> str | None:
    """ "May is my aunt", "Felix, our son"."""
    following = [word.key for word in words[stop : stop + 3]]
    following = following[1:] if following[:1] == ["is"] else following[:2]
    is_owned = len(following) == 2 and has_cue("possession", following[0])
    return role_of(following[1]) if is_owned else None


def _acts(sentence: str, words: Sequence[Word], stop: int) -> bool:
    """Whether a verb in the past follows, as one follows a subject."""
    if stop == len(words) or _gap(sentence, words, stop) != " ":
        return False
    key = words[stop].key
    return has_cue("past", f"i {key}") or not key.startswith(stem(key).rstrip("ie"))
