"""Tell the work in a message from the talk around it."""

import re
from dataclasses import dataclass

from winnowed.artifacts.requests import FILE_NAME
from winnowed.text.clipping import clip
from winnowed.text.patterns import LazyPattern, word_set

_FENCE = LazyPattern(r"(?m)^[\ \t]{0,8}(`{3,}+|~{3,}+)([^\n`]*)$")
_FILE = LazyPattern(rf"(?<![\w./-]){FILE_NAME}")
_PROSE = word_set("markdown md text txt plaintext email")
_OUTPUT = word_set("console output log logs stdout stderr shell-session pycon diff")
_SHELL = word_set("sh bash shell zsh powershell cmd bat")
_MACHINE = LazyPattern(
    r"""(?m)^(?:Traceback\ \(|[\ \t]{1,12}at\ \S+.{0,200}:\d+|\S{0,40}(?:Error|Exception):\ |\$\s
    |\[?\d{4}-\d\d-\d\d[T\ ]\d\d:|\[?(?-i:INFO|WARN|ERROR|DEBUG|FAILED)\b|npm\ (?:ERR|WARN)|>>>)"""
)
_SCRIPT = LazyPattern(r"(?m)^\#!|^[\ \t]{0,12}(?:done|fi|esac|\})[\ \t]*$")
_SYNTAX = LazyPattern(r"(?m)[;{}]$|\)\ ?:?$|\w\ ?=\ ?\S|^[\ \t]{2,12}[\w-]+:|^(?-i:FROM|SELECT)\ ")
_DEFINITION = LazyPattern(
    r"""(?m)^(?:(?:export|default|pub|public|private|static|async|final)\ ){0,3}
    (?:def|class|function|func|fn|fun|interface|struct|enum|create\ table)
    \ (?:\([^)\n]{1,60}\)\ )?(\w{1,80})
    | ^(?:export\ )?const\ (\w{1,80})\ =\ (?:async\ )?\(""",
)
_LEAD_IN = LazyPattern(
    r"""(?:sure|certainly|of\ course|absolutely|ok(?:ay)?|got\ it|no\ problem|happy\ to|great
    |understood|done|good\ (?:point|call|catch)|you're\ right|here(?:['’]s|\ is|\ are|\ you\ go)
    |i['’](?:d\ be|m)\ (?:happy|glad)|that['’]s\ a\ great|congratulations
    |below|i(?:['’]ve|\ have)\ (?:\w+ed|written|made|put))\b"""
)
_SIGN_OFF = LazyPattern(
    r"""\W{0,3}(?:let\ me\ know|feel\ free|(?:i\ )?hope\ (?:this|that)\ helps|would\ you\ like
    |(?:do\ you\ )?want\ me\ to|shall\ i|if\ you(?:['’]d|\ would)?\ (?:like|want|prefer|need)
    |how\ does\ (?:this|that)|what\ do\ you\ think|any\ (?:thoughts|feedback)|thoughts\?
    |(?:this|the\ new)\ (?:version|draft)|i(?:['’]ve|\ have)?\ (?:added|changed|removed|kept))"""
)
_HEADING = LazyPattern(
    r"""(?:\#{1,4}\ +|\**(?:subject|title):\**\ *)(?P<marked>[^\n]{2,120})
    | \*\*(?P<bold>[^*\n]{2,100})\*\*[\ \t]*\n | (?P<bare>[^\W\d][^\n.:!?]{3,60}[^\n,.:!?])\n\n"""
)
_FRAME_CHARS = 400
_TITLE_CHARS = 100


@dataclass(frozen=True, slots=True)
class Code:
    text: str
    language: str
    file: str
    defines: str
    """The name of its first function or class."""

    @property
    def lines(self) -> int:
        return self.text.count("\n") + 1


@dataclass(frozen=True, slots=True)
class Parts:
    talk: str
    """All that is outside fences."""
    code: tuple[Code, ...]
    lead_in: str
    body: str
    """The message without its lead-in and its closing offer."""


