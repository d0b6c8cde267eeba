"""Shell commands and what they print: whether one failed, with what error, and which are alike."""

import re
from collections.abc import Iterator
from itertools import pairwise

_READ_CHARS, _LINE_CHARS = 20_000, 240
_EXIT = re.compile(
    r"^\W{0,3}(?:(?:Process|Command) exited with|Exit|exit_|\"?exit[_ ]?)\s?(?:code|status)\"?:? ?"
    r"(-?\d{1,5})",
    re.MULTILINE | re.IGNORECASE,
)
# How compilers, test runners and shells mark an error.
_ERROR = re.compile(
    r"""\b[A-Z][\w.]*(?:Error|Exception|Violation|Timeout)\b(?::|$)|^E\ {2,}\S
    |(?:^|[\s:\[])(?i:error|fatal|panic|err!)(?:\[\w+\]|\ [A-Z]+\d+)?(?::|\]|(?<=!))
    |^\W{0,4}(?:FAIL(?:ED|URE)?|ERROR|Error)\b|\bE[A-Z]{4,}\b:|\bBUILD\ FAILED
    |(?i:command\ not\ found|no\ such\ file|permission\ denied|segmentation\ fault|:\ not\ found
    |cannot\ find\ (?:module|package)|no\ module\ named|connection\ refused|missing\ script)
    |\*\*\*\ |\b[1-9]\d*\ (?:failed|failing|failures?|errors?)\b""",
    re.VERBOSE,
)
_TALLY = re.compile(r"\b\d+ (?:failed|failing|failures?|errors?)\b|^\W*FAIL\b|task failed|\*\*\* ")
_LOCATED = re.compile(r"^\S+\.\w{1,4}:\d+(?::\d+)?: \S")
_FRAMING = re.compile(r"(?:Chunk ID|Wall time|Original token count|Output):|\[?\w*\]? ?\$ ")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_VARYING = re.compile(r"\S*/\S*|\S+\.\w{1,4}:\d\S*|\b0x\w+|\b\d[\w.:-]*")
_WORD = re.compile(r"[^\W\d]\w+")
_SEPARATOR = re.compile(r"&&|\|\||[;\n]")
_NOISE = re.compile(r"\s+\d?>&?\s*(?:\d|/dev/null)|\s*\|\s*(?:head|tail|grep|cat|tee)\b[^&;\n]*")
_LOOKING = re.compile(
    r"""(?:ls|cat|head|tail|grep|rg|find|wc|echo|pwd|which|tree|stat|file|diff|sed\ -n|cd|sleep|rm
    |mkdir|mv|cp|touch|ps|env|printenv|test|\[|git\ (?:log|diff|show|status|branch|grep|blame|add)
    )(?!\S)|\#""",
    re.VERBOSE,
)
_PURPOSES = {
    "test": re.compile(r"test|\b(?:jest|rspec|tox|nox|mocha|phpunit|spec)\b"),
    "lint": re.compile(r"lint|\b(?:ruff|mypy|tsc|clippy|vet|rubocop|flake8|typecheck|check)\b"),
    "format": re.compile(r"fmt|\b(?:format|prettier|black)\b"),
    "build": re.compile(r"build|\b(?:compile|assemble\w*)\b|^make$"),
}
_TOKEN = re.compile(r"""(?:[^\s"']|"[^"]*"|'[^']*')+""")
_NAME = re.compile(
    r"""["']?(?:\./|(?:\.?venv|node_modules)/\.?bin/)?(@?[A-Za-z][\w:-]*)(?![\w./])"""
)
# These choose tests or change what is printed, and so mend nothing.
_INCIDENTAL = re.compile(r"-(?:v+|q|x|s|k|t|run|count\S*|-(?:verbose|quiet|grep|tb\S*|lf))$")
_SAME_ERROR = 0.75


def exit_status(output: str) -> int | None:
    """As an agent's harness reports it, before or after what the command printed."""
    status = _EXIT.search(output[:300]) or _EXIT.search(output[-100:])
    return int(status[1]) if status else None


def has_failed(output: str) -> bool:
    """For a result that is not marked as an error. A pipe can hide a command's exit status."""
    return bool(exit_status(output)) or any(map(_ERROR.search, _lines(output)))


