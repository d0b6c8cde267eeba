"""Which passages of a message may be work products? Pure rules over the turn and its request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from winnowed.artifacts.bodies import Code, Parts, heading_of, split_message
from winnowed.artifacts.requests import (
    HEAD_OF_PHRASE,
    WORK,
    WorkRequest,
    kind_named,
    read_request,
    reports_edit,
)
from winnowed.domain.artifacts import ArtifactKind
from winnowed.domain.messages import Message
from winnowed.text.clipping import capitalised, clip
from winnowed.text.patterns import LazyPattern

MIN_BODY_CHARS = 60
MIN_CODE_LINES = 3
LONG_CODE_LINES = 25
"""Code this long is a work product even where it answers a "how do I" question."""
MAX_DRAFTS = 20

_PRESENTS = LazyPattern(
    rf"""\b(?:here(?:['’]s|\ is)|below\ is|i(?:['’]ve|\ have)?\ (?:drafted|written|wrote|prepared
    |put\ together)(?:\ \w+){{0,3}}?)\ (?:an?|the|your|my|our)
    \ (?P<name>(?:(?!of\b|for\b|to\b|on\b)[\w-]+,?\ ){{0,3}}{WORK}{HEAD_OF_PHRASE}
    [^.:!?\n]{{0,60}})"""
)
_OWN_WORK = LazyPattern(
    rf"""\b(?:(?:here(?:['’]s|\ is)|this\ is|below\ is|sharing|attached\ is|review|check|polish
    |proofread|edit|improve|feedback\ on|look\ at)\ (?:my|our)|(?:i|we)(?:['’]ve|\ have)?
    \ (?:wrote|written|drafted|made|put\ together)\ (?:an?|this|the)|(?:the|an?)(?=\ [^.\n]{{1,40}}
    \ (?:i|we)(?:['’]ve|\ have)?\ (?:wrote|written|drafted|been\ working)))
    \ (?P<name>(?:[\w-]+\ ){{0,3}}?{WORK}\b[^.,:!?\n]{{0,60}})"""
)
_SOMEONE_ELSES = LazyPattern(
    r"\b(?:sent|forwarded|received|got\ this|found|from\ (?:my|the|an?|our)|summari[sz]e)\b"
)
_TITLED_WORK = LazyPattern(rf"(?:^|\ ){WORK}(?:$|\ ?[:,(–—-]|\ (?:for|v\d))")
_LETTER = LazyPattern(
    r"""(?s)(?:\**subject:|(?:dear|hi|hello|to\ whom)\b[^\n]{0,40},[\ \t]*\n)
    .*\n(?:(?:best|kind|warm)?\ ?(?:regards|wishes)|best|sincerely|yours\ \w+|thanks|cheers),"""
)
_ASKS_FIRST = LazyPattern(
    r"""\b(?:i(?:['’]ll|['’]d)?\ need\ (?:to\ (?:know|ask)|(?:some|a\ \w+)\ (?:more|info|detail))
    |(?:a\ few|some|the\ following)\ (?:quick\ )?questions\ (?:first|to|before|so)
    |(?:could|can)\ you\ (?:please\ )?(?:tell\ me|provide|share|answer)|please\ answer)"""
)
_DECLINES = LazyPattern(
    r"""(?:i(?:['’]m|\ am)\ (?:sorry|afraid|unable|not\ able)|sorry|as\ an\ ai|unfortunately
    |i\ (?:apologi[sz]e|can(?:no|['’])t|don['’]t\ have|won['’]t))\b
    | .{0,300}\b(?:could|can)\ you\ (?:please\ )?(?:provide|tell\ me|share|give\ me|clarify)
    | .{0,300}\b(?:i(?:['’]ll|\ will|\ would)?\ need\ (?:some\ |a\ few\ |a\ bit\ )?more
        |please\ (?:provide|share|paste))"""
)


@dataclass(frozen=True, slots=True, kw_only=True)
class ArtifactDraft:
    """A passage that is a work product, or would be if it revised one."""

    message: Message
    text: str
    kind: ArtifactKind
    standalone: bool
    """It is a work product even if no earlier one is like it."""
    heading: str = ""
    is_file: bool = False
    request: WorkRequest
    asked_in: Message
    """The turn that holds the request: an earlier one, or the message itself."""


@dataclass(frozen=True)
class SplitMessage:
    """A message, read once and only as far as is needed."""

    message: Message

    @cached_property
    def parts(self) -> Parts:
        return split_message(self.message.text)

    @cached_property
    def request(self) -> WorkRequest:
        return read_request(self.parts.talk) if self.message.role == "user" else WorkRequest()


def drafts_in(turn: SplitMessage, before: Sequence[SplitMessage]) -> list[ArtifactDraft]:
    """The drafts in a person's or an assistant's turn, given the turns that led up to it."""
    asked = turn if turn.message.role == "user" else _prompt(before) or turn
    code = _code_drafts(turn, asked)
    is_mostly_code = sum(len(block.text) for block in turn.parts.code) > len(turn.message.text) / 2
    if code and (is_mostly_code or asked.request.kind in (None, "code")):
        return code[:MAX_DRAFTS]
    prose = _own_draft(turn) if turn.message.role == "user" else _written_draft(turn, asked)
    return [prose] if prose and (prose.standalone or not code) else code[:MAX_DRAFTS]


def _prompt(before: Sequence[SplitMessage]) -> SplitMessage | None:
    """The turn that is being answered. An order stands while the assistant asks about it."""
    people = [place for place, turn in enumerate(before) if turn.message.role == "user"]
    if not people:
        return None
    last = before[people[-1]]
    if len(people) > 1 and not (last.request.creates or last.request.learns):
        order, *replies = before[people[-2] : people[-1]]
        if order.request.creates and replies and all(_holds_back(t.parts) for t in replies):
            return order
    return last


def _holds_back(parts: Parts) -> bool:
    """Whether a reply declines, or asks questions, instead of delivering."""
    body = parts.body
    asks = body.endswith("?") and len(body) < 400 and "\n" not in body
    interviews = body.count("?") > 2 and bool(_ASKS_FIRST.compiled.search(parts.talk[:700]))
    declines = len(body) < 900 and bool(_DECLINES.compiled.match(body))
    return not parts.code and (asks or interviews or declines)


def _code_drafts(turn: SplitMessage, asked: SplitMessage) -> list[ArtifactDraft]:
    """A draft for each named file, and one for the rest of the message's main language."""
    files = {block.file: block for block in sorted(turn.parts.code, key=lambda b: len(b.text))}
    blocks = [block for block in turn.parts.code if block.file and files[block.file] is block]
    if not blocks and (main := files.get("")):
        same = [block for block in turn.parts.code if block.language == main.language]
        blocks = [replace(main, text="\n\n".join(block.text for block in same))]
    return [
        ArtifactDraft(
            message=turn.message,
            text=block.text,
            kind="code",
            standalone=_is_work(block, asked.request, turn.message.role == "user"),
            heading=block.file or block.defines,
            is_file=bool(block.file),
            request=asked.request,
            asked_in=asked.message,
        )
        for block in blocks
        if block.lines >= MIN_CODE_LINES or (asked.request.kind == "code" and len(block.text) > 40)
    ]


def _is_work(block: Code, request: WorkRequest, by_person: bool) -> bool:
    whole = bool(block.file or block.defines or block.text.startswith("#!"))
    if by_person:
        return block.lines > MIN_CODE_LINES and (whole or bool(request.mentions))
    if request.learns:
        return whole and block.lines >= LONG_CODE_LINES
    return request.creates or whole or block.lines > MIN_CODE_LINES + 1


def _written_draft(turn: SplitMessage, asked: SplitMessage) -> ArtifactDraft | None:
    body, request = turn.parts.body, asked.request
    if len(body) < MIN_BODY_CHARS or _holds_back(turn.parts):
        return None
    heading = heading_of(body)
    presented = _PRESENTS.compiled.search(turn.parts.lead_in)
    named = presented or _TITLED_WORK.compiled.search(heading)
    kind = kind_named(named) if named else None
    is_letter = bool(_LETTER.compiled.match(body))
    # Prose that answers an order for code is about the code; so is "here is the function".
    ordered = request.creates and request.kind != "code"
    offered = kind not in (None, "code") and (not request.learns or bool(presented and heading))
    if presented and not request.label and not request.edits:
        request = replace(request, label=capitalised(clip(presented["name"], 80)))
    return ArtifactDraft(
        message=turn.message,
        text=body,
        kind=_prose_kind(request.kind or kind),
        standalone=ordered or offered or is_letter,
        heading=heading,
        request=request,
        asked_in=asked.message,
    )


def _own_draft(turn: SplitMessage) -> ArtifactDraft | None:
    """Work that a person pastes: introduced as their own, or titled as a work product."""
    text = turn.message.text
    lead_in, body = turn.parts.lead_in, turn.parts.body
    if not lead_in and not text.startswith(("#", "**")):
        lead_in, _, body = text.partition("\n" if "\n" in text[:400] else ": ")
    body = body.strip()
    if len(body) < MIN_BODY_CHARS or len(lead_in) > 400:
        return None
    own, heading = _OWN_WORK.compiled.search(lead_in), heading_of(body)
    titled = _TITLED_WORK.compiled.search(heading)
    named = own or (None if _SOMEONE_ELSES.compiled.search(lead_in) else titled)
    if not named and "\n" not in body:
        return None
    request = read_request(lead_in)
    label = capitalised(clip(own["name"], 80)) if own else ""
    return ArtifactDraft(
        message=turn.message,
        text=body,
        kind=_prose_kind(kind_named(named) if named else None),
        standalone=named is not None,
        heading=heading,
        request=WorkRequest(
            edits=reports_edit(lead_in),
            label=label,
            reason=request.reason,
            mentions=request.mentions,
        ),
        asked_in=turn.message,
    )


def _prose_kind(named: ArtifactKind | None) -> ArtifactKind:
    return "document" if named is None or named == "code" else named
