"""Lift what a request takes for granted: "... the tent I bought in May?" states a purchase."""

import re
from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern
from winnowed.write.extraction.clauses import Clause, is_passing, is_request, mask_quotes
from winnowed.write.extraction.grammar import (
    ADVERB,
    AUXILIARY,
    NOUNISH,
    PAST,
    PERSON,
    PREPOSITION,
    PRESENT,
    with_article,
)
from winnowed.write.extraction.patterns import mentions
from winnowed.write.extraction.phrases import (
    Phrase,
    hangs_from,
    is_empty,
    is_time,
    kin_in,
    phrase_before,
)

Lifted = tuple[int, int, str]

_REST = r"(?:[^,?!;\u2014 ]|\ (?![-\u2013]+\ )|,(?=\ ?\d|\ and\ (?:an?\ |\d|\w+days?))){0,200}"
_COUNT = r"(?:\$?\d[\w.,]*|an?|one|two|three|four|five|six|seven|eight|nine|ten|few|couple|several)"
_ROUGHLY = rf"(?:(?:about|around|over|under)\ {_COUNT}|at\ least)\b"
_AGO = rf"(?:(?:about|around|over|of|{_COUNT})\ ){{1,4}}\w+\ ago"
_WHEN = rf"""(?:last|next|this|every|earlier|yesterday|today|tonight|tomorrow|back|online|nonstop
    |so\ far|right\ now|twice|together|t?here|(?!early|family|supply)(?-i:{ADVERB})|{_AGO})\b"""
_DID = rf"""(?:i|we)(?:
      (?:(?:'ve|\ have|\ had)\ (?:{ADVERB}\ )?been|'m|'re|\ am|\ are|\ was|\ were)
        \ (?:{ADVERB}\ )?\w+ing
    | (?:'ve|\ have|\ had)?\ (?:{ADVERB}\ )?
      (?:{PAST}|(?!like|know|get|make|do|eat){PRESENT}|move|start|leave|fly|turn|retire))\b
    (?:(?:(?<=used)|(?<=planning)|(?<=meaning)|(?<=trying)|(?<=decided)|(?<=managed))\ to\ \w+)?"""

_EMBEDDED = LazyPattern(
    rf"""(?P<link>(?P<comma>,)?\ (?P<word>which|that|whom?|where|when|how|while|before|after|until)
      \ |\ )(?P<did>{_DID})(?=(?P<rest>{_REST}))"""
)
# The object of a relative clause's verb is missing. This is what stands before the gap.
_BEFORE_GAP = LazyPattern(
    rf"""(?:\ (?:him|her|myself))?(?:\ (?!{_ROUGHLY})(?:{PREPOSITION}|out|down)\b){{0,2}}
      (?=$|\ {_WHEN}|\ (?!{_ROUGHLY}){PREPOSITION}\b)
    | .*\ (?:with|for|from|to|at|in|on)(?=$|\ last\ |\ yesterday)"""
)
# Where the clause around a relative one takes up again.
_RESUMES = LazyPattern(
    rf"""\ (?:{AUXILIARY}(?:n't)?(?<!(?-i:May))|but|because|when|if|which|who|so(?!\ far)
      |that(?=\ (?:i|we|{AUXILIARY})\b)|(?:and|or)(?!\ (?-i:[A-Z][a-z])|\ \d)
      |to\ (?:see|ask|get|make|find|help))\b
    |(?:(?<=\ ago)|(?<=day)|(?<=\ week)|(?<=\ month)|(?<=\ year))
      \ (?!{PREPOSITION}\b|{_WHEN}|morning|afternoon|evening|night|ago)(?=[a-z])"""
)
_OBJECT = LazyPattern(r"\ (?:an?|the|my|our|it|them|\d+)\b")
_TIME_BEFORE = LazyPattern(rf"\b(?:(?:last|this|on)\ \w+|today|yesterday|recently|{_AGO})$")
_REPORTS = LazyPattern(r"\b(?:remember|recall|reali[sz]|mention|found|notic|know|earlier|me$)\w*$")
_IN_THE_PAST = LazyPattern(rf"\w+\ (?:{ADVERB}\ )?{PAST}$")
_SPOKEN_OF = LazyPattern(
    r"""\b(?:heard|thought|think|mention|said|discuss|ask|pasted|sent|gave|provid|describ|list(?!en)
      |shared|recommend|talk|outlin|want|need|look|wonder|was$|were$|did$)"""
)
_PARTICULAR = LazyPattern(r"\d|(?-i:\ [A-Z]\w)|\b(?:my|our|last|next|ago)\b")
_DESCRIBED = LazyPattern(
    rf""",?\ (?P<word>who|which)(?!\ (?:i|we|you|my|our|the|he|she|they)\b)
      (?P<rest>(?:'s|\ ){_REST})"""
)
# "..., which was great" is about the whole of what came before.
_COMMENT = LazyPattern(
    rf"""(?:'s|\ (?:is|was|has\ been))\ (?:{ADVERB}\ |super\ |so\ |very\ |pretty\ |quite\ )*
      (?:an?\ (?:great|lot|bit|good|nice|huge|big)|something|why|what
      |\w+(?:\W*$|\ (?:for|to|and)\b))
    |\ (?:has\ )?(?:{ADVERB}\ )?
      (?:can\ be|means|makes|made|help|improv|got\ me|took|turned|remind)"""
)
_ROLE = rf"""an?\ (?:{NOUNISH}\ ){{0,3}}?
    (?:\w{{2,}}(?:er|or|ist|[ai]n|[ae]nt|ic|ee)|{PERSON}|newbie|novice|senior|local|adult)\b"""
