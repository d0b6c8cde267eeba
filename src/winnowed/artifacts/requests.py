"""What a person's turn asks for: a new piece of work, a change to one, or only an answer."""

import re
from dataclasses import dataclass

from winnowed.domain.artifacts import ArtifactKind
from winnowed.text.clipping import capitalised, clip
from winnowed.text.patterns import LazyPattern, any_of

_KINDS: dict[ArtifactKind, str] = {
    "code": r"""code function method class script program query component module endpoint handler
        decorator hook regex macro dockerfile makefile config(?:uration)? workflow test middleware
        parser plugin snippet stylesheet""",
    "design": r"""design architecture spec(?:ification)? rfc adr prd schema api data~model
        blueprint wireframe diagram requirements""",
    "plan": r"""plan itinerar(?:y|ie) roadmap schedule timetable agenda checklist budget timeline
        strateg(?:y|ie) curriculum syllabus routine programme runbook playbook outline rota menu""",
    "document": r"""e-?mail letter note memo message repl(?:y|ie) report essay article post tweet
        poem haiku sonnet song lyrics stor(?:y|ie) chapter scene speech toast eulogy proposal pitch
        readme changelog documentation doc(?:ument)? polic(?:y|ie) contract agreement resume résumé
        cv bio(?:graphy)? description advert(?:isement)? ad announcement invitation newsletter
        press~release abstract paragraph caption blurb complaint post-?mortem minutes
        statement template questionnaire survey quiz faq presentation draft""",
}
WORK = "(?:" + "|".join(f"(?P<{kind}>{any_of(nouns)})" for kind, nouns in _KINDS.items()) + ")s?"
_ANSWER = any_of(
    """tip idea suggestion recommendation advice example explanation reason option way step fact
    overview comparison name resource pro hint pointer insight information detail answer list
    breakdown"""
)
FILE_NAME = r"""(?:[\w.-]{1,60}/){0,8}(?:[\w-]{1,60}(?:\.[\w-]{1,20}){0,2}\.(?:py|[jt]sx?|go|rs|rb
    |java|kt|swift|cs|cpp|c|h|php|sh|sql|ya?ml|toml|json|tf|html|s?css|vue|md|ini|conf|lua|proto)
    |(?-i:Dockerfile|Makefile))\b"""

# A verb asks for something only at the start of a clause, or after a polite lead-in.
_ASKING = r"""(?:(?:^|[.!?:;,\n])\W{0,4}(?:(?:ok(?:ay)?|now|and|also|then|so|just|next)\ ){0,2}
    |\b(?:please|pls|kindly|let'?s|help\ (?:me|us)(?:\ to)?|(?:need|want|like)\ you\ to
    |(?:can|could|would|will)\ (?:you|u|we))\ (?:(?:also|now|just|please|quickly|maybe)\ )?)"""
_COMPOSE = any_of("write(?:~up)? draft compose implement design outline sketch plan reply respond")
_PROVIDE = any_of(
    r"""create make generate build prepare produce develop devise craft give provide add set~up code
    put come~up~with draw~up map~out whip~up lay~out formulate scaffold
    (?:turn|convert)~[^.?!\n]{1,40}?~into"""
)
_CREATE = LazyPattern(
    rf"""(?:{_ASKING}(?:(?P<compose>{_COMPOSE})|{_PROVIDE})
        |\b(?:i|we)(?:\ also)?(?:\ need|\ want|'d\ like|\ would\ like)(?=\ an?\ )
        |\bwhat\ (?:would|might)(?=\ an?\ [^.?!\n]{{1,80}}look\ like))
    \ (?:(?:me|us)\ )?(?P<object>(?:[^.?!\n]|\.(?=\w)){{2,100}})"""
)
_BARE_ORDER = LazyPattern(
    rf"""^(?:(?:and|now|also|next),?\ )*(?P<object>(?:an?|another|(?:one|two|three)-\w+|short|quick)
    \ (?:[\w-]+\ ){{0,3}}{WORK}\ (?:for|to|about|that|with|on)\ [^.?!\n]{{2,80}})"""
)
HEAD_OF_PHRASE = rf"\b(?!\ {_ANSWER}s?\b)"
"""Follows a noun that is not a mere modifier, as "caption" is in "caption ideas"."""
_FIRST_NOUN = LazyPattern(rf"\b(?:{WORK}{HEAD_OF_PHRASE}|{_ANSWER}s?\b)")
_COMPARATIVE = any_of(
    r"""shorter longer simpler punchier friendlier warmer firmer tighter funnier clearer snappier
    (?:more|less)~(?!about|of|on|than|info|detail)\w+
    too~(?:long|short|formal|casual|wordy|vague)"""
)
_CHANGE = any_of(
    r"""re-?write revise rework redo rephrase reword refactor update change edit amend adjust tweak
    modify fix correct improve polish proofread tidy tighten shorten lengthen trim condense simplify
    expand extend translate add include insert mention incorporate remove drop delete cut lose swap
    replace rename move reorder revert optimi[sz]e convert try~again take~.{1,40}?~out leave~out
    (?:make|keep)~(?:it|them|that|this|the)"""
)
_EDIT = LazyPattern(
    rf"""{_ASKING}{_CHANGE}\b | ^[^?]{{0,40}}\b{_COMPARATIVE}\b[^?]{{0,40}}$
    | \b(?:can|could)\ (?:it|that|this|the\ \w+)\ be\b
    | \b(?:another|new|\w+er)\ (?:version|draft)"""
)
_EDITED = LazyPattern(
    r"""\b(?:i|we)(?:'ve|\ have)?\ (?:changed|updated|revised|edited|rewrote|removed|added|cut)\b
    | \b(?:updated|revised|latest)\ (?:version|revision|draft)\b"""
)
_REPEAT = LazyPattern(
    r"""\b(?:remind\ me|(?:show|paste|print|send|give|display|read)\b[^.?!\n]{1,60}
    \b(?:again|once\ more|back)|(?:show|pull\ up|bring\ up|find|retrieve|repeat)\ (?:me\ )?
    (?:the|my|our|that)|what\ (?:was|were)\ (?:in\ )?(?:the|my|our)|what\ did\ (?:we|you|i))\b"""
)
_LEARN = LazyPattern(
    rf"""(?:^|[.!?,\n]\ *|\band\ )(?:what|why|how|when|where|which|who|is|are|does|do|should)\b
    | \b(?:explain|describe|compare|summari[sz]e|recommend|suggest|teach|tell\ me)\b
    | \b(?:tips|advice|ideas|suggestions|examples?|pros\ and\ cons)\b | \bany\ {_ANSWER}"""
)
_MENTION = LazyPattern(
    rf"""\b(?:the|that|this|my|our|your)\ (?:[\w'-]{{1,30}}\ ){{0,3}}{WORK}\b
    | (?<![\w./-]){FILE_NAME}"""
)
_ARTICLE = LazyPattern(r"^(?:an?|the|some|another|my|our)\ | ,.* | \ for\ me\b.* | \ please\b.*")
_THANKS = LazyPattern(
    r"""^(?:(?:thanks|thank\ you|great|good(?:\ points?)?|nice|lovely|perfect|ok(?:ay)?|hi|hello)
    [,.!]+\ +)+"""
)
_HEAD_CHARS, _TAIL_CHARS = 600, 300
_LABEL_CHARS, _REASON_CHARS = 80, 300


