"""From redacted messages to findings, with no language model."""

from winnowed.write.extraction.explicit import (
    describe,
    describe_statement,
    names_in_text,
    read_text,
    score_text,
)
from winnowed.write.extraction.extractor import extract_findings
from winnowed.write.extraction.reading import CONTEXT_MESSAGES

__all__ = [
    "CONTEXT_MESSAGES",
    "describe",
    "describe_statement",
    "extract_findings",
    "names_in_text",
    "read_text",
    "score_text",
]
