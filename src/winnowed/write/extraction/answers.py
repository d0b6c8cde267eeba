"""Complete a short answer from the question before it: "Your shoe size?" "43"."""

import re
from dataclasses import dataclass

from winnowed.text.patterns import LazyPattern, any_of
from winnowed.text.sentences import Span, sentences
from winnowed.write.extraction.clauses import is_request
from winnowed.write.extraction.grammar import (
    AUXILIARY,
    FINITE,
    FUNCTION_WORDS,
    PREPOSITION,
    SPEAKER,
    with_article,
)
from winnowed.write.extraction.languages import common_words
from winnowed.write.extraction.patterns import straighten
from winnowed.write.extraction.persons import swap_persons

_TAIL = 1200
_LONGEST_ANSWER = 80
_YES = any_of(
    """yes yeah yep yup ya aye sure correct right exactly indeed absolutely definitely of~course
    that's~right agreed sounds~good go~ahead go~for~it (?:let's~)?do~(?:it|that) please(?:~do)?
    (?:i|we)~(?:do|am|are|have|did|can|was)(?=\\W*$|,) it~is(?=\\W*$)"""
)
_NO = any_of(
    "no nope nah never not~really not~any~?more no~longer (?:i|we)~(?:don't|do~not|haven't) i'm~not"
)
_POLAR = LazyPattern(rf"(?:(?P<yes>(?:{_YES}\b\W*)+)|(?:{_NO}(?:[,.!]\W*|$))+)(?P<rest>.*)")
_FILLER = LazyPattern(
    r"(?:(?:um+|uh+|oh|well|hmm+|ok|okay|so|probably|i\ think|i\ guess|just)\b\W*)*"
)
_LEAD = LazyPattern(
    r"(?:it'?s|it\ is|that'?s|that\ would\ be|that'd\ be|they're|let's\ (?:go\ with|use))\ "
)
_OWN_CLAUSE = LazyPattern(
    rf"""\b(?:{SPEAKER}|you\b|(?:he|she|it|they|that|there)(?:'|\ (?:\w+ly\ )?{FINITE}\b)
      |let\ me|^(?:that|this|it)\ \w+s\ \w
      |\w+\ (?-i:{AUXILIARY})\ \w
      |(?:my|our|the)\ (?:\w+\ ){{1,3}}{FINITE}\ )"""
)
_NO_ANSWER = LazyPattern(
    r"""(?:thank|thx|no\ (?:idea|thanks|clue)|not\ (?:sure|now|yet)|dunno|idk|never\ ?mind|maybe
      |sorry
    |been[ ]
    |hold\ on|wait|wow|haha|lol|good|great|fine|nice|cool|awesome|perfect|hi\b|hello|hey|nothing
    |yay|ugh|aw+\b|omg|whoa|oops|congrat|totally|same|me\ too|right\b|true\b|glad|love\ |sounds
      |what\ a|(?:an?\ |really\ |very\ |so\ |super\ )+
        (?:great(?!\ dane)|good|helpful|useful|lot\ of|relief|shame))"""
)
_ORDINAL = LazyPattern(
    r"""(?:(?:let's|i'll|we'll)\ (?:go\ with|take|do|use)\ |go\ with\ )?(?:the\ |option\ |number[ ]
      |\#)?
    (?P<which>first|former|1st|1|a|second|2nd|2|b|third|3rd|3|c|middle|last|latter)
    (?:\ (?:one|option|choice))?(?:,?\ (?:please|thanks|i\ think)
      |(?:(?<=one)|(?<=option)),\ .*)?$"""
)
_PLACES = (
    dict.fromkeys(("first", "former", "1st", "1", "a"), 0)
    | dict.fromkeys(("second", "2nd", "2", "b", "middle"), 1)
    | dict.fromkeys(("third", "3rd", "3", "c"), 2)
    | dict.fromkeys(("last", "latter"), -1)
)
_LIST_ITEM = LazyPattern(
    r"""(?m)(?:^[\ \t]*[-*•]|(?:^|\ )\(?(?:\d|[a-c])[.)])\ \**([^\n:*(]{1,80}?)(?=[\n:*(?]|\ -[ ]
      |,?(?:\ or)?\ \(?(?:\d|[a-c])[.)]|$)"""
)
_LAST_OPTION = LazyPattern(
    rf""",?\ or\ (?:{PREPOSITION}\ )?(?P<option>[^?]{{1,60}}?)
      (?P<tail>\ (?:for|as|when|in|across|on|to|with)\ .*?)?[.?]?$"""
)
_QUESTION_LEAD = LazyPattern(
    rf"""(?:.*[,:;\u2014-]\ ?(?=(?:wh\w+|how|any|{AUXILIARY})\b))?(?:(?:and|so|also|but|now)\ )?
    (?:(?:can|could|may)\ (?:you\ (?:tell\ me|confirm|share|let\ me\ know|remind\ me(?:\ of)?)
      |i\ (?:ask|have|get))\ |do\ you\ (?:know|remember)\ (?=your|wh))?"""
)
_TWO_QUESTIONS = LazyPattern(rf",\ (?:and|or)\ (?:{AUXILIARY}|wh\w+|how)\b")
_WHICH_ONE = LazyPattern(r"is\ (?:your\ ([\w ]+?)\ still\ |.+\ your\ ([\w ]+)$)")
_YES_OR_NO = LazyPattern(rf"{AUXILIARY}\ (?!.*\b(?:any|wh\w+|how)\b)")
_PLACE = LazyPattern(r"city|town|country|state|area|region|company")
_ACCEPTS = LazyPattern(
    rf"""(?:(?:{_YES}|ok|okay|great|good|fine|perfect)\b\W*)*(?:let's\ |we'll\ )?
    (?:go\ with|use|do|stick\ with)\ (?:that|it|this)(?:\ one)?\W*$"""
)
_RESTATES = LazyPattern(
    r"""(?:agreed|sounds\ good|good\ idea|makes\ sense),\ (?:let's\ )?
    ((?:use|store|keep|put|go|switch|move|stick|drop|pin)\ [^?]+?)\.?$"""
)
_RECOMMENDS = LazyPattern(
    r"""\b(?:i(?:'d|\ would)?\ (?:recommend|suggest|propose|go\ with|use|pick)
      |we\ (?:could|should)\ (?:use|go\ with))
    \ (?:(?:that\ )?we\ use\ |using\ |going\ with\ )?(?P<what>(?:[^.,;:!?\n(]|\.(?=\w)){2,80}?)
    (?=\ (?:because|since|as|which|-)\ |[,;:!?\n(]|\.(?!\w)|$)"""
)
_PROPOSAL = LazyPattern(
    r"""(?:(?:shall|should)\ (?:we|i)|(?:do\ you\ want|would\ you\ like|want)\ (?:me|us)\ to
      |ok(?:ay)?\ to)\ (.+)"""
)
_INVERTED = LazyPattern(
    rf"({AUXILIARY})\ (you|we|he|she|(?-i:[A-Z])\w+|your\ \w+|the\ \w+|this\ \w+)\b\ ?(.*)"
)
_OPEN = LazyPattern(
    rf"(?P<wh>wh\w+|how)(?P<about>(?:\ [\w-]+){{0,4}}?)(?:'s|\ (?P<aux>{AUXILIARY}))\ (?P<rest>.+)"
)
_STARTS_WITH_PREPOSITION = LazyPattern(rf"{PREPOSITION}\b")
_SETTING = LazyPattern(r"\ (?:in|for|at|on|with|when)\ ")
_ENDS_WITH_PREPOSITION = LazyPattern(rf".*\b(?:{PREPOSITION}|called|named)$")


