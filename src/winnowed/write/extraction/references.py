"""Replace pronouns with what they stand for, so that a clause can be read alone."""

import re
from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern, any_of
from winnowed.write.extraction.clauses import is_request, mask_quotes
from winnowed.write.extraction.grammar import (
    ADVERB,
    AUXILIARY,
    FINITE,
    FUNCTION_WORDS,
    NOUNISH,
    PERSON,
    SPEAKER,
)
from winnowed.write.extraction.languages import common_words
from winnowed.write.extraction.phrases import NOUNS, is_empty, is_time

_NAME = r"(?-i:(?:(?:Dr|Mr|Mrs|Ms|Prof)\.?\ )?[A-ZÀ-Þ][a-zà-ÿ]+(?:\ [A-ZÀ-Þ][a-zà-ÿ]+)?)"
_PERSON_MENTION = LazyPattern(
    rf"""\b(?:(?P<owner>my|our|an?|the|{_NAME}'s)\ (?P<role>(?:{NOUNISH}\ ){{0,3}}{PERSON})
      \b(?!\ (?:visit|park|food|bed|toy|appointment|shower|tree|litter|walker|group)s?\b)
      (?:(?:,|'s\ name\ is|,?\ (?:is\ )?(?:named|called)|\ is(?=\ {_NAME}\W*$))?[ ]
      (?P<called>{_NAME}))?
    |(?P<parent>m[ou]m|dad|grandma|grandpa|nan)(?=\ {FINITE}\b|'s\b)|(?P<name>{_NAME}))"""
)
_NOT_A_PERSON = LazyPattern(
    r"(?:\b(?:in|at|to|from|on|the|an?|of|near|use|using|last|next|this|my|our)\ |\")$"
)
_BEFORE_A_PERSON = LazyPattern(r"\b(?:with|met|told|asked|named|called|by|for|and|[,.])\ $")
_AFTER_A_PERSON = LazyPattern(rf"'s\b|\ and\ i\b|,?\ who\b|\ (?:{ADVERB}\ )?{FINITE}\b")
_PAIR = LazyPattern(rf"\b({_NAME})\ and\ ({_NAME})")
_MALE = LazyPattern(
    any_of("husband boyfriend father dad papa son brother grandpa grandad uncle nephew boy mr")
    + r"\b"
)
_FEMALE = LazyPattern(
    any_of(
        "wife girlfriend mother mom mum daughter sister grandma granny nan aunt niece girl mrs ms"
    )
    + r"\b"
)
_HE_OR_SHE = LazyPattern(r"\b(he|she|him|his|her)\b('s|'d|'ll)?")
_FOLLOWED_BY_NOUN = LazyPattern(
    rf"\ (?!(?:last|next|yesterday|today|tomorrow|again|back)\b){NOUNISH}|\ first\ "
)
_THING_MENTION = LazyPattern(
    rf"""(?P<title>"Q{{2,60}}"|'Q{{2,60}}')
    |\b(?P<owner>my|our|an?|the|some|two|three)\ (?P<noun>{NOUNS})
    |(?<=[a-z]\ )(?P<name>(?-i:[A-Z][\w-]+(?:\ [A-Z0-9][\w-]*){{0,3}}))"""
)
_IT = LazyPattern(
    rf"""\b(?:it|its|they|them|their)\b
    |^(?:that|this|these|those)(?='s|\ (?:{ADVERB}\ )?(?:is|was|are|were|has|will|would)\b)
    |^the\ (?:former|latter|(?:older|younger|other|second|first)\ one)\b
    |\b(?:mine|some|one|ones|a\ few)(?=\W*$|\ (?:on|at|in|last|from|for|yesterday|today)\b)
      (?<!\d\ some)(?<!for\ one)(?<!no\ one)(?<!day\ one)(?<!of\ mine)
    |(?<!\bis\ )(?<!\bare\ )\bthere(?=\ (?:a\ while|once|twice|in|on|with|every)\b)
    |\b(?:that|this|those|these|there)(?=\W*$|\ (?:too|before|myself|as\ well|for|since|last
      |one)\b)"""
)
_TAKE_A_VERB = ("help ", "helped ", "helping ", "let ", "make ", "made ", "having ")
_BEFORE_A_PREDICATE = (" is ", "'s ", "'m ", " am ", " was ", " as ")
_PERSONAL = ("it", "its", "they", "them", "their")
# An "it" that stands for nothing.
_EMPTY_IT = LazyPattern(
    r"""\bit(?:'s|\ is|\ was|\ has)?\ (?:been\ (?:\w+\ ){1,4}since|(?:takes|took|costs?)\ (?:me|us)
      |turns\ out
      |my\ \w*day|(?:\w+\ ){1,2}(?:for\ me\ )?(?:to\ \w|that\ (?:i|my|we)\b))
    |\b(?:made|make|making)\ it\ (?:to|a\ )|\b(?:love|hate|like|prefer|appreciate)\ it\ (?:when|if)
      |\bthey/them"""
)
_HAS_OWN_NOUN = LazyPattern(
    rf"""\b(?:my|our|an?|the|some|your|\d+)\ \w|.(?-i:[A-Z][a-z])|\"
      |^(?!(?:{SPEAKER})).*\w\w\w\ {FINITE}\b"""
)
_OWN_SUBJECT = LazyPattern(r"(?:my|our|the)\ \w+\ \w")
_PLAIN_OBJECT = LazyPattern(r"\b(?:and|but|because|so|as|when|if|since|although)\b|[,;:]")
_HAS_SUBJECT = LazyPattern(rf"\b(?:{SPEAKER}|my|our|me|you)\b|^(?:the|an?|there)\b")
_ELLIPTICAL = LazyPattern(
    rf"""(?<!like\ )\b(?:an?|the|different)\ (?:(?!and|for|only)[a-z]+,?\ ){{0,3}}
      (?:ones?|brands?|kinds?)(?![\w'-]|\ of\b)
    | \bthat\ (?:day|night|trip)\b | \ {AUXILIARY}(?:n't|\ not|\ too)\W*$"""
)
# Nouns that are always of or for something else.
_RELATIONAL = LazyPattern(
    r"""\b(?:my|our|the|on|\d+)\ (?:(?:first|second|third|last|next|total|different|current)\ )?
    (?:budget|deadline|price|score|rate|goal|target|episodes?|chapters?|pages?|seasons?|levels?
      |species|points|batch|results?)\b(?=\ (?:is|was|are|so\ far|last|yesterday|today|\d)|\W*$)"""
)
_COMPLEMENT = LazyPattern(
    r"\ (?:of|for|in|on|at|to)\ (?!\d|chapter|page|episode|level|season)|\ \"?(?-i:[A-Z])\w"
)
_TELEGRAPHIC = LazyPattern(
    r"\d|(?:aged?|has|lives|works|takes|likes|loves|hates|needs|on|allergic)\b"
)