def holds_errors(pasted: str) -> bool:
    """A compiler's complaint may hold no such word as "error", only its place."""
    return has_failed(pasted) or any(map(_LOCATED.match, _lines(pasted)))


def error_lines(output: str, most: int = 3) -> list[str]:
    """The lines that say most about what went wrong, the best first."""
    lines = [line for line in _lines(output) if not (_EXIT.match(line) or _FRAMING.match(line))]
    marked = [line for line in lines if _ERROR.search(line) or _LOCATED.match(line)]
    ranked = sorted(marked, key=lambda line: (bool(_TALLY.search(line)), len(_words(line)) < 3))
    if not ranked or _TALLY.search(ranked[0]):
        ranked = [line for line in lines if line not in marked][-2:] + ranked
    return list(dict.fromkeys(" ".join(line.split()) for line in ranked))[:most]


def has_error(output: str, error: str) -> bool:
    """Whether output holds an error that was seen before, whatever its paths and numbers."""
    known = _words(error)
    if len(known) < 2 or _TALLY.search(error):
        return False
    return any(
        len(known & (seen := _words(line))) >= _SAME_ERROR * max(len(known), len(seen) - 3)
        and _quoted(error) <= seen
        for line in _lines(output)
    )


def plain(command: str) -> str:
    """On one line, without what only trims its output."""
    return " ".join(_NOISE.sub("", command[:_READ_CHARS].replace("\\\n", " ")).split())


def parts_of(command: str) -> list[str]:
    """The commands of a line that do something, as opposed to looking around."""
    pieces = _SEPARATOR.split(command[:_READ_CHARS].replace("\\\n", " ").partition("<<")[0])
    return [part for piece in pieces if (part := plain(piece)) and not _LOOKING.match(part)]


def gist(command: str) -> list[str]:
    """The program and what it acts on, without options, paths, versions or variables."""
    words = (word for part in parts_of(command) for word in _TOKEN.findall(part))
    names = (_NAME.match(word) for word in words if not re.match(r"\w+=(?!=)|.*\s", word))
    return [name[1].lower() for name in names if name]


def is_check(command: str) -> str | None:
    """Whether it tests, lints, formats or builds, and which."""
    words = gist(command)[:4]
    if not {"install", "add", "git", "gh"}.isdisjoint(words):
        return None
    return next((name for name, mark in _PURPOSES.items() if mark.search(" ".join(words))), None)


def is_whole_project(part: str) -> bool:
    """Whether a command names no single file or test."""
    words = _TOKEN.findall(part)
    return len(part) < 80 and not any(_names_a_part(word) for word in words[1:])


def added_words(old: str, new: str) -> list[str]:
    """What a second try has that the first lacked, other than its choice of files and tests."""
    had, added = set(_TOKEN.findall(old)), []
    words = _TOKEN.findall(new)
    for before, word in pairwise(["", *words]):
        is_choice = before and (_names_a_part(word) or before in ("-k", "-t", "-run", "--grep"))
        if word not in had and not is_choice and not _INCIDENTAL.match(word):
            added.append(word)
    return added


def is_like(command: str, known: str) -> bool:
    """Whether some part of a command line does what a known command did."""
    wanted = gist(known)
    return bool(wanted) and any(gist(part) == wanted for part in (command, *parts_of(command)))


def _names_a_part(word: str) -> bool:
    is_path = "=" not in word and re.search(r"/|\.\w|[\"']", word) is not None
    return (is_path and word != "./...") or word in ("-k", "-t", "-run", "--grep")


def _lines(output: str) -> Iterator[str]:
    if len(output) > _READ_CHARS:
        output = f"{output[: _READ_CHARS // 2]}\n{output[-_READ_CHARS // 2 :]}"
    lines = (line.strip()[:_LINE_CHARS] for line in _COLOUR.sub("", output).splitlines())
    return filter(None, lines)


def _words(line: str) -> set[str]:
    return set(_WORD.findall(_VARYING.sub(" ", line).lower()))


def _quoted(line: str) -> set[str]:
    """What an error puts in quotes tells it from others of its kind."""
    return _words(" ".join(re.findall(r"(?<!\w)['\"`]([^'\"`]+)['\"`]", line)))