_AS_A = LazyPattern(
    rf"""(?:\bfor\ me\ as\ |(?:,|especially|me|know|do|consider|eat|take|expect|pay)\ as\ )
      (?P<role>{_ROLE}{_REST})
    | \b(?:for|suits?|to)\ (?P<like>(?:an?|someone)\ (?:(?!\ for\ )[^,?]){{3,60}}?)
      \ like\ (?:me|myself)\b
    | \bfor\ someone\ like\ (?:me|myself),?\ (?P<such>(?:an?|who|with)\ {_REST})"""
)
_WITH_DEPENDANT = LazyPattern(
    rf"""\bwith\ (?P<who>(?:an?|two|three|four|\d)\ (?:{NOUNISH}\ ){{0,2}}(?:cat|dog|puppy
      |toddler|baby|newborn|kid|child)(?:s|ren)?\b(?:\ (?:that|who)\ {_REST}|\ at\ home))"""
)
_OWNED = LazyPattern(
    rf"""(?-i:(?<![a-z]\ )(?=[MO])|(?=[mo]))\b(?P<who>my|our)[ ]
    (?:(?:own|existing|current|specific|next|(?P<past>last|recent))\ )?
    (?P<thing>{NOUNISH}(?:\ (?!(?:(?-i:{PAST})|again|soon|using|including|looking|\d+\ times)\b
      |(?!daily|weekly){_WHEN})
      {NOUNISH}){{0,5}})(?P<name>,\ (?-i:(?:Dr\.\ )?[A-Z][a-z]+)(?=[,.?]|$))?"""
)
_EVENT = LazyPattern(
    r"""\b(?:trip|holiday|vacation|flight|visit|move|party|wedding|reunion|birthday|anniversary
      |graduation|appointment|surgery|operation|exam|interview|meeting|presentation|talk|race
      |marathon|concert|recital|game|match|class|lesson|session|launch|deadline|break|event|giveaway
      |conference|shift|dinner|defen[cs]e)(?:e?s)?$"""
)
_PLACE_AND_TIME = LazyPattern(
    rf"""(?:\ (?:(?:on|in|at|to|from|with|of)\ (?:the\ (?=\d|(?-i:[A-Z])))?
      (?-i:(?!I\b)[A-Z0-9][\w:'-]*(?:\ (?!I\b)[A-Z0-9][\w:'-]*){{0,5}})
    |(?:last|next|this|every)\ \w+|tomorrow|yesterday|in\ {_COUNT}\ (?:day|week|month)s?))*"""
)
_PLACE = LazyPattern(r"(?:\ (?:in|at)(?:\ (?!I\b|\w+day)(?-i:[A-Z])[\w'-]*)+)?")
_ROUTINE = LazyPattern(r"\ (?:on\ \w+days(?:\ and\ \w+days)?|every\ \w+)\b")
_NAMED = LazyPattern(r"(?<=[a-z]\ )(?-i:((?:[A-Z][a-z]+\ )?[A-Z][a-z]+)),\ $")
_EVERYONE_HAS = LazyPattern(
    r"(?:friend|neighbou?r|colleague|co-?worker|boss|manager|doctor|family|m[ou]m|dad|mother|father)s?"
)
_CAUSES = LazyPattern(r"\b(?:keep|kept|mak|help|let)\w*\ $")
_GIVEN_UP = LazyPattern(r"\b(?:sold|lost|returned|gave|donated|quit|left|rid\ of|miss|replaced)\ $")
_STATEMENT = LazyPattern(r"(?:[\w']+,?\ ){0,4}(?:i|we|it|that)\b(?!\ (?:need|want))")
_NOTABLE = LazyPattern(r"\d|(?-i:[A-Z])|^new\ ")
_SPEAKERS = (" i ", " i'", " we ", " we'")
_LONGEST_HOST = 600