@dataclass(frozen=True, slots=True)
class _Offer:
    stem: str
    options: list[str]
    tail: str


def last_question(turn: str) -> Span | None:
    """The span of the question that a turn ends on, or nearly ends on."""
    offset = max(0, len(turn) - _TAIL)
    if "?" not in turn[offset:]:
        return None
    for start, end in reversed(sentences(turn[offset:])[-3:]):
        if turn[offset + end - 1] == "?" and end - start < 200:
            return offset + start, offset + end
    return None


def is_short_answer(text: str) -> bool:
    """Whether a sentence says too little to stand without a question."""
    if len(text) > _LONGEST_ANSWER or text.endswith("?"):
        return False
    answer = _bare(text)
    if _ORDINAL.compiled.match(answer):
        return True
    if polar := _POLAR.compiled.match(answer):
        answer = _bare(polar["rest"])
        if not answer:
            return True
    return bool(
        any(letter.isalnum() for letter in answer)
        and not (
            _OWN_CLAUSE.compiled.search(answer)
            or _NO_ANSWER.compiled.match(answer)
            or is_request(answer)
        )
    )


def complete(turn: str, question: Span, reply: str) -> str | None:
    """The statement that `reply` makes in answer to the question in `turn`, if it makes one."""
    asked = straighten(turn[slice(*question)]).rstrip("?")
    asked = asked[_skip(_QUESTION_LEAD, asked) :]
    answer = _bare(reply)
    if _ORDINAL.compiled.match(answer) and (
        (choice := chosen(turn, reply)) or not answer.isdigit()
    ):
        return choice
    if polar := _POLAR.compiled.match(answer):
        return _polar(asked, bool(polar["yes"]), _bare(polar["rest"]))
    if _TWO_QUESTIONS.compiled.search(asked):
        return None
    if offer := _offer(asked):
        return _with_option(offer, answer)
    # Anything but yes or no, said to a yes-or-no question, does not complete it.
    return None if _YES_OR_NO.compiled.match(asked) else _open(asked, answer)


