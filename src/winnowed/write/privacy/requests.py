"""Requests not to remember, as people word them."""

from dataclasses import dataclass

from winnowed.nlp.discretion import may_ask_for_privacy
from winnowed.nlp.labels import Label
from winnowed.workspace import Workspace
from winnowed.write.abridging import abridged_text
from winnowed.write.extraction import read_text

_SURE = 0.5


@dataclass(frozen=True, slots=True)
class Privacy:
    this_turn: bool = False
    next_turn: bool = False
    """Whether all of the speaker's next turn is private too."""


def read_privacy(workspace: Workspace, text: str) -> Privacy:
    """What a person asks to keep off the record. It is called before their turn is stored.

    Where a remark ends is less sure than that it was made, so the whole turn goes.
    """
    shown = abridged_text(text)
    if not may_ask_for_privacy(shown):
        return Privacy()
    doc = read_text(workspace, shown)
    asked = {each.label for each in doc.requests if each.chance >= _SURE}
    # Beside a statement, a request that seems to point ahead may as well mean that statement.
    is_private = Label.PRIVATE in asked or (Label.PRIVATE_NEXT in asked and doc.statements)
    return Privacy(this_turn=bool(is_private), next_turn=Label.PRIVATE_NEXT in asked)
