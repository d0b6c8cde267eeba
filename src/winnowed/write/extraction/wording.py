"""Tidy a clause into a memory, and read its tags and certainty off its words."""

import re

from winnowed.domain.scoring import SPECULATION, STATED_DIRECTLY
from winnowed.text.patterns import LazyPattern, any_of, word_set
from winnowed.text.redaction.spans import MASK
from winnowed.write.extraction.grammar import FUNCTION_WORDS
from winnowed.write.extraction.languages import common_words

_ALWAYS_FILLER = any_of(
    """by~the~way btw fyi fwiw tbh anyway anyways also plus and but oh ah um+ uh+ erm hmm+ ok okay
    yeah yep lol haha+ honestly basically additionally besides however
    for~(?:the~)?(?:context|record)
    for~(?:future~)?reference just~so~you~know so~you~know in~case~it~(?:matters|helps) p\\.?s\\.?
    as~i~(?:mentioned|said)(?:~(?:earlier|before))? to~be~(?:honest|fair|clear)
    (?:since|because|now~that|given(?:~that)?|seeing~as)(?=~(?:i|we|my|our)\\b(?!~was)[^,]*$)
    i~(?:just~|also~|do~)?(?:remember(?:ed)?|recall|reali[sz]ed?)(?:~that)?(?=~(?:i|we|my|our)\\b)
    (?:please~)?(?:remember|note|keep~in~mind|bear~in~mind|don'?t~forget)(?:~that|(?=[:,]|~(?:i|my|we|our)\\b))
    i'll~(?:\\w+~)?(?:mention|let~them~know|tell~them)~that
    i~(?:should|forgot~to|wanted~to)~mention(?:~that)? the~thing~is(?:~that)?
    (?:hi|hello|hey)(?=~(?:i|we|my|our)\\b) so(?!~far|~many|~much) instead(?!~of)"""
).replace("|\n", "|")
_FILLER_WITH_COMMA = any_of(
    """well yes no nope sure right hey hi hello thanks thank~you great cool wow sorry look listen
    see
    alright meanwhile again for~(?:example|instance) you~know i~mean of~course though weird
    then on~(?:a|another)~(?:\\w+~)?note
    that~said side~note one~more~thing
    (?:big|good|bad|great|exciting|some)~news fun~fact guess~what heads~up quick~\\w+ like"""
)
_OPENING = LazyPattern(
    rf"""(?:[-*•\s\U0001F300-\U0001FAFF]+|\d{{1,2}}[.)]\ |{_ALWAYS_FILLER}(?![\w'-])[,.!:\ -]*
      |{_FILLER_WITH_COMMA}\ ?[,:!-]\ *)+"""
)
_INSIDE = LazyPattern(
    r"""(?:,\ by\ the\ way|\ by\ the\ way(?!\ \w)|,?\ (?:btw|fyi|tbh|lol|haha+))\b
      (?:,(?!\ (?:i|it|we|they|he|she|that)\b))?
    | ,\ so\ (?:maybe\ )?(?:something|somewhere|anything)\b.*
    | ,\ (?:actually|though|you\ know|(?:but\ )?thanks(?:\ for\ [\w\ ]{1,30})?)(?=[.!]?$)"""
)
# These tell a correction from a change, so the statement keeps them and only the memory drops them.
_CUES = LazyPattern(
    r"""(?:(?:actually|correction|update|wait|no\ wait|sorry|oops
      |i\ meant?(?=\ (?:i|my|we|our)\b))\b[,:.!\ -]*)+"""
)
_STUMBLE = LazyPattern(
    r"""\b(?-i:u+[mh]+|erm)\b,?\ |\b(i|i'm|my|the|we|an?),?\ (?:u+[mh]+,?\ )?(?=\1\ )
      |(?<=,\ )(?:you\ know|like),\ """
)
# A phrase that was split from a request, and that lacks only "I am" or "I have".
_VERBLESS = LazyPattern(
    r"""(?:as\ (?=an?\ |someone\ )
    |(?:being|(?P<have>having|with(?=\ (?:an?|no|two|three|\d+)\ )))[ ]
      (?!.*\ (?:is|was|has|i|we|\w+s\ me)\ ))(?=[^,]*$)"""
)
_STATED = LazyPattern(r"(?:i|we|my|our|he|she|they)\b[^,]*$")
_LONE_I = LazyPattern(r"(?-i:(?<![\w./-])(?:i(?=\ |'(?:m|ve|ll|d)\b)|[iI](m|ve)(?=\ )))")
_HEDGE = LazyPattern(
    r"\b(?:thinking\ (?:of|about)|considering|hop(?:e|ing)|probably|i\ think|i\ guess|likely)\b"
)
_GUESS = LazyPattern(r"\b(?:might|maybe|perhaps|possibly|one\ day|someday|not\ sure)\b")
_NAME = LazyPattern(
    r"(?-i:(?<![\w'])(?:[A-ZÀ-Þ][\w+\#-]*(?:\.\w+)*)(?:\ [A-ZÀ-Þ][\w+\#-]*){0,3})|(?<=\#)[a-z]\w+"
)
_CALENDAR = LazyPattern(
    r"""(?:\w+day|january|february|march|april|may|june|july|august|september|october|november
      |december)s?$"""
)
_WORD = LazyPattern(r"[\w']+")
# Words that only say what kind of secret was masked, or what to do with it.
_ABOUT_SECRETS = word_set(
    """password passwords passphrase passcode pass pwd pin key token secret api access private card
    credit debit visa mastercard amex number no account bank iban routing sort code social security
    ssn passport national insurance id tax licence license driver's email e mail address phone
    mobile cell telephone contact reach call text write send use login log wifi new current work
    personal home admin root db database expiry expires exp cvv cvc changed set here's"""
)
_WITH_WHOM = LazyPattern(r"\b(?:with|at)\ (?-i:[A-Z][a-z])")
_HEDGED = 0.6
_MOST_TAGS = 6


