"""Requests not to remember, as people word them."""

from dataclasses import dataclass

from winnowed.domain.findings import Directive
from winnowed.domain.messages import Message
from winnowed.domain.time import EPOCH
from winnowed.workspace import Workspace
from winnowed.write.abridging import abridged
from winnowed.write.extraction import extract_findings
from winnowed.write.extraction.directives import announces_privacy, mentions_privacy


@dataclass(frozen=True, slots=True)
class Privacy:
    spans: tuple[tuple[int, int], ...] = ()
    """The half-open ranges of characters that are not to be kept."""
    next_turn: bool = False
    """Whether all of the speaker's next turn is private too."""


def read_privacy(workspace: Workspace, text: str) -> Privacy:
    """What a person asks to keep off the record. It is called before their turn is stored."""
    if announces_privacy(text):
        return Privacy(next_turn=True)
    if not mentions_privacy(text):
        return Privacy()
    said = Message("", "", "", 0, "user", text, EPOCH, owner=True)
    findings = extract_findings(workspace, abridged([said]), {}, [])
    asks = any(isinstance(found, Directive) and found.action == "private" for found in findings)
    return Privacy(((0, len(text)),) if asks else ())
