"""A session's sentences, each marked with the part that it plays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from winnowed.domain.messages import Message
from winnowed.episodes.material import Material
from winnowed.text.clipping import capitalised, clip
from winnowed.text.patterns import LazyPattern, any_of
from winnowed.text.screening import Foreign, screen
from winnowed.text.sentences import sentences
from winnowed.text.terms import terms

Part = Literal["decision", "pending", "question", "proposal", "assent", "done", "statement"]

READ_CHARS = 2_000
"""From each end of a long message. Its middle is a paste, or the body of an answer."""
LINE_CHARS = 220

_NOT_SPEECH = LazyPattern(r"(?ms)^[\ \t]{0,8}```.*?(?:^[\ \t]{0,8}```|\Z)|^[>|\#][^\n]*")
_TRACE = LazyPattern(
    r"""(?m)^(?:[\ \t]{1,12}(?:at\ [^\n]*:\d+\)?|File\ "[^\n]*)|Traceback\ \([^\n]*)$"""
)
_INTERJECTION = any_of(
    r"""ok(?:ay)? so well right alright great good cool nice perfect thanks thank~you hi hey hello
    oh hmm+ um+ ugh lol omg no nope (?:hmm+~)?actually~no (?:scrap|scratch)~that
    also anyway actually yeah yes yep sure fine agreed btw by~the~way sounds~good makes~sense
    good~(?:point|idea|call|morning) got~it wow plus look well~done (?:hi|hey|hello|thanks)~\w+"""
)
_FILLER = LazyPattern(
    rf"^(?:[-*•,;]\ |\d\d?[.)]\ |{_INTERJECTION}\ ?[,.!:—]+\ *|(?:ok(?:ay)?|so|and|but|also)\ )+"
)
_PENDING = LazyPattern(
    r"""\b(?:still\ (?:need|have\ to|has\ to|to\ be|open|unclear|unsure|waiting|deciding|don't)
    |(?:have|has|had)(?:n't|\ not)\ (?:yet\ )?(?:\w+\ ){0,4}(?:yet|decided|settled|chosen|picked
    |agreed|(?:figured|worked|sorted)\ out)|yet\ to|not\ (?:yet\ )?(?:sure|decided|settled|resolved)
    |undecided|unresolved|tbd|to-?do|open\ (?:question|issue|point|item)|(?:is|remains|stays)\ open
    |action\ item|next\ step|follow[-\ ]up|revisit|come\ back\ to|get\ back\ to|circle\ back
    |(?:need|have)\ to\ (?:decide|figure|work\ out|check|ask|confirm|find\ out|look\ into|choose)
    |(?:park|table|postpone|defer)\ (?:that|this|it|the)|up\ in\ the\ air|remains\ to\ be
    |waiting\ (?:on|for)|blocked\ (?:on|by)|remind\ me\ to|can't\ decide|don't\ know\ yet
    |(?:'ll|will|let's|can|should|leave)\ [^.?!]{0,70}\b(?:later|tomorrow|next\ (?:time|week)
    |another\ (?:day|time))|^not\ (?:today|now|yet))\b"""
)
_DECISION = LazyPattern(
    r"""\b(?:(?:i|we|team|they)(?:'ve|\ have|\ has)?\ (?:\w+ly\ |all\ |both\ )?(?:decided|agreed
    |chose|chosen|picked|opted|settled\ on|went\ with|landed\ on|ruled\ out)
    |(?:let's|(?:i|we)(?:'ll|\ will|'re\ going\ to|\ are\ going\ to|'m\ going\ to))\ (?:just\ )?
    (?:go\ (?:with|for|ahead)|use|stick|pick|choose|switch|adopt|drop|skip|book|ship|deploy)
    |(?:let's|we'll|we\ will)\ (?:keep|take|stay|move|launch|host|store|do\ the)
    |(?:'re|'m|\ are|\ am)\ (?:going|sticking)\ with|it's\ (?:decided|settled)
    |final\ (?:call|decision|answer|choice)|(?:the|my|our)\ decision\ is)\b
    | ^(?:decision|decided|agreed):| \w\ it\ is(?:,?\ then)?[.!]*$"""
)
_HEDGED = LazyPattern(r"^(?:if|suppose|maybe|perhaps|what\ if)\b|\b(?:whether|might)\b")
_PROPOSAL = LazyPattern(
    r"""\bi(?:'d|\ would)?\ (?:recommend|suggest|propose|go\ with)|^(?:how|what)\ about\b
    |\b(?:shall|should)\ we\b|\bwe\ (?:could|should)\b|\bbest\ (?:option|choice|fit|bet)\b"""
)
_ASSENT = LazyPattern(
    r"""(?:(?:ok(?:ay)?|yes|yeah|great|perfect)\W+)*(?:sounds\ (?:good|great)|agreed|deal
    |(?:let's\ )?(?:go\ with|use)\ (?:it|that|this)|let's\ do\ (?:it|that|this)
    |(?:yes|yep|yeah|sure)(?:,?\ please)?(?=\W*$)|go\ (?:ahead|for\ it)|do\ (?:it|that)
    |(?:that\ )?works\ for\ me)\W*(?:$|[,.!])"""
)
_SCRAP = LazyPattern(r"\b(?:scrap|scratch|forget)\ that(?:[,.!]|$)|\bon\ second\ thoughts?\b")
_DONE = LazyPattern(r"\b(?:done|fixed|finished|resolved|sorted|solved|confirmed|booked|sent)\b")
_REPORT = LazyPattern(
    r"""^i(?:'ve|\ have)?\ (?:(?:just|also|now)\ )?(?!(?:need|wonder|notic|want|hop)\w*ed\b)
    (?:\w{2,}ed|sent|set|made|wrote|rewritten|rewrote|found|built)\b
    |\b(?:fixed|solved|resolved)\ (?:it|that|this)\b|\b(?:root\ cause|was\ caused\ by)\b
    |^(?:added|fixed|removed|changed|updated|wrote|created|renamed|moved|switched|replaced|deleted
    |implemented|bumped|reverted|migrated|refactored)\ | ^(?:[\w./-]+\ ){1,3}(?:is\ now|now\ \w+s)\b
    |^the\ (?:failure|error|bug|problem|cause|fix)\ (?:is|was|comes|came)\b"""
)
_UNMARKED_QUESTION = LazyPattern(
    r"""(?:(?:what|where|when|why|who|how|which)\ (?:should|do|does|did|can|could|would|is|are)
    |(?:can|could|shall|should|would)\ (?:i|we|you))\b[^.!]*$"""
)
_SMALL_TALK = LazyPattern(
    r"""(?:thank|you're\ welcome|good\ to\ (?:see|hear)|how\ (?:are|have)\ you|how's\ it\ going
    |(?:see|talk\ to)\ you|bye|have\ a\ (?:good|great|nice)|let\ me\ know|feel\ free|hope\ th
    |that(?:'s|\ is|\ sounds)\ (?:so\ |really\ )?(?:all|great|good|awesome|amazing|helpful)
    |(?:it's\ |so\ )?(?:great|good|nice|glad)\ to\b|(?:that\ [\w\ ]{1,30})?sounds\ |congrat
    |since\ we\ last|long\ time\ no|i'm\ (?:so\ )?(?:proud|glad|happy|stoked)\b|i\ appreciate
    |looks\ (?:fine|good|great)\W*$|(?:i\ )?(?:need\ to|have\ to|gotta)\ (?:run|go|dash)(?:,|\W*$)
    |here(?:'s|\ is|\ are)|anything\ else|is\ there\ anything)"""
)