def tidy(clause: str) -> str:
    """Drop fillers and close the sentence, leaving the speaker's own words."""
    text = _STUMBLE.compiled.sub("", " ".join(clause.split()))
    if (opening := _OPENING.compiled.match(text)) and opening.end() < len(text):
        text = text[opening.end() :]
    text = _INSIDE.compiled.sub("", text)
    if text.endswith("?") and _STATED.compiled.match(text):
        text = text[:-1]  # The mark belongs to the question that it was split from.
    if role := _VERBLESS.compiled.match(text):
        text = f"I {'have' if role['have'] else 'am'} {text[role.end() :]}"
    return as_sentence(_LONE_I.compiled.sub(lambda m: f"I'{m[1]}" if m[1] else "I", text))


def without_cues(statement: str) -> str:
    cues = _CUES.compiled.match(statement)
    return tidy(statement[cues.end() :]) if cues and cues.end() < len(statement) else statement


def as_sentence(text: str) -> str:
    text = text.rstrip(" ,;:-")
    first = text.split(" ", 1)[0].rstrip(",")
    # Identifiers keep their case: "pnpm", "iPhone", "src/app.py".
    if first.islower() and first.removesuffix("'s") in common_words():
        text = text[0].upper() + text[1:]
    return text + "." if text[-1:].isalnum() or text.endswith((")", "]", "%")) else text


def with_topic(statement: str, topic: str) -> str:
    return f"{statement.rstrip('.!?')} (re: {topic})."


def strength_of(statement: str) -> float:
    """How firmly it was said."""
    if _GUESS.compiled.search(statement):
        return SPECULATION
    return _HEDGED if _HEDGE.compiled.search(statement) else STATED_DIRECTLY


def tags_of(statement: str, category: str) -> tuple[str, ...]:
    """The category, then the names and hashtags in the statement, in lower case."""
    tags = [] if category == "other" else [category]
    for match in _NAME.compiled.finditer(statement):
        words = match[0].lower().split()
        opens = statement[max(0, match.start() - 2) : match.start()] in ("", ". ", "! ", ": ", '"')
        if words[0] == "i" or (opens and (words[0] in common_words() or words[0].endswith("ly"))):
            words = words[1:]
        name = " ".join(word for word in words if word != "i")
        if len(name) > 1 and not _CALENDAR.compiled.match(name):
            tags.append(name)
    return tuple(dict.fromkeys(tags))[:_MOST_TAGS]


def only_masked(statement: str) -> bool:
    """Whether nothing is left of a statement but a mask and the words that introduce it."""
    if not MASK.search(statement) or _WITH_WHOM.compiled.search(statement):
        return False
    words = _WORD.compiled.findall(re.sub(r"\d", " ", MASK.sub(" ", statement).lower()))
    return sum(word not in FUNCTION_WORDS and word not in _ABOUT_SECRETS for word in words) < 3
