"""Stretches of one message that are not said in earnest: a dream, a game, a puzzle, a prompt."""

from collections.abc import Iterator, Sequence

from winnowed.text.patterns import LazyPattern
from winnowed.write.extraction.gate import Verdict
from winnowed.write.extraction.grammar import PAST, SELF
from winnowed.write.extraction.labels import Label
from winnowed.write.extraction.patterns import hints, mentions
from winnowed.write.extraction.reading import Reading

_HINTS = hints(
    """dream nightm in~my~ in~our~ in~the~ in~this~ homework riddle problem puzzle teaser suppos
    imagin hypothet say~ assum scenario argu advocate made-up made~up fictional fake sample reads~
    goes~ truths narrator protagonist repeat s~what proofread gramma"""
)
_SARCASM_HINTS = ("🙄", "🙃", "😒", " /s", ". not", "! not", "sarcas", "said no", "oh ")
_OPENS = LazyPattern(
    r"""(?P<dream>\bi\ (?:dreamt|dreamed)(?!\ of|\ about\ \w+ing)|\bin\ (?:my|the)[ ]
      (?:dream|nightmare)(?!\ \w+[,.]|\ (?:job|home|house))
        |\bhad\ (?:an?|this|the)\ (?:\w+\ )?(?:dream|nightmare)(?=\ (?:that|where|last|about)|\W*$))
    | (?P<fiction>^\W*(?:\w+,?\ )?in\ (?:my|our|the|this)\ (?:[\w&]+\ ){0,2}
        (?:game|campaign|novel|story|screenplay|fanfic\w*|rpg|playthrough|save|simulation|scenario
      |sketch|role-?play)
        ,?\ (?:i(?:'m|\ am|\ play|\ have|\ own|\ live|\ run)|we're|my\ character)\b)
    | (?P<argued>\bdevil's\ advocate|\bargue\ the\ (?:other|opposite)\ side
      |\bfor\ (?:the\ sake\ of\ argument|argument's\ sake))
    | (?P<puzzle>\b(?:homework|riddle|(?:word|maths?|logic)\ (?:problem|puzzle)|brain\ ?teaser)\b
      (?:\ (?:help|question|time))?(?::|\W*$)(?<!\?)
      |\b(?:made[\ -]up|fictional|imaginary|fake|sample)\ (?:persona|character|customer|bio)s?\b
      |\btwo\ truths\ and|\b(?:my|the)\ (?:narrator|protagonist)\ is\b)
    | (?P<material>\b(?:reads|goes)\ (?:like\ (?:so|this)|as\ follows)|\brepeat\ after\ me\W*$
      |\bhere(?:'s|\ is)\ what\ (?!i\b|we\b)(?:\w+\ ){1,3}(?:texted|wrote|sent|posted)(?:\ me)?\W*$
      |^\W*(?:(?:please|can\ you)\ )?(?:proofread\ this|(?:fix|check|correct)\ (?:the|my)\ grammar
        |is\ this\ (?:\w+\ )?grammatical\w*(?:\ correct)?)(?:,?\ please)?[.?]$)
    | (?P<supposed>^\W*(?:(?:ok|okay|so|now|and|but|just),?\ )?(?:suppose|imagine|assume
      |let's\ (?:say|assume|imagine)|say(?=\ (?:i|we)\b)|hypothetical\w*|scenario:)
        (?!\ (?:you|my\ surprise)))"""
)
_CLOSES = LazyPattern(
    r"""\b(?:in\ (?:real\ life|reality|fact|truth)|irl|really|actually|real\ (?:me|life|job)
      |outside\ (?:of\ )?(?:the|that)
    |anyway|funny|weird|odd|strange|ironic\w*|woke|instead|as\ it\ is|for\ (?:the\ record|context
      |real)|btw|by\ the\ way
    |(?:purely|just|only|all)\ hypothetical|i\ do\ \w|(?:i'm|i\ am)\ asking|myself)\b"""
)
_DELIGHT = LazyPattern(r"\b(?:love|adore|enjoy|favou?rite|thrilled|can't\ wait)\b")
_EYE_ROLL = LazyPattern(
    r"🙄|🙃|😒|\ /s\b|[.!]\ not[.!]|sarcas|said\ no\ ?one|\boh\ (?:great|joy),\ i\ just\ love"
)
_SIGN_REACH = 40
_UNTIL_ASKED = ("puzzle", "supposed", "argued", "material")
_ASKS = LazyPattern(r"\?$|^(?!i\b|we\b|my\b)(?:\w+\ ){1,3}(?:it|this|that|me)\.?$")
_IS_PAST = LazyPattern(rf"\b(?:{PAST}|could|couldn't|wasn't|didn't)\b")
# As a whole message, this asks for the last reply again in another voice.
_IN_THE_VOICE_OF = LazyPattern(r"(?:now\ )?as\ (?!of\b|.*\b(?:i|we|my|our)\b)[^,]{1,50}")
_BORROWED = (Label.MACHINE, Label.QUOTED)
# Among clauses that are mostly a prompt or a paste, only a very sure one is the speaker's own.
_SURE = 0.9
_FAINT = 0.1
_LONG = 800
# Repeating the assistant's claim does not make it the speaker's.
_ABOUT_WHAT_WAS_SAID = LazyPattern(
    r"""\W* (?: you (?:['’]ve|\ have)? \ (?:\w+\ )?
          (?:told\ me|said|claimed|assumed|guessed|(?:got\ )?me\ down|seem\ to\ think) \b
        | i \ (?:never|did\ ?n['’]?o?t) \ (?:said|say|told|tell)
          \ (?:you\ |anything\ |any\ such|that\W*$) )"""
)