def lift(clause: Clause, index: int, text: str) -> Iterator[Clause]:
    """Yield the statements embedded in a clause, which stands at `index` in its message."""
    if clause.end - clause.start > _LONGEST_HOST:
        return
    words = text[clause.start : clause.end].rstrip(".")
    masked, taken = mask_quotes(words), list[range]()
    for find in (_own_doings, _descriptions, _roles, _belongings):
        for start, end, statement in find(words, masked):
            if start > 0 and not any(start < other.stop and other.start < end for other in taken):
                taken.append(range(start, end))
                yield Clause(
                    clause.start + start, clause.start + end, statement, clause.sentence, index
                )


def _own_doings(words: str, masked: str) -> Iterator[Lifted]:
    """Subordinate clauses with the speaker as subject: "the tent I bought", "before I move"."""
    for match in _EMBEDDED.compiled.finditer(masked) if mentions(masked, _SPEAKERS) else ():
        if _SPOKEN_OF.compiled.search(match["did"]):
            continue
        word, at = (match["word"] or "").lower(), match.start()
        start, end = match.start("did"), match.end("rest")
        said = words[start:end]
        if word == "that" and _REPORTS.compiled.search(masked, max(0, at - 14), at):
            yield start, end, said
        elif word in ("", "which", "that", "who", "whom"):
            yield from _relative(words, match)
        elif word == "where" and (place := _place(words, masked, at)):
            yield place[0], end, f"{said} {place[1]}"
        elif word == "when" and (time := _TIME_BEFORE.compiled.search(masked, max(0, at - 40), at)):
            yield time.start(), end, f"{said} {time[0]}"
        elif _IN_THE_PAST.compiled.match(match["did"]) or (
            word not in ("where", "how") and _PARTICULAR.compiled.search(said)
        ):
            yield start, end, said


def _relative(words: str, match: "re.Match[str]") -> Iterator[Lifted]:
    """Put the thing back where its relative clause leaves a gap."""
    masked = match.string
    resumes = _RESUMES.compiled.search(masked, *match.span("rest"))
    end = resumes.start() if resumes else match.end("rest")
    start = _antecedent(masked, match.start(), match["link"])
    gap = _BEFORE_GAP.compiled.match(masked, match.end(), end)
    if not gap and match["word"] == "that" and _OBJECT.compiled.match(match["rest"]):
        yield match.start("did"), match.end("rest"), words[match.start("did") : match.end("rest")]
    if start is None or gap is None:
        return
    thing = words[start : match.start()]
    if not (is_empty(thing) or is_time(thing)):
        yield start, end, f"{words[match.start('did') : gap.end()]} {thing}{words[gap.end() : end]}"


def _place(words: str, masked: str, end: int) -> tuple[int, str] | None:
    """What "where" stands for, with a preposition: "at a workshop in Leeds"."""
    start = _antecedent(masked, _before_time(masked, end), "where")
    if start is None or is_empty(place := words[start:end]):
        return None
    named = place[0].isupper() and not masked.endswith(" at ", 0, start)
    if masked.endswith(" and ", 0, start) and named:
        return None
    return start, f"{'in' if named else 'on' if ' trip' in place else 'at'} {place}"


def _before_time(masked: str, end: int) -> int:
    time = _TIME_BEFORE.compiled.search(masked, max(0, end - 40), end)
    return max(0, time.start() - 1) if time else end


def _antecedent(masked: str, end: int, link: str) -> int | None:
    """Where the phrase that a relative clause describes starts: "a lamp from IKEA, which"."""
    phrase = phrase_before(masked, end)
    start = phrase.sure if phrase else None
    while phrase and (found := hangs_from(masked, phrase)) and _is_part(phrase, *found, link):
        phrase = found[0]
        start = start if phrase.sure is None else phrase.sure
    return start