def people(text: str, *, sure: bool = False) -> list[str]:
    """The people and pets that a text mentions, in order, each worded to stand as a subject.

    If `sure`, a bare name counts only where the words around it treat it as a person's.
    """
    described, named = [], []
    for match in _PERSON_MENTION.compiled.finditer(text):
        before = text[max(0, match.start() - 8) : match.start()]
        if match["role"]:
            owner = match["owner"] if "'" in match["owner"] else match["owner"].lower()
            predicate = owner in ("a", "an") and before.endswith(_BEFORE_A_PREDICATE)
            if predicate or (sure and text.startswith("'s ", match.end())):
                continue
            role = f"{'my' if owner in ('a', 'an') else owner} {match['role']}"
            described.append(f"{role} {match['called']}" if match["called"] else role)
        elif match["parent"]:
            described.append(f"my {match['parent'].lower()}")
        elif not (
            _is_common(match) or is_time(match["name"]) or _NOT_A_PERSON.compiled.search(before)
        ) and (
            not sure
            or _BEFORE_A_PERSON.compiled.search(before)
            or _AFTER_A_PERSON.compiled.match(text, match.end())
        ):
            named.append(match["name"])
    # Of "Ana and Tom", either could be meant.
    paired = {name for pair in _PAIR.compiled.findall(text) for name in pair} if named else ()
    return described or [name for name in named if name not in paired]


def _is_common(name: "re.Match[str]") -> bool:
    """A common word is a name if it is introduced as one, or is one of two in a sentence."""
    first, _, last = name["name"].partition(" ")
    introduced = name.string.endswith(("called ", "named "), 0, name.start())
    return first.lower() in common_words() and not (introduced or (last and name.start()))


def name_person(clause: str, before: str, *, sure: bool = False) -> str | None:
    """Name the "he" or "she" of a clause from a text before it.

    Returns the clause as it is if it needs no name, and None if none can be found.
    """
    pronoun = _HE_OR_SHE.compiled.search(clause) and _HE_OR_SHE.compiled.search(mask_quotes(clause))
    if not pronoun or people(clause[: pronoun.start()]):
        return clause
    word, rest = pronoun[1].lower(), clause[pronoun.end() :]
    other_sex = _FEMALE if word in ("he", "him", "his") else _MALE
    for one in people(before, sure=sure):
        if not other_sex.compiled.search(_sex_of(one, before)) and one not in clause:
            owns = word == "his" or (
                word == "her"
                and _FOLLOWED_BY_NOUN.compiled.match(rest)
                and not clause.endswith(_TAKE_A_VERB, 0, pronoun.start())
            )
            ending = "'s" if owns else _expanded(pronoun[2], rest)
            return clause[: pronoun.start()] + one + ending + rest
    return None


