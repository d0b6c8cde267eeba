"""Notes that are made from records, and what people have added to them. Pure functions."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from winnowed.domain.ids import digest
from winnowed.notes.format import split_note, tidy, write_note
from winnowed.text.inert import as_markdown_with_code, from_markdown

_DIGEST_BYTES = 6
_SEAL = re.compile(r"^generated: '?([0-9a-f]{24})'?$", re.MULTILINE)
_LIST_MARK = re.compile(r"[-*+] |\d+\. |> ")
_CITATION = re.compile(r" \(\[\[[^\[\]]*\]\]\)")


@dataclass(frozen=True, slots=True)
class Additions:
    statements: list[str]
    replaces_ours: bool
    """Whether a line of ours is gone, so that an addition may be a rewording of it."""


def seal(properties: Mapping[str, object], body: str) -> bytes:
    body = as_markdown_with_code(tidy(body))
    return write_note({**properties, "generated": digest(tidy(body))}, body)


def is_sealed(content: bytes) -> bool:
    return _SEAL.search(split_note(content)[0]) is not None


def is_intact(content: bytes) -> bool:
    head, body = split_note(content)
    found = _SEAL.search(head)
    return found is not None and found[1] == digest(body)


def line_digests(content: bytes) -> bytes:
    return b"".join({_digest(line) for line in split_note(content)[1].split("\n")})


def additions(content: bytes, our_lines: bytes) -> Additions:
    """The paragraphs and list items that are not among the lines we wrote."""
    ours = {our_lines[at : at + _DIGEST_BYTES] for at in range(0, len(our_lines), _DIGEST_BYTES)}
    lines = split_note(content)[1].split("\n")
    blocks: list[list[str]] = [[]]
    for line in lines:
        is_new = bool(line.strip()) and _digest(line) not in ours
        mark = _LIST_MARK.match(line := line.strip())
        # A heading joins whatever follows it, so that it is kept without becoming a memory.
        under_heading = bool(blocks[-1]) and blocks[-1][-1].startswith("#")
        if (mark or not is_new) and not under_heading:
            blocks.append([])
        if is_new:
            blocks[-1].append(_CITATION.sub("", line[mark.end() if mark else 0 :]))
    statements = [from_markdown("\n".join(block)) for block in blocks if block]
    return Additions(statements, bool(ours - {_digest(line) for line in lines}))


def _digest(line: str) -> bytes:
    return hashlib.blake2b(line.strip().encode(), digest_size=_DIGEST_BYTES).digest()
