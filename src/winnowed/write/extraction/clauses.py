"""Split sentences into clauses that each say one thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from winnowed.text.patterns import LazyPattern, any_of
from winnowed.text.sentences import Span, trim
from winnowed.write.extraction.grammar import (
    ADVERB,
    AUXILIARY,
    FINITE,
    NOUNISH,
    PAST,
    PREPOSITION,
    PRESENT,
    SPEAKER,
)


@dataclass(frozen=True, slots=True)
class Clause:
    """A stretch of a message, and its words as a clause of their own."""

    start: int
    end: int
    text: str
    sentence: int
    #: For a statement lifted out of a request or question, the index of the clause it came from.
    host: int | None = None
    english: bool = True


_QUESTION = rf"""(?:
    {AUXILIARY}(?:n't)?\ (?:you|u|i|we|there|it|that|this|they)\b
  | (?:what|how|where|why)(?:'?s|\ {AUXILIARY}|\ (?:about|many|much|long|often|kind|sort|else))\b
  | (?:which|what|who|is|are|does)\ (?=[^.!?]{{1,200}}\?) (?!i\b|we\b|is\b|was\b|has\b|means\b)
  | any\ (?:\w+\ )?(?:tips|ideas|advice|suggestions|recs|recommendations|thoughts|chance)\b)"""
_COMMAND = any_of(
    """please pls plz give~me tell~me show~me help~me find~me suggest recommend explain write~me
    forget~(?:that|it|what|about|the|my) don'?t~(?:save|store|remember) scratch~that"""
)
WANTING = rf"""(?:i(?:'m|\ am|\ was|'ve\ been)?|im)\ (?:{ADVERB}\ )?
    (?:wonder|looking\ for\b|curious|hoping\ you|need\ (?:some|help|advice|a\b|to\ know)
      |want(?:ed)?\ (?:you|to\ (?:know|ask)))
  | i(?:'d|\ would)\ (?:like|love)\ (?:some|you|to\ (?:know|hear|ask))"""
REQUEST = rf"(?:{_QUESTION}|{_COMMAND}\b|{WANTING})"
_OWNED = rf"(?:my|our)\ (?:{NOUNISH}\ ){{0,4}}?{NOUNISH}(?:'s\b|\ (?:{ADVERB}\ )?{FINITE}\b)"
_NAMED = rf"""(?:the\ (?:{NOUNISH}\ ){{1,3}}?|(?-i:[A-Z][a-z]+\ ){{1,2}})(?:is|are|has|runs|uses
      |lives|works|starts|ends|begins|expires)\b"""
_ASIDE = r"(?:by\ the\ way|btw|also|plus|anyway|actually|now|then|fyi|lately|recently)"
_RUN_ON = r"(?:can|could|would)\ (?:you|u)\b|whats\b|(?:what|how)\ (?:do|should|can)\ i\b|any\ "
# These open a phrase that leads up to a clause: "on my last trip, I ...".
_FRONTED = rf"""(?:(?!like|since|as\ (?!for)|with\ (?:an?|no|two|three|\d+)\ ){PREPOSITION}
    |last|yesterday|when|regarding|back\ to)"""

_JOINT = LazyPattern(
    rf"""(?=[,;:\ \u2014\u2013])
    (?P<joint>
      (?:(?P<stop>[;:]\ |\ [-\u2013\u2014]{{1,2}}\ |\u2014|,\ )|\ )
      (?:(?P<link>and|but|so|yet|though|although|whereas)\ |
         (?P<cause>(?:especially\ )?(?:because|since|as|given(?:\ that)?|considering(?:\ that)?
                   |seeing\ as|now\ that|cause|cuz|bc))\ )?
    )
    (?(stop)|(?(link)|(?(cause)|(?={_ASIDE}|{_RUN_ON}))))
    (?=(?P<aside>{_ASIDE},?\ )?
      (?P<fronted>(?:{_FRONTED}\ [^,]{{1,50}}|\w+ly),\ (?=(?:i|we)\b))?
      (?:(?P<request>{REQUEST})|(?P<subject>{SPEAKER}|(?:he|she)\b|(?(cause)(?:my|our)\ |{_OWNED})
      |(?<=[,:]\ )(?P<spliced>{_NAMED}))
        |(?(link)(?:(?P<named>{_NAMED})|(?P<verb>(?:{ADVERB}\ )?(?:am|{PRESENT})\ (?!and\b|of\b)))
      |(?!))))
    """
)
_HINT = LazyPattern(
    r"""[,;:\u2014\u2013]|\ (?:-|and|but|so|because|since|as|given|btw|also|can|wh|how|any|cause
      |by\ the|though|although|could|would)"""
)
_REQUEST = LazyPattern(
    rf"\W*(?:(?:\w+,?\ ){{0,3}}?{REQUEST}|(?:write|draft|plan|create|design|make|find)\ an?\ )"
)
_ASKS = LazyPattern(
    rf"(?:(?:so|and|but|hey|ok),?\ )?(?!had\b|(?:do|did)\ (?:it|that|this)){_QUESTION}"
)
_RUN_ON_QUESTION = LazyPattern(_RUN_ON)
_HAS_VERB = LazyPattern(rf"\b(?:{SPEAKER}|(?:it|he|she|that|they)'(?:s|re)\b|(?<=\w\ ){FINITE}\b)")
_OPENING = rf"\W*(?:(?:{_ASIDE}|and|but|so|oh|well|ok|okay|even|only),?\ ){{0,3}}"
_OPENS_ASKING = LazyPattern(rf"{_OPENING}(?:(?:wh\w+|how|any|{AUXILIARY}|{_COMMAND})\b|{WANTING})")
_ONLY_OPENING = LazyPattern(
    rf"{_OPENING}(?:{_ASIDE}|if\ so|for\ (?:example|instance)|that\ said|speaking\ of\ .*)"
)
_INTENTION = LazyPattern(
    rf"""{_OPENING}(?:(?:i\ think\ )?i'll|i(?:'m|\ was|'ve\ been)\ (?:{ADVERB}\ )?
      (?:thinking|interested|excited|glad)|skip|keep|make|use)\b"""
)
_MUSING = LazyPattern(
    rf"""{_OPENING}i(?:'m|\ was|'ve\ been)\ (?:{ADVERB}\ )?(?:thinking|reminiscing|wondering)
      \ (?:back\ to|about)\ (?:my|our|an?|the|that|this)\ """
)
_ROLE = LazyPattern(
    rf"""{_OPENING}as\ an?\ (?!kid|child|teen|result|rule|\w+\ note|treat|joke|start|reminder
      |bonus|way|first|thank)[^,]+$"""
)
_DIRECTIVE = LazyPattern(
    rf"""{_OPENING}(?:\w+,?\ ){{0,3}}(?:off\ the\ record|kidding|joking|jk|i\ lied
      |(?:scratch|forget|ignore|strike)\ that
    |misspoke(?:\ \w+)?|(?:that'?s|that\ (?:is|was)|i\ was)\ (?:wrong|not\ (?:right|true)
      |a\ (?:joke|lie)))$"""
)
_ABOUT_MEMORY = LazyPattern(
    r"""\b(?:don'?t|not|never|without|off|out)\b.*\b(?:sav|stor|remember|record|log|keep|memor
      |note|book|profile)|between"""
)
_LEAD_IN = LazyPattern(
    r"""(?:[\w']+\ ){0,4}(?:context|background|situation|thing|question|for\ you|remember\ this
      |to\ know|about\ me|deal)$"""
)
_DONE = LazyPattern(
    rf"""{_OPENING}(?:(?P<who>i|we)(?:'ve)?\ )?(?:{ADVERB}\ )?{PAST}[ ]
      (?!.*\b(?:to\ [a-z]+|that|who|which|could|would|not)\b)"""
)
_SURELY_A_VERB = LazyPattern(r"(?:now|still|currently|am|take|live|speak|teach|prefer|own)\b")
_INTRODUCTION = LazyPattern(
    r"(?:hi|hello|hey|good\ \w+),?\ this\ is\ (?-i:([A-Z]\w+(?:\ [A-Z][\w-]+)?))(?=,\ \S)"
)
_CONDITION = LazyPattern(
    rf"""{_OPENING}(?:if|when|whenever|unless|once|until|after|before|while|whether|every\ time
    |any\ ?time|next\ time|unlike|as|in\ case|ever\ since|now\ that|last\ time|speaking\ of
      |had\ i|since\ i\ was|although|even\ though)\b"""
)
_LEADS_UP = LazyPattern(
    rf"(?:^{_OPENING}|(?:[,:-]|\b(?:but|and|that|so))\ ){_FRONTED}\ [^,]{{1,80}}$"
)
# What follows these words stays under them, however many clauses it runs to.
_FRAME = LazyPattern(
    r"""\b(?:if(?!\ you)|suppos(?:e|ing)|imagin(?:e|ing)|pretend\w*|assum(?:e|es|ing)
      |hypothetical\w*|wish
    |dream(?:t|ed)|a\ dream|let's\ say|^say|said|says|claims?|thinks|told\ (?:me|them|him|her)
    |forget|remember\ that\ you|used\ to\ think|rumou?r|story\ where|in\ which)\b"""
)
_PAIRED_SUBJECT = LazyPattern(
    r"""(?:^|[,:]\ |\b(?:that|think|when|and|because|but|so|since|where|which|if|ago|today|yesterday
    |week|weekend|month|year|night|day|time|know|\w+day)\ )
    (?:(?:my|our)\ (?:[\w'-]+\ ){0,2})?[\w'-]+$"""
)
_SIMPLE_PREDICATE = LazyPattern(
    rf"""{_OPENING}(?P<who>i|we)(?:'m|'re|\ (?:{ADVERB}\ )?(?:am|are|{PRESENT}))[ ]
    (?!.*\b(?:to|not|never|that|who|which|when|you|can|will|they|\w+ing\ \w+ing)\b)\S+\ \S"""
)
_PROTECTED = LazyPattern(
    r""" "[^"]{1,600}" | \([^()]{1,300}\) | `[^`]{1,300}` | (?<!\w)'[^']{2,200}'(?!\w) """
)
_OPENING_MARKS = ('"', "(", "`", " '")
# Only this much of the clause so far is examined at each joint, which keeps long sentences linear.
_WINDOW = 400
_BEFORE_AS = ("such", "well", "ever", "same", "much", "long", "soon", "far")


def mask_quotes(sentence: str) -> str:
    """Blank out what stands in quotes or brackets, keeping the delimiters and every offset."""
    if not any(map(f" {sentence}".__contains__, _OPENING_MARKS)):
        return sentence
    return _PROTECTED.compiled.sub(lambda m: m[0][0] + "Q" * (len(m[0]) - 2) + m[0][-1], sentence)


def is_question(text: str) -> bool:
    """Whether a clause asks something, with or without its question mark."""
    return text.endswith("?") or (text[-1] not in ".!" and bool(_ASKS.compiled.match(text)))


def is_request(text: str) -> bool:
    """Whether a clause has the form of a question or of a request for help."""
    return text.endswith("?") or _REQUEST.compiled.match(text) is not None


def is_passing(text: str) -> bool:
    """Whether a clause is a request or a thought of the moment, which a fact may ride in."""
    return is_request(text) or _INTENTION.compiled.match(text) is not None


def is_musing(text: str) -> bool:
    """Whether a clause only brings something up: "I was thinking about my aunt, who ..."."""
    return _MUSING.compiled.match(text) is not None


def split_clauses(text: str, span: Span, number: int) -> Iterator[Clause]:
    """Split the English sentence at `span`, which is the message's sentence `number`."""
    offset = span[0]
    sentence = text[offset : span[1]]
    start, subject = 0, ""
    if introduction := _INTRODUCTION.compiled.match(sentence):
        yield Clause(offset, offset + introduction.end(), f"My name is {introduction[1]}", number)
        start = introduction.end() + len(", ")
    if _HINT.compiled.search(sentence):
        masked = mask_quotes(sentence)
        for joint in _JOINT.compiled.finditer(masked):
            if joint.start() <= start:
                continue
            left = subject + masked[start : min(joint.start(), start + _WINDOW)]
            carried = _carried_subject(left, joint) if joint["verb"] else ""
            if carried or (not joint["verb"] and _separates(left, joint)):
                first, last = trim(text, offset + start, offset + joint.start())
                yield Clause(first, last, subject + text[first:last], number)
                start, subject = joint.end(), carried
    first, last = trim(text, offset + start, span[1])
    yield Clause(first, last, subject + text[first:last], number)


def _carried_subject(left: str, joint: "re.Match[str]") -> str:
    """For "I live in Oslo and work as a vet", the subject that the second verb shares."""
    if joint["link"].lower() not in ("and", "but") or _FRAME.compiled.search(left):
        return ""
    simple = _SIMPLE_PREDICATE.compiled.match(left)
    # After a past tense, only a verb that is rarely a noun: not "bought pens and work boots".
    if not simple and _SURELY_A_VERB.compiled.match(joint.string, joint.end()):
        simple = _DONE.compiled.match(left)
    return f"{simple['who'] or 'I'} " if simple else ""


def _separates(left: str, joint: "re.Match[str]") -> bool:
    stop, link = joint["stop"], (joint["link"] or "").lower()
    if joint["fronted"] and not (joint["subject"] and (link or stop not in (None, ", "))):
        return False
    if joint["cause"]:
        states = joint["subject"] and (
            joint["subject"].lower() not in ("my ", "our ")
            or _HAS_VERB.compiled.search(joint.string, joint.end(), joint.end() + _WINDOW)
        )
        if joint["cause"].lower() == "since" and "'ve been" in left:
            return False
        return bool(states and is_passing(left)) and not left.endswith(_BEFORE_AS)
    if stop and not link and (_ROLE.compiled.match(left) or _DIRECTIVE.compiled.match(left)):
        return True
    if not (stop or link or joint["aside"]):
        return _is_run_on_question(left, joint)
    if joint["spliced"] and not link:
        return False
    if stop == ": ":
        # "Don't save this: I ..." is two clauses; "Translate: I ..." and "Update: I ..." are one.
        return bool(_ABOUT_MEMORY.compiled.search(left) or _LEAD_IN.compiled.match(left))
    if stop == ", " and not link and _leads_up(left, joint):
        return False
    if joint["request"]:
        asks = not joint["request"].lower().startswith(("please", "pls", "plz"))
        enough = not _ONLY_OPENING.compiled.fullmatch(left) and (
            " " in left or _HAS_VERB.compiled.search(left)
        )
        asked = joint["request"].lower()
        if asked.startswith("any") and not stop:
            return False
        # In "What suits my niece, who turns six?" the second part asks nothing.
        if asked.startswith(("who", "which")) and not link and _OPENS_ASKING.compiled.match(left):
            return False
        return bool(enough and (asks or not _CONDITION.compiled.match(left)))
    if not (stop or link) and joint["aside"].lower().startswith(
        ("now", "then", "recently", "lately")
    ):
        return False
    if not _HAS_VERB.compiled.search(left):
        return False
    if link != "but" and stop != "; " and _FRAME.compiled.search(left):
        return False
    if _CONDITION.compiled.match(left) and ", " not in left.split(" ", 3)[-1]:
        return False
    if link == "and" and not stop and _PAIRED_SUBJECT.compiled.search(left[-80:]):
        return False
    # "I go early so I can park" is one thought.
    return bool(stop) or link != "so"


def _leads_up(left: str, joint: "re.Match[str]") -> bool:
    """Whether a phrase belongs to the clause after it: "For the tent, which pegs?"."""
    stated = joint["subject"] and not joint["aside"]
    return bool(_LEADS_UP.compiled.search(left) and (stated or not _HAS_VERB.compiled.search(left)))


def _is_run_on_question(left: str, joint: "re.Match[str]") -> bool:
    return bool(
        joint["request"]
        and _RUN_ON_QUESTION.compiled.match(joint.string, joint.end())
        and left.count(" ") >= 1
        and _HAS_VERB.compiled.search(left)
        and not is_request(left)
        and not left.endswith(("know", "have", "of", "for", "about", "or", "sure", "need"))
    )