def are_about_two_people(one: str, other: str) -> bool:
    """Whether one clause opens with "he" and the other with "she"."""
    openings = (_HE_OR_SHE.compiled.match(clause) for clause in (one, other))
    return {opening[1].lower() for opening in openings if opening} == {"he", "she"}


def _sex_of(person: str, text: str) -> str:
    """Words that show a person's sex: their description, or the "her" of "Ida met her son Olav"."""
    owns = re.search(rf"{re.escape(person)}\ [^.!?]{{0,60}}?\b(his|her)\ \w+\ [A-Z]", text)
    return {"his": "mr", "her": "ms"}[owns[1]] if owns else person.split("'s ")[-1]


def _expanded(contraction: str | None, rest: str) -> str:
    if contraction == "'s":
        perfect = re.match(
            r" (?:\w+ly |just |never |always |already )?"
            r"(?:been|got|had|moved|\w+ed (?:a|the|to|at))\b",
            rest,
        )
        return " has" if perfect else " is"
    return {"'d": " would", "'ll": " will", "'re": " are", "'ve": " have"}.get(
        contraction or "", ""
    )


def loose_pronoun(clause: str) -> "re.Match[str] | None":
    """The first "it", "they" or "that" which points outside the clause."""
    pronoun = _IT.compiled.search(mask_quotes(clause))
    if not pronoun or _EMPTY_IT.compiled.search(clause):
        return None
    head = clause[: pronoun.start()]
    fronted, _, after = head.partition(", ")
    head = after if after and is_time(fronted) else head
    if pronoun[0] in ("its", "their") and _OWN_SUBJECT.compiled.match(head):
        return None
    # A pronoun in a later part of the sentence most likely points at the earlier part.
    if _PLAIN_OBJECT.compiled.search(head, 12) or (
        _HAS_OWN_NOUN.compiled.search(head) and head.count(" ") > 4
    ):
        return None
    return pronoun


def name_thing(clause: str, pronoun: "re.Match[str]", previous: str) -> str | None:
    """Put the one thing that the previous clause mentions in the pronoun's place, if it is sure."""
    word = pronoun[0].lower()
    mentioned = set(_things(previous))
    things = {one for one in mentioned if one.endswith("s") == word.startswith("th")}
    # "They" may as well be a firm or a shop, whose name is singular.
    if len(things) != 1 or word not in _PERSONAL or (word == "they" and things != mentioned):
        return None
    (thing,) = things
    # An earlier "it" that the thing does not explain is the likelier antecedent.
    earlier = _IT.compiled.search(previous)
    if "'s " in thing or (earlier and thing.rpartition(" ")[2] not in previous[: earlier.start()]):
        return None
    # What a request merely asks for is not something that the speaker has.
    if is_request(previous) and not thing.startswith(("my ", "our ", '"')):
        return None
    if thing.partition(" ")[2] in clause.split():
        return None
    rest = clause[pronoun.end() :]
    if contraction := re.match(r"'(?:s|re|ve|ll|d)\b", rest):
        rest = rest[contraction.end() :]
        thing += _expanded(contraction[0], rest)
    if rest.startswith((" there", " here")):
        return None
    return clause[: pronoun.start()] + thing + {"its": "'s", "their": "'"}.get(word, "") + rest


def _things(text: str) -> Iterator[str]:
    for match in _THING_MENTION.compiled.finditer(mask_quotes(text)):
        if is_time(match[0]) or is_empty(match[0]):
            continue
        if match["noun"]:
            owner = match["owner"].lower()
            yield f"{owner if owner in ('my', 'our') else 'the'} {text[slice(*match.span('noun'))]}"
        else:
            yield text[slice(*match.span())]


def is_elliptical(clause: str) -> bool:
    """Whether it leaves out what was just said: "I bought a new one", "My budget is $20"."""
    if _RELATIONAL.compiled.search(clause) and not _COMPLEMENT.compiled.search(clause):
        return True
    return _ELLIPTICAL.compiled.search(clause) is not None


def content_words(clause: str) -> int:
    return sum(word not in FUNCTION_WORDS for word in re.findall(r"[\w']+", clause.lower()))


def lacks_subject(clause: str) -> bool:
    """Whether it is a note such as "88, on warfarin", which goes on about someone just named."""
    return bool(_TELEGRAPHIC.compiled.match(clause)) and not _HAS_SUBJECT.compiled.search(clause)