@dataclass(frozen=True, slots=True)
class WorkRequest:
    creates: bool = False
    edits: bool = False
    repeats: bool = False
    """It asks to see something again."""
    learns: bool = False
    """It asks for an explanation or for advice."""
    kind: ArtifactKind | None = None
    label: str = ""
    reason: str = ""
    mentions: tuple[str, ...] = ()
    """Phrases that may name an artifact, such as "the migration plan"."""


def read_request(prose: str) -> WorkRequest:
    """Read a turn, without its code. A request sits at either end of a long paste."""
    text = prose.strip().replace("’", "'")
    if len(text) > _HEAD_CHARS + _TAIL_CHARS:
        text = f"{text[:_HEAD_CHARS]}\n…{text[-_TAIL_CHARS:]}"
    order = _order(text)
    repeats = bool(_REPEAT.compiled.search(text))
    edits = bool(_EDIT.compiled.search(text))
    # "Add a workflow" orders a new thing; "write a shorter version" changes an old one.
    creates = order is not None and not repeats
    return WorkRequest(
        creates=creates,
        edits=edits,
        repeats=repeats and not edits,
        learns=not creates and not edits and bool(_LEARN.compiled.search(text)),
        kind=order[0] if order else None,
        label=order[1] if order and creates else "",
        reason=clip(_THANKS.compiled.sub("", prose.strip()[:_HEAD_CHARS]), _REASON_CHARS),
        mentions=tuple(found[0] for found in _MENTION.compiled.finditer(text)),
    )


def reports_edit(lead_in: str) -> bool:
    """Whether someone says that what follows is their own change."""
    return bool(_EDITED.compiled.search(lead_in))


def kind_named(found: re.Match[str]) -> ArtifactKind | None:
    """The kind of the noun that a pattern with `WORK` in it matched."""
    return next((kind for kind in _KINDS if found[kind]), None)


def _order(text: str) -> tuple[ArtifactKind | None, str] | None:
    """The kind and name of the new work that the text orders, if it orders any."""
    for found in _CREATE.compiled.finditer(text):
        wanted, verb = found["object"], (found["compose"] or "").lower()
        noun = _FIRST_NOUN.compiled.search(wanted)
        kind = kind_named(noun) if noun else None
        if noun and kind and not verb:
            # In "make the plan shorter" and "add a line to my letter", the work already exists.
            before = wanted[: noun.start()].lower().split()
            if len(before) > 5 or {"the", "it", "my", "our", "that", "this"}.intersection(before):
                continue
        if kind or (verb and not noun):
            return kind or _kind_of_verb(verb), _label(wanted)
    bare = _BARE_ORDER.compiled.match(text)
    return (kind_named(bare), _label(bare["object"])) if bare else None


def _kind_of_verb(verb: str) -> ArtifactKind | None:
    kinds: dict[str, ArtifactKind] = {"design": "design", "plan": "plan", "implement": "code"}
    return kinds.get(verb)


def _label(wanted: str) -> str:
    return capitalised(clip(_ARTICLE.compiled.sub("", wanted), _LABEL_CHARS))
