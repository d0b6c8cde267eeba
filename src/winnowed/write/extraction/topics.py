"""Find what a statement is about, in the talk around it, when it does not say so itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from winnowed.text.patterns import LazyPattern, word_set
from winnowed.write.extraction.clauses import mask_quotes
from winnowed.write.extraction.grammar import ADVERB, AUXILIARY, FUNCTION_WORDS, PAST, PRESENT
from winnowed.write.extraction.phrases import NOUNS, VERB, is_empty, is_time, kin_in
from winnowed.write.extraction.turns import Said

# With no determiner, only the word before shows that a phrase starts.
_PHRASE = LazyPattern(
    rf"""(?:\b(?P<determiner>my|our|an?|the|some|any|this|that|these|those|your|his|her|their)[ ]
      | (?<=[a-z,]\ )(?=(?-i:[A-Z"']))
      | (?:^|\b(?:of|for|in|into|with|on|about|\w+ing|{PAST}|{PRESENT})\ )
        (?!\w+ing\ (?!in\ |at\ )))
    (?P<nouns>{NOUNS})"""
)
_ANOTHER_CLAUSE = rf"i|we|it|they|my|the|an?|\w+ing|{PAST}|{PRESENT}|{AUXILIARY}|{ADVERB}"
# A topic takes in what hangs from its phrase, up to the next clause or the mention of a time.
_ENDS = LazyPattern(
    rf"""[,;:?!(\u2014]|\.(?!\w)|$|\ -|\ (?:
      i|we|you|it|they|he|she|that|which|who|when|where|while|because|since|so|but|if|as|or|how|what
    | and(?=\ (?:{_ANOTHER_CLAUSE})\b)|to(?=\ (?-i:[a-z]))(?!\ my|\ the)|a\ try
    | {AUXILIARY}|(?-i:{ADVERB}|{PAST}|{VERB})(?!\ by)
    | last|next|this|every|today|yesterday|tomorrow|tonight|soon|again|(?:[\w-]+\ ){{2,3}}ago
    | (?:on|in|for|from)\ (?:\d\w*|\w+day|the\ (?:\d\w*|past|last)))\b"""
)
_OPENER = LazyPattern(
    r"""\W*(?:[\w ]{1,12},\ |and\ |but\ ){0,2}
    (?:(?P<needed>as\ for|as\ to|regarding|when\ it\ comes\ to|in\ terms\ of)
      |(?:speaking|talking)\ (?:of|about)|back\ to)\ (?P<topic>[^,]{1,60}),\ """
)
_TITLE = LazyPattern(r"""(?:"Q+"|'Q+')(?!\ by\ )""")
_KNOWN = LazyPattern(rf"\b(?:the|this|that|these|those|my|our)\ (?P<nouns>{NOUNS})")
_WORD = LazyPattern(r"[\w'-]+")
_BLAND = word_set(
    """good great best better helpful useful specific new different particular similar general
    really little interesting nice next first last few additional detailed popular right sure back
    whole thanks try details track touch pros cons mind sense use look own favorite favourite
    forward roll well together area input addition earlier"""
)
_POINTING = word_set("this that these those your his her their")
_SINGULAR, _PLURAL = ("it", "its", "one"), ("they", "them", "their", "ones")
_LONGEST = 80
_LONGEST_READ = 400


@dataclass(frozen=True, slots=True)
class Opener:
    """Words such as "As for the rent," or "Speaking of the rent,"."""

    topic: str
    end: int
    needed: bool
    """Whether it gives the rest of the clause a subject matter that the rest lacks."""


@dataclass(frozen=True, slots=True)
class _Mention:
    determiner: str
    nouns: str
    whole: str
    place: int
    """How many came before it in its clause, where the first is usually the chief one."""


def opener_of(clause: str) -> Opener | None:
    match = _OPENER.compiled.match(clause)
    if not match:
        return None
    topic, rest = _content(match["topic"]), _content(clause[match.end() :])
    needed = bool(match["needed"] and topic and not topic & rest and len(rest) < 5)
    return Opener(match["topic"] if topic - rest else "", match.end(), needed)


def topic_for(
    statement: str, pronoun: str, sources: Iterable[Said], least_salience: float
) -> tuple[str, Said] | None:
    """The phrase that a statement is most likely about. `pronoun` is its loose one, if any."""
    said = _content(statement)
    known = {
        match["nouns"].rpartition(" ")[2].lower() for match in _KNOWN.compiled.finditer(statement)
    }
    scored = [
        (_salience(mention, said, known, pronoun) - source.distance, mention.whole, source)
        for source in sources
        for mention in _mentions(source.words)
        if _content(mention.whole) - said
    ]
    best = max(scored, key=lambda each: each[0], default=None)
    return best[1:] if best and best[0] >= least_salience else None


def _salience(mention: _Mention, said: set[str], known: set[str], pronoun: str) -> float:
    """Talk is mostly about the speaker's own things and about names. Shared words tie it closer."""
    nouns, whole = _content(mention.nouns), _content(mention.whole)
    score = 1.0 + 0.3 * min(len(whole), 4)
    score -= 0.5 * mention.place
    score += 0.8 if mention.determiner in ("my", "our") or mention.nouns[0] in "\"'" else 0
    score += 0.7 * (mention.whole[1:] != mention.whole[1:].lower() or mention.nouns[0].isupper())
    score -= is_empty(mention.nouns)
    if pronoun not in _SINGULAR + _PLURAL:
        # With no pronoun to stand for it, one bare word is seldom the topic.
        score -= 1.5 * (" " not in mention.whole and mention.whole.islower())
        return score + (4 if nouns & known else 1 if whole & said else 0)
    plural = pronoun in _PLURAL
    score += 1.5 * bool(nouns & known)
    score -= 1.5 * (mention.nouns.endswith("s") != plural and mention.nouns.islower())
    score -= 3 * (not plural and kin_in(mention.nouns) == mention.nouns)
    return score


def _content(text: str) -> set[str]:
    return set(_WORD.compiled.findall(text.lower())) - FUNCTION_WORDS - _BLAND


def _mentions(words: str) -> Iterator[_Mention]:
    masked, place = mask_quotes(words[:_LONGEST_READ]), 0
    for match in _PHRASE.compiled.finditer(masked):
        determiner, nouns = (match["determiner"] or "").lower(), words[slice(*match.span("nouns"))]
        if (
            determiner in _POINTING
            or is_time(nouns)
            or len(_content(nouns)) <= is_empty(nouns)
            or (match.start("nouns") == 0 and match.end() < len(masked))
        ):
            continue
        bare = determiner in ("", "some", "any")
        start = match.start("nouns" if bare else "determiner")
        ending = _ENDS.compiled.search(masked, match.end())
        end = ending.start() if ending and ending.start() - start <= _LONGEST else match.end()
        if title := _TITLE.compiled.match(masked, start):
            end = title.end()
        whole = words[start:end].split()
        while len(whole) > 1 and whole[-1] in FUNCTION_WORDS:
            whole.pop()
        yield _Mention(
            determiner, nouns, " ".join(whole if bare else [determiner, *whole[1:]]), place
        )
        place += 1