@dataclass(frozen=True, slots=True)
class SessionSentence:
    message: Message
    text: str
    part: Part
    terms: frozenset[str]

    @property
    def by_person(self) -> bool:
        return self.message.role == "user"

    @property
    def line(self) -> str:
        """As an episode quotes it, under the speaker's name unless that is the owner."""
        name = None if self.message.owner else self.message.name
        text = clip(self.text, LINE_CHARS)
        return f"{name}: {text}" if name else text

    @property
    def speaker(self) -> str:
        said = self.message
        return "The user" if said.owner else said.name or f"The {said.role}"

    @property
    def is_outcome(self) -> bool:
        """Whether an assistant says what it did or found."""
        return self.message.role == "assistant" and bool(_REPORT.compiled.search(self.text))

    @property
    def asks(self) -> bool:
        return self.text.endswith(("?", "？"))


def remarks_in(material: Material) -> list[SessionSentence]:
    """What people and assistants said, without pleasantries, code or the bodies of artifacts."""
    holds_work = {key for work in material.works for key in work.message_keys}
    found: list[SessionSentence] = []
    for message in material.messages:
        if message.role == "tool" or (message.key in holds_work and message.role != "user"):
            continue
        text = message.text.partition("\n")[0] if message.key in holds_work else message.text
        text = text.replace("’", "'")
        for sentence in _sentences(_typed(text) if message.role == "user" else text):
            if message.role == "user" and _SCRAP.compiled.search(sentence):
                _drop_last_proposal(found, message)
            words = capitalised(_FILLER.compiled.sub("", sentence).replace("**", "").strip())
            if _UNMARKED_QUESTION.compiled.match(words) and words[-1].isalnum():
                words += "?"
            part = "assent" if _ASSENT.compiled.match(sentence) else _part_of(words)
            topic = frozenset(terms(words))
            if part == "assent" or (topic and not _SMALL_TALK.compiled.match(words)):
                found.append(SessionSentence(message, words, part, topic))
    return found


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of the smaller set of terms that the other has too."""
    return len(one & other) / max(1, min(len(one), len(other)))


def distinct(
    remarks: Sequence[SessionSentence], limit: int, taken: Sequence[SessionSentence] = ()
) -> list[SessionSentence]:
    """The first few that repeat neither each other nor what is already taken."""
    kept: list[SessionSentence] = []
    for remark in remarks:
        if len(kept) == limit:
            break
        if all(overlap(remark.terms, other.terms) < 0.8 for other in (*taken, *kept)):
            kept.append(remark)
    return kept


def _drop_last_proposal(remarks: list[SessionSentence], scrapping: Message) -> None:
    """Remove the idea that its speaker has just taken back."""
    for place in reversed(range(len(remarks))):
        said = remarks[place].message
        if scrapping.position - said.position > 2:
            break
        is_own = (said.role, said.name) == (scrapping.role, scrapping.name)
        if is_own and remarks[place].part in ("proposal", "decision"):
            del remarks[place]
            break


def _typed(text: str) -> str:
    """A user's turn without the heartbeats, reminders and recalled memory that a harness adds."""
    own = (part for part in screen(text) if part.foreign in (None, Foreign.PASTED))
    return "\n".join(text[part.start : part.end] for part in own)


def _sentences(text: str) -> Iterator[str]:
    speech = _TRACE.compiled.sub("", _NOT_SPEECH.compiled.sub("", text))
    is_long = len(speech) > 2 * READ_CHARS
    head = speech[:READ_CHARS] if is_long else speech
    spans = sentences(head)
    yield from (head[start:end] for start, end in (spans[:-1] if is_long else spans))
    if is_long:
        tail = speech[-READ_CHARS:]
        yield from (tail[start:end] for start, end in sentences(tail)[1:])


def _part_of(sentence: str) -> Part:
    asks = sentence.endswith(("?", "？"))
    if _PENDING.compiled.search(sentence) and not asks:
        return "pending"
    if _PROPOSAL.compiled.search(sentence) and not _DECISION.compiled.search(sentence):
        return "question" if asks and not sentence.startswith(("How", "Shall")) else "proposal"
    if asks:
        return "question"
    if _DECISION.compiled.search(sentence) and not _HEDGED.compiled.search(sentence):
        return "decision"
    return "done" if _DONE.compiled.search(sentence) else "statement"