def chosen(turn: str, reply: str) -> str | None:
    """The statement that "the second one" makes of the options in `turn`."""
    ordinal = _ORDINAL.compiled.match(_bare(reply)) if len(reply) <= _LONGEST_ANSWER else None
    return ordinal and _choice(straighten(turn[-_TAIL:]), _PLACES[ordinal["which"].lower()])


def accepted(turn: str, reply: str) -> tuple[str, Span] | None:
    """The decision that "yes, go with that" makes, and the span of the one advice it accepts."""
    restated = _RESTATES.compiled.match(reply)
    if len(reply) > _LONGEST_ANSWER or not (restated or _ACCEPTS.compiled.match(reply)):
        return None
    advice = list(_RECOMMENDS.compiled.finditer(straighten(turn), max(0, len(turn) - _TAIL)))
    if len(advice) != 1:
        return None
    what = swap_persons(advice[0]["what"].replace("*", "").strip())
    if not restated or _ACCEPTS.compiled.match(reply):
        return f"We decided to go with {what}", advice[0].span()
    shared = set(restated[1].lower().split()) & set(what.lower().split()) - FUNCTION_WORDS
    return (f"We decided to {restated[1]}", advice[0].span()) if shared else None


def _skip(pattern: LazyPattern, text: str) -> int:
    match = pattern.compiled.match(text)
    return match.end() if match else 0


def _bare(reply: str) -> str:
    reply = reply[_skip(_FILLER, reply) :]
    reply = reply[_skip(_LEAD, reply) :].rstrip(".! ")
    first, _, rest = reply.partition(" ")
    plain = first.istitle() and first.lower() in common_words() and rest.islower()
    return reply[0].lower() + reply[1:] if plain and first != "I" else reply


def _statement(question: str, *, negated: bool = False) -> str | None:
    """Undo the inversion of a yes-or-no question, and turn it to the speaker's side."""
    match = _INVERTED.compiled.match(question)
    if not match:
        return None
    auxiliary, subject, rest = match[1].lower(), match[2], match[3]
    verb = f" {auxiliary} not" if negated else "" if auxiliary == "do" else f" {auxiliary}"
    if negated and rest.startswith("still "):
        verb, rest = "" if auxiliary == "do" else f" {auxiliary}", f"no longer {rest[6:]}"
    rest = rest if negated else re.sub(r"\b(?:any|ever) ", "", rest)
    return swap_persons(f"{subject}{verb} {rest}".strip())


def _polar(asked: str, agreed: bool, detail: str) -> str | None:
    if proposal := _PROPOSAL.compiled.match(asked):
        said = f"We decided to {swap_persons(proposal[1])}" if agreed else None
    elif detail and not agreed and (role := _WHICH_ONE.compiled.match(asked)):
        return f"My {role[1] or role[2]} is {'now ' * ('still' in asked)}{detail}"
    elif " or " in asked and agreed and not detail:
        said = None
    elif asked.lower().startswith("any "):
        said = f"I have {'' if agreed else 'no '}{asked[4:]}"
    elif agreed and asked.lower().startswith("you"):
        said = swap_persons(re.sub(r", \w+(?: \w+)?$", "", asked))
    else:
        said = _statement(asked, negated=not agreed)
    return f"{said}: {detail}" if said and detail else said


def _choice(turn: str, place: int) -> str | None:
    items = list(_LIST_ITEM.compiled.finditer(turn))
    if len(items) > max(place, 1):
        topic = re.search(
            r"\bfor (?:the|your|our|this) [\w -]{2,40}",
            turn[: items[0].start()] + "." + turn[items[-1].end() :],
            re.I,
        )
        purpose = f" {swap_persons(topic[0][0].lower() + topic[0][1:])}" if topic else ""
        return f"I chose {items[place][1].strip(' .,')}{purpose}"
    for start, end in reversed(sentences(turn)[-3:]):
        if offer := _offer(turn[start:end][:300]):
            return _with_option(offer, offer.options[place]) if place < len(offer.options) else None
    return None