def framed(
    reading: Reading, verdicts: Sequence[Verdict], fiction: bool = False
) -> dict[int, Label]:
    """The clauses that their surroundings show to be unasserted or borrowed, by index."""
    found: dict[int, Label] = {}
    hinted = mentions(reading.text, _HINTS)
    wry = mentions(reading.text, _SARCASM_HINTS)
    for paragraph in _paragraphs(reading):
        found |= _borrowed(paragraph, verdicts)
        if wry:
            found |= dict.fromkeys(_sarcastic(paragraph, reading), Label.UNASSERTED)
        if hinted:
            found |= dict.fromkeys(_imagined(paragraph, reading), Label.UNASSERTED)
    for index, (clause, verdict) in enumerate(zip(reading.clauses, verdicts, strict=True)):
        if verdict.score > verdict.otherwise_score and _ABOUT_WHAT_WAS_SAID.compiled.match(
            clause.text
        ):
            found[index] = Label.UNASSERTED
    if len(reading.clauses) == 1 and _IN_THE_VOICE_OF.compiled.fullmatch(reading.clauses[0].text):
        found[0] = Label.REQUEST
    # In a story session, or a very long message, a clause about nobody present is the material.
    if fiction or len(reading.text) > _LONG:
        for index, verdict in enumerate(verdicts):
            bar = 1.1 if fiction else _SURE
            if (
                _FAINT < verdict.score < bar
                and verdict.category != "instruction"
                and _impersonal(reading, index)
            ):
                found[index] = Label.QUOTED
    return found


def _impersonal(reading: Reading, index: int) -> bool:
    """Neither it nor the clause before it mentions the speaker."""
    nearby = reading.clauses[max(0, index - 1) : index + 1]
    return nearby[-1].english and not any(SELF.compiled.search(clause.text) for clause in nearby)


def _paragraphs(reading: Reading) -> Iterator[list[int]]:
    paragraph: list[int] = []
    end = 0
    for index, clause in enumerate(reading.clauses):
        if clause.host is None:
            if paragraph and reading.text.find("\n\n", end, clause.start) >= 0:
                yield paragraph
                paragraph = []
            paragraph.append(index)
            end = clause.end
    yield paragraph


def _borrowed(paragraph: Sequence[int], verdicts: Sequence[Verdict]) -> dict[int, Label]:
    labels = [
        verdicts[index].otherwise
        for index in paragraph
        if verdicts[index].otherwise in _BORROWED and verdicts[index].otherwise_score > 0.5
    ]
    if len(labels) < 2 or 2 * len(labels) < len(paragraph):
        return {}
    return {index: labels[0] for index in paragraph if _FAINT < verdicts[index].score < _SURE}


def _sarcastic(paragraph: Sequence[int], reading: Reading) -> Iterator[int]:
    """Delight, followed closely by a sign that it is not meant."""
    for index in paragraph:
        clause = reading.clauses[index]
        if _EYE_ROLL.compiled.search(reading.text, clause.start, clause.end + _SIGN_REACH) and (
            _DELIGHT.compiled.search(clause.text)
        ):
            yield index


def _imagined(paragraph: Sequence[int], reading: Reading) -> Iterator[int]:
    frame: str | None = None
    for index in paragraph:
        clause = reading.clauses[index]
        words = clause.text[:300]
        if opening := _OPENS.compiled.search(words):
            frame = opening.lastgroup
        elif (
            _CLOSES.compiled.search(words)
            or (frame == "dream" and not _IS_PAST.compiled.search(words))
            or (frame in _UNTIL_ASKED and _ASKS.compiled.search(words))
        ):
            frame = None
        if frame:
            yield index
