"""The classes of sensitive data, and a place in a text where one was found."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from winnowed.config import SensitiveClass as SensitiveClass

Policy = Mapping[SensitiveClass, Literal["mask", "keep"]]

SENSITIVE_CLASSES: tuple[SensitiveClass, ...] = get_args(SensitiveClass)
Masked = SensitiveClass | Literal["private"]
"""What a mask stands for. No policy keeps what is private."""
MASK = re.compile(rf"\[(?:{'|'.join(SENSITIVE_CLASSES)}|private)\]")


class MaskSpan(NamedTuple):
    start: int
    end: int
    kind: Masked


def mask_of(kind: Masked) -> str:
    return f"[{kind}]"