def _is_part(phrase: Phrase, head: Phrase, preposition: str, link: str) -> bool:
    """Whether a relative clause is about the head, and not about the phrase that hangs from it."""
    if is_empty(head.text) and phrase.sure is not None:
        return False
    if is_time(phrase.text):
        return True
    if "where" in link:
        return phrase.sure is None or preposition in ("at", "in", "to", "of")
    if phrase.sure is None:
        return preposition == "of" or (preposition != "to" and "wh" in link)
    if not phrase.determiner:
        return preposition in ("from", "of", "by") or (preposition == "in" and "wh" in link)
    if "who" in link or not link.strip():
        return False
    if preposition == "from":
        return bool(kin_in(phrase.text)) or "," in link
    if preposition == "with":
        return phrase.determiner in ("a", "an", "the")
    return "," in link and preposition in ("for", "in") and not _EVENT.compiled.search(phrase.text)


def _descriptions(words: str, masked: str) -> Iterator[Lifted]:
    """What is said of the speaker's people and things: "my niece, who turns six in May"."""
    for match in _DESCRIBED.compiled.finditer(masked) if " wh" in masked else ():
        end, link = match.start(), masked[match.start() : match.start("rest")]
        named = re.search(r", [A-Z][a-z]+$", masked[:end])
        start = _antecedent(masked, named.start() if named else end, link)
        if start is None or is_time(thing := words[start:end]):
            continue
        own = thing.lower().startswith(("my ", "our "))
        if "who" in link:
            fits = bool(kin_in(thing)) and (own or "," in link)
        else:
            fits = own and not _COMMENT.compiled.match(match["rest"])
        if fits:
            rest = words[slice(*match.span("rest"))]
            yield start, match.end(), thing + ("," if named and rest[0] == " " else "") + rest


def _roles(words: str, masked: str) -> Iterator[Lifted]:
    """Who the asker is: "for a vegan like me", "with a toddler at home"."""
    for match in _WITH_DEPENDANT.compiled.finditer(masked) if "with " in masked else ():
        yield *match.span("who"), f"I have {match['who']}"
    asks = mentions(masked, (" as a", " like m")) and is_request(masked)
    for match in _AS_A.compiled.finditer(masked) if asks else ():
        start, end = match.span(match.lastgroup or 0)
        someone = "someone " * masked.startswith(("who ", "with "), start)
        yield start, end, f"I am {someone}{words[start:end]}"


def _belongings(words: str, masked: str) -> Iterator[Lifted]:
    """What "my" takes for granted. Of a passing thought, only a thing with a name is lifted."""
    if not mentions(masked, ("my ", "our ")):
        return
    stated = _STATEMENT.compiled.match(masked) and not is_request(masked)
    for match in _OWNED.compiled.finditer(masked) if not stated or is_passing(masked) else ():
        thing, before = match["thing"], masked[max(0, match.start() - 12) : match.start()]
        notable = _NOTABLE.compiled.search(thing)
        if _GIVEN_UP.compiled.search(before) or thing.endswith("'s") or (stated and not notable):
            continue
        if _CAUSES.compiled.search(before) and not notable:
            # "Help my mom recover", "keep my room tidy": the last word is no part of the thing.
            thing = kin_in(thing) or thing.rpartition(" ")[0] or thing
        end = match.start("thing") + len(thing)
        if kin_in(thing) == thing and (name := _NAMED.compiled.search(masked, 0, match.start())):
            yield name.start(), end, f"{name[1]} is {match['who']} {thing}"
            continue
        event = _EVENT.compiled.search(thing)
        setting = (_PLACE_AND_TIME if event else _PLACE).compiled.match(masked, end)
        rest = setting[0] if setting and (event or not is_time(setting[0])) else ""
        if routine := _ROUTINE.compiled.match(masked, end):
            rest = routine[0]
        if match["name"] and kin_in(thing) == match["thing"]:
            rest = match["name"]
        past = bool(event and (match["past"] or re.search(r"\b(?:last|yesterday)\b", rest)))
        if statement := _having(match["who"], thing, rest, past):
            yield match.start(), end + len(rest), statement


def _having(whose: str, thing: str, setting: str, past: bool) -> str | None:
    owner, _, owned = thing.rpartition("'s ")
    if owner and setting and _EVENT.compiled.search(thing):
        return f"{whose} {thing} {'was' if past else 'is'}{setting}"
    if owner and owner.islower():
        known = kin_in(owner) and " " in owned
        return f"{whose} {owner} has {with_article(owned)}{setting}" if known else None
    kin = kin_in(thing)
    if not (" " in thing or setting or kin or len(thing) > len("house")) or (
        not setting and _EVERYONE_HAS.compiled.fullmatch(thing)
    ):
        return None
    name = thing[len(kin) :]
    had = f"{with_article(kin)},{name}" if kin and name.istitle() else with_article(thing)
    return f"{'I' if whose.lower() == 'my' else 'We'} {'had' if past else 'have'} {had}{setting}"