def split_message(text: str) -> Parts:
    talk: list[str] = []
    code: list[Code] = []
    fenced_prose = ""
    position = 0
    for start, info, content, end in _fences(text) if "```" in text or "~~~" in text else ():
        talk.append(text[position:start])
        position = end
        language = (info.split() or [""])[0].lower()
        if language in _PROSE or (not language and not _SYNTAX.compiled.search(content[:2000])):
            if not _MACHINE.compiled.search(content[:2000]):
                fenced_prose = max(fenced_prose, content, key=len)
        elif _is_source(language, content):
            file = _file_of(talk[-1], info, content)
            code.append(Code(content, language, file, defined_in(content)))
    talk.append(text[position:])
    if len(fenced_prose) > len(text) // 2:
        return Parts("\n".join(talk), tuple(code), talk[0].strip()[-_FRAME_CHARS:], fenced_prose)
    return Parts("\n".join(talk), tuple(code), *_unframed(text))


def heading_of(body: str) -> str:
    found = _HEADING.compiled.match(body)
    words = found and (found["marked"] or found["bold"] or found["bare"])
    # "**Background:**" opens the first part, and does not name the whole.
    title = words.strip("*# ") if words else ""
    return "" if title.endswith(":") else clip(title, _TITLE_CHARS)


def _fences(text: str) -> list[tuple[int, str, str, int]]:
    """The start, info string, content and end of each fenced block. One left open runs on."""
    blocks = []
    opener: re.Match[str] | None = None
    for mark in _FENCE.compiled.finditer(text):
        if opener is None:
            opener = mark
        elif mark[1].startswith(opener[1]) and not mark[2].strip():
            content = text[opener.end() : mark.start()].strip("\r\n")
            blocks.append((opener.start(), opener[2].strip(), content, mark.end()))
            opener = None
    if opener:
        rest = text[opener.end() :].strip("\r\n")
        blocks.append((opener.start(), opener[2].strip(), rest, len(text)))
    return blocks


def _is_source(language: str, content: str) -> bool:
    """Whether a block is something that was written, not commands to type or their output."""
    if language in _SHELL:
        return bool(_SCRIPT.compiled.search(content))
    return language not in _OUTPUT and not _MACHINE.compiled.search(content[:400])


def _file_of(before: str, info: str, content: str) -> str:
    """A file name in the info string, in a first-line comment, or on the line above the block."""
    first = content[:200].partition("\n")[0]
    comment = first if first.startswith(("# ", "//", "--", "/*", "<!--")) else ""
    for place in (info[:200], comment, before.rstrip()[-200:].rpartition("\n")[2]):
        names = [name for name in _FILE.compiled.findall(place) if not _is_product(name)]
        if names:
            return str(names[-1])
    return ""


def _is_product(name: str) -> bool:
    """Node.js and Vue.js are not files."""
    return name.endswith(".js") and name[0].isupper() and name[1:].islower() and len(name) < 11


def defined_in(content: str) -> str:
    found = _DEFINITION.compiled.search(content)
    return found[1] or found[2] if found else ""


def _unframed(text: str) -> tuple[str, str]:
    """A message's lead-in, and its body."""
    lead_in, body = "", text.strip()
    for separator in ("\n\n", "\n"):
        first, _, rest = body.partition(separator)
        if rest and len(first) <= _FRAME_CHARS and "\n" not in first and _leads_in(first):
            lead_in, body = f"{lead_in} {first}".strip(), rest.lstrip()
    rest, _, last = body.rpartition("\n\n")
    if rest and len(last) <= _FRAME_CHARS and _SIGN_OFF.compiled.match(last):
        body = rest.rstrip()
    return lead_in, body.removeprefix("---\n").removesuffix("\n---").strip()


def _leads_in(line: str) -> bool:
    introduces = line.rstrip().endswith(":") and line[0].isalpha() and line.count(" ") > 1
    return introduces or bool(_LEAD_IN.compiled.match(line))
