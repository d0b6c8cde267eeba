"""A text as a person would see it, with a way back to the characters that were sent."""

import re
from bisect import bisect_right
from html import unescape
from string import ascii_letters, digits

from winnowed.text.redaction.spans import MaskSpan

# Full-width forms, other scripts' digits and odd spaces, each to one character so offsets hold.
_PLAIN = (
    {ord(char) + 0xFEE0: char for char in ascii_letters + digits + "@+-._="}
    | {zero + n: str(n) for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for n in range(10)}
    | dict.fromkeys((0xA0, 0x2009, 0x202F, 0x3000), " ")
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_INVISIBLE = "\u00ad\u034f\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\u2066\u2069\ufeff"
# JSON inside JSON doubles its backslashes.
_DISGUISE = re.compile(
    r"""(?P<unseen>(?:\x1b|\\{1,4}(?:u001[bB]|x1[bB]|033|e)|\^\[)(?:\[[\d;:?]{0,40}[A-Za-z]|\(B)
                  |[INVISIBLE])
      | (?P<entity>&(?:quot|apos|\#0?3[49]|\#x2[27]);)
      | (?<!\\)\\{1,8}+(?:(?P<letter>[nrt"/])|u(?P<code>00[0-7][\da-fA-F]))
    """.replace("INVISIBLE", _INVISIBLE),
    re.VERBOSE,
)
_SIGNS = ("\\", "\x1b", "^[", "&", *_INVISIBLE)


class PlainView:
    """Without colour codes and invisible characters, and with escapes undone."""

    def __init__(self, original: str) -> None:
        # Pieces of the view: where each starts, and where it starts and ends in the original.
        self._starts = [0]
        self._origins: list[tuple[int, int]] = []
        pieces, position = [], 0
        is_disguised = any(sign in original for sign in _SIGNS)
        for found in _DISGUISE.finditer(original) if is_disguised else ():
            for piece, *origin in (
                (original[position : found.start()], position, found.start()),
                (_shown(found), *found.span()),
            ):
                if piece:
                    pieces.append(piece)
                    self._starts.append(self._starts[-1] + len(piece))
                    self._origins.append((origin[0], origin[1]))
            position = found.end()
        self._origins.append((position, len(original)))
        text = "".join([*pieces, original[position:]])
        self.text = text if text.isascii() else text.translate(_PLAIN)

    def in_original(self, span: MaskSpan) -> MaskSpan:
        first, last = (bisect_right(self._starts, at) - 1 for at in (span.start, span.end - 1))
        start = self._origins[first][0] + span.start - self._starts[first]
        ends_piece = last + 1 < len(self._starts) and span.end == self._starts[last + 1]
        begin, end = self._origins[last]
        return MaskSpan(
            start, end if ends_piece else begin + span.end - self._starts[last], span.kind
        )


def _shown(found: re.Match[str]) -> str:
    if found["entity"]:
        return unescape(found["entity"])
    if found["code"]:
        return chr(int(found["code"], 16))
    return "" if found["unseen"] else _ESCAPES.get(found["letter"], found["letter"])