def _offer(sentence: str) -> _Offer | None:
    """Read "... A, B or C ...". The first option is taken to be as long as the last."""
    last = _LAST_OPTION.compiled.search(sentence) if " or " in sentence else None
    if not last:
        return None
    length = last["option"].count(" ") + 1
    *lead, head = sentence[: last.start()].split(", ")
    options = [last["option"]]
    while lead and head.count(" ") < length + 1 and ":" not in head:
        options.insert(0, head)
        head = lead.pop()
    words = head.split(" ")
    cut = max(len(words) - length, head.partition(": ")[0].count(" ") + 1 if ": " in head else 0)
    stem = ", ".join([*lead, " ".join(words[:cut])]).removesuffix(" either")
    return _Offer(f"{stem} ".lstrip(), [" ".join(words[cut:]), *options], last["tail"] or "")


def _with_option(offer: _Offer, option: str) -> str:
    stem, tail = offer.stem, offer.tail
    if not stem:
        return f"I chose {option}{tail}"
    whole = f"{stem[_skip(_QUESTION_LEAD, stem) :]}{option}{tail}"
    if proposal := _PROPOSAL.compiled.match(whole):
        return f"We decided to {swap_persons(proposal[1])}"
    if stem.endswith(": ") and _OPEN.compiled.match(stem):
        return _open(stem[:-2], option)
    decided = re.sub(
        r"\b(?:we|you|I) (?:could|can|might)(?: either)?", "we decided to", whole, flags=re.I
    )
    return _statement(whole) or swap_persons(decided)


def _open(asked: str, answer: str) -> str:
    match = _OPEN.compiled.match(asked)
    if not match:
        topic = swap_persons(re.sub(r"(?i)^(?:any|(?:what|how) about(?: your)?) ", "your ", asked))
        topic = re.sub(r" (?:that )?(?:I|we) (?:should|need to) (?:know|be aware).*", "", topic)
        return f"{topic}: {answer}"
    word, about, rest = match["wh"].lower(), match["about"].strip().lower(), match["rest"]
    auxiliary = (match["aux"] or "is").lower()
    clause = (
        _statement(f"{auxiliary} {rest}") if re.match(r"(?i)(?:you|we|he|she)\b", rest) else None
    )
    if clause is None:
        if (
            word in ("what", "who", "when", "where", "which")
            and not about
            and auxiliary in ("is", "are", "was")
        ):
            subject, called = re.subn(r" (?:called|named)$", "", swap_persons(rest))
            return f"{subject} {auxiliary} {'called ' * called}{answer}"
        if word in ("what", "which") and about and auxiliary in ("is", "are"):
            return _described(about, auxiliary, swap_persons(rest), answer)
        return f"{swap_persons(asked)}: {answer}"
    if job := re.match(r"(he|she) does do(?: for (?:a living|work))?$", clause):
        described = re.match(r"(?i)\w+s (?:an?|the|at|in|for|\w+s)\b", answer)
        return f"{job[1]} {'' if described else 'is '}{answer[0].lower()}{answer[1:]}"
    if re.match(r"I do(?: for (?:a living|work))?$", clause):
        return f"I work as {answer if re.match('(?i)an? ', answer) else with_article(answer)}"
    if _ENDS_WITH_PREPOSITION.compiled.match(clause):
        plain = not about or _PLACE.compiled.search(about)
        return f"{clause} {answer}" if plain else f"{clause} {answer} ({about})"
    if word == "where" and not _STARTS_WITH_PREPOSITION.compiled.match(answer):
        return f"{clause} {'at' if clause.endswith(('work', 'study')) else 'in'} {answer}"
    if word == "how" and about.startswith("many "):
        return f"{clause} {answer}" if " " in answer else f"{clause} {answer} {about[5:]}"
    if about == "old" and answer.isdigit():
        return f"{clause} {answer} years old"
    if word in ("what", "which") and about:
        return f"The {about} {clause} is {answer}"
    if about == "long" and not _STARTS_WITH_PREPOSITION.compiled.match(answer):
        return f"{clause} for {answer}"
    if word == "what" and (setting := _SETTING.compiled.search(clause)):
        return f"{clause[: setting.start()]} {answer}{clause[setting.start() :]}"
    return f"{clause} {answer}" if word != "why" and clause[-1].isalpha() else f"{clause}: {answer}"


def _described(about: str, verb: str, rest: str, answer: str) -> str:
    """Answer "Which `about` is `rest`?"."""
    if _ENDS_WITH_PREPOSITION.compiled.match(rest):
        subject, _, preposition = rest.rpartition(" ")
        return f"{subject} {verb} {preposition} {answer}"
    link = "of" if rest.startswith(("my ", "the ")) else f"that {verb}"
    return f"The {about} {link} {rest} {verb} {answer}"
