"""Find the parts of a message that markup shows are not in its author's own voice."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from winnowed.text.patterns import LazyPattern, any_of
from winnowed.text.sentences import trim


class Foreign(StrEnum):
    """Why a stretch of a message is not the speaker's own statement."""

    HARNESS = "text added by the agent's harness"
    ECHO = "recalled memory echoed back"
    CODE = "code, a log or tool output"
    PASTED = "quoted or pasted text"


@dataclass(frozen=True, slots=True)
class Region:
    start: int
    end: int
    foreign: Foreign | None = None


_MAY_HOLD_MORE = LazyPattern(r"[\n:<\[`~]|--")
_TAG = LazyPattern(r"<(/?)([a-z][\w:.-]{0,60})(?:\s[^<>]{0,400})?>")
# Tags that wrap or decorate the user's own words.
_OWN_WORDS = LazyPattern(
    r"""(?:user|human)(?:[_-]?(?:query|message|input|prompt|request|text))?|query|message
      |question|task|feedback|answer"""
    r"|speak|b|i|u|p|a|em|strong|span|br|li|ul|code|kbd"
)
_MEMORY_TAG = LazyPattern(r"memor|recall|retriev|profile|facts")
_HARNESS_TAG = LazyPattern(r"[_-]|system|memor|context|instruction")
_FENCE = LazyPattern(r"(?s)(```|~~~).*?(?:\1|\Z)|-----BEGIN\ .*?(?:-----END[^\n]*|\Z)")
_CHAT_MARKUP = LazyPattern(
    r"""(?s)<\|(?:im_start\|>|start_header_id\|>)?(?:system|assistant|developer|tool)\b
      .*?(?:<\|(?:im_end|eot_id|end)\|>|(?=<\|user\|>)|\Z)
    | <<SYS>>.*?(?:<</SYS>>|\Z) | \[/INST\].*?(?=\[INST\]|\Z) | \[INST\] | <\|\w{1,20}\|>
      (?:user\b)?"""
)
_BRACKET_BLOCK = LazyPattern(r"\[(/?)([a-z][a-z _-]{2,30})\]")
_ATTACHMENT = LazyPattern(
    r"\[(?:photo|image|picture|video|audio|file|attach\w+|sticker|media)\b[^\[\]]{0,400}\]"
)
_LINE = LazyPattern(r"[^\n]+")
_MACHINE_LINE = LazyPattern(
    r"""\s{0,40}(?:
      \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d | \[?\d\d:\d\d:\d\d
    | (?-i:\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|PASSED|FAILED|HEARTBEAT\w*)\b[\]:\ ])
    | (?-i:Traceback\ \(|File\ ".*",\ line|at\ [\w.$<>]+\ ?\(.*\)$|[\w.]+(?:Error|Exception):)
    | /[a-z][\w:-]*(?:\ \S+)?\s*$ | [$%]\ [a-z./] | >>>\  | \w+@[\w.-]+:\S*[$\#]
      | npm\ (?:WARN|ERR) | diff\ --git | @@\ -
    | (?-i:(?:export\ )?[A-Z][A-Z0-9_]+=) | (?-i:(?:GET|POST|PUT|DELETE)\ /)
    | (?-i:(?:def|class|func|fn|function)\ \w+\ ?[({:] | from\ [\w.]+\ import\ | import\ [\w.]+;?$)
    | (?-i:(?:const|let|var)\ \w+\ ?[=:] | SELECT\ .*\ FROM\ | INSERT\ INTO\ | \#include)
    | [\w.\[\]]{1,80}\ [+:]?=\ \S | // | /\* | \|.*\|\s*$ | [{}\[\]()]+[,;]?\s*$ | [{\[]\s*["{]
    | "[\w-]+":\ | https?://\S+$ | \#{1,6}\ | \[[^\]\n]{3,200}\]\s*$
    )"""
)
_ROLE_LINE = LazyPattern(
    rf"""(?m)^[\#*\[\ ]{{0,5}}(?:(?P<own>{any_of("user human")})|
    {any_of("system assistant ai bot developer tool chatgpt")})
      (?:\ (?:prompt|message))?[*\]]{{0,2}}:"""
)
_INDENTED_CODE = LazyPattern(r"(?:\ {4}|\t).*[=(){};]|.*(?:[{}]|\);)\s*$")


