"""Text that its writer put between <private> and </private>."""

import re
from collections.abc import Iterator

from winnowed.text.redaction.spans import MaskSpan

PRIVATE_TAG = re.compile(r"<(\\?/)?private(?:\s[^<>\n]{0,200})?>", re.IGNORECASE)


def find_private_tags(text: str, *, unclosed: bool = False) -> Iterator[MaskSpan]:
    """With `unclosed`, a tag that is left open hides the rest of the text.

    Not so where the tag is quoted as code, or where there are several and none is closed: that is
    how Apple's logs show a hidden value.
    """
    opened: list[int] = []
    any_closed = False
    for tag in PRIVATE_TAG.finditer(text):
        if text.endswith("`", 0, tag.start()) and text.startswith("`", tag.end()):
            continue
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            any_closed = True
            start = opened.pop()
            yield MaskSpan(start, tag.end(), "private")
    if unclosed and opened and (any_closed or len(opened) == 1):
        yield MaskSpan(opened[0], len(text), "private")
