"""Refuse JSON of so many values that parsing and checking them would hold up other requests."""

import re

from winnowed.errors import LimitError

MAX_VALUES = 400_000
# The closing quote is optional, so that a cut-off string is not scanned again from each quote.
_STRING_OR_OPENING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|([,\[{])', re.DOTALL)


def check_value_count(body: bytes) -> None:
    if sum(map(body.count, (b",", b"[", b"{"))) <= MAX_VALUES:
        return
    count = 0
    for found in _STRING_OR_OPENING.finditer(body):
        count += found.lastindex is not None
        if count > MAX_VALUES:
            raise LimitError(f"A request may hold {MAX_VALUES:,} JSON values. Send it in parts.")