def screen(text: str) -> list[Region]:
    """Cut a message into regions, in order; those with no `foreign` mark are the speaker's own."""
    regions = [Region(0, len(text))]
    if not _MAY_HOLD_MORE.compiled.search(text) and not _kind_of_line(text):
        return regions
    for check in (
        _fences,
        _chat_markup,
        _tags,
        _bracket_blocks,
        _attachments,
        _role_blocks,
        _lines,
    ):
        regions = [
            part
            for region in regions
            for part in (
                [region]
                if region.foreign
                else _carve(text, region, check(text[region.start : region.end]))
            )
        ]
    return regions


def _carve(text: str, region: Region, found: Iterator[Region]) -> Iterator[Region]:
    """Split a region around the ordered stretches found in it, which use its own offsets."""
    position = region.start
    for part in found:
        start, end = max(region.start + part.start, position), region.start + part.end
        if end <= position:
            continue
        if text[position:start].strip():
            yield Region(*trim(text, position, start))
        if part.foreign:
            yield Region(start, end, part.foreign)
        position = end
    if text[position : region.end].strip():
        yield Region(*trim(text, position, region.end))


def _fences(text: str) -> Iterator[Region]:
    if "```" in text or "~~~" in text or "-----" in text:
        for match in _FENCE.compiled.finditer(text):
            yield Region(*match.span(), Foreign.CODE)


def _chat_markup(text: str) -> Iterator[Region]:
    """A prompt in a model's own template: all but the user's turn is the harness's."""
    if "<|" in text or "<<SYS>>" in text or "[INST]" in text:
        for match in _CHAT_MARKUP.compiled.finditer(text):
            yield Region(*match.span(), Foreign.HARNESS)


def _tags(text: str) -> Iterator[Region]:
    return _paired_blocks(text, _TAG) if "<" in text else iter(())


def _bracket_blocks(text: str) -> Iterator[Region]:
    return _paired_blocks(text, _BRACKET_BLOCK) if "[/" in text else iter(())


def _attachments(text: str) -> Iterator[Region]:
    for match in _ATTACHMENT.compiled.finditer(text) if "[" in text else ():
        yield Region(*match.span(), Foreign.HARNESS)


def _paired_blocks(text: str, marker: LazyPattern) -> Iterator[Region]:
    marks = list(marker.compiled.finditer(text))
    closers: dict[int, int] = {}
    unclosed: dict[str, list[int]] = {}
    for mark in marks:
        stack = unclosed.setdefault(mark[2].lower(), [])
        if not mark[1]:
            stack.append(mark.start())
        elif stack:
            closers[stack.pop()] = mark.end()
    for mark in marks:
        name, start = mark[2], mark.start()
        kind = Foreign.ECHO if _MEMORY_TAG.compiled.search(name) else Foreign.HARNESS
        opens_line = not mark[1] and text[start - 1 : start] in ("", "\n")
        if _OWN_WORDS.compiled.fullmatch(name):
            if len(name) > len("strong") or opens_line or mark.end() == len(text):
                yield Region(*mark.span())
        elif start in closers:
            yield Region(start, closers[start], kind)
        elif mark[0].endswith("/>"):
            yield Region(*mark.span(), kind)
        elif opens_line and marker is _TAG and _HARNESS_TAG.compiled.search(name):
            yield Region(start, len(text), kind)


def _role_blocks(text: str) -> Iterator[Region]:
    """In a whole prompt flattened into one message, only the last human turn is being said."""
    turns = list(_ROLE_LINE.compiled.finditer(text)) if ":" in text else []
    if not turns or (len(turns) == 1 and turns[0].start() > 0):
        return
    own = [turn for turn in turns if turn["own"]]
    live = own[-1] if own and turns[0].start() == 0 else None
    ends = [turn.start() for turn in turns[1:]] + [len(text)]
    for turn, end in zip(turns, ends, strict=True):
        if turn is live:
            yield Region(*turn.span())
            continue
        gap = text.find("\n\n", turn.end(), end) if end == len(text) else -1
        yield Region(turn.start(), end if gap < 0 else gap, Foreign.HARNESS)


def _lines(text: str) -> Iterator[Region]:
    run: Region | None = None
    for line in _LINE.compiled.finditer(text):
        kind = _kind_of_line(line[0])
        if run and run.foreign is kind:
            run = Region(run.start, line.end(), kind)
            continue
        if run:
            yield run
        run = Region(*line.span(), kind) if kind else None
    if run:
        yield run


def _kind_of_line(line: str) -> Foreign | None:
    head = line[:400]
    if _MACHINE_LINE.compiled.match(head) or _INDENTED_CODE.compiled.match(head):
        return Foreign.CODE
    return Foreign.PASTED if head.lstrip().startswith("> ") else None
