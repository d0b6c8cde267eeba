"""Decide whether a clause takes something back, asks to forget it, or is off the record."""

from collections.abc import Sequence
from typing import Literal

from winnowed.text.patterns import LazyPattern
from winnowed.write.extraction.gate import Verdict
from winnowed.write.extraction.labels import Label

Action = Literal["retract", "withdraw", "private"]

_ACTIONS: dict[Label, Action] = {
    Label.WRONG: "retract",
    Label.FORGET: "withdraw",
    Label.PRIVATE: "private",
}
_SURE = 0.5
_SURE_WITHOUT_CUE = 0.7
# With a verb of forgetting the gate may be less sure: reconciling still needs a clear target.
_WITH_CUE = 0.08
_CUE = LazyPattern(
    r"""\b(?:forget(?:ting)?|erase|delete|remove|drop|wipe|un(?:save|learn|say)|scratch|strike
      |disregard|ignore|retract
    |jk|kidding|joking|lied|never\ true|misspoke|off\ the\ record|(?:not|n't)\ (?:\w+\ )?
      (?:true|right|save)|made\ (?:\w+\ )?up|mistaken|wrong|take\ (?:\w+\ )?back
      |don'?t\ (?:keep|remember|store))\b"""
)
_NOT_MEANT = LazyPattern(
    r"""\b(?:never|not|n't|dont|did\ you|always|keep|often|i)\ forget|\bno\ kidding
      |\bnot\ (?:kidding|joking)"""
)
_ABOUT_MEMORY = LazyPattern(
    r"[^\x00-\x7f]|sav|stor|rememb|record|memor|log|keep|note|book|profile|between|confiden|privat"
)
_POINTS_AHEAD = LazyPattern(
    r"\b(?:next|about\ to|going\ to|gonna|following|for\ a\ (?:moment|sec|minute))\b"
)
_POINTS_BACK = LazyPattern(r"\b(?:that|was|just|above|last|earlier)\b")
_ANNOUNCES = LazyPattern(
    r"""off\ the\ record|(?:don'?t|do\ not|not\ to|never)\ (?:\w+\ )?(?:save|store|remember
      |record|log|keep)|not\ for\ your\ (?:memory|notes)"""
)
_SAYING = LazyPattern(r"\b(?:say|tell|message|bit|part|thing|go\ off)\b")
_LONGEST_ANNOUNCEMENT = 120


def directive_in(
    clause: str, verdict: Verdict, others: Sequence[Verdict]
) -> tuple[Action, float] | None:
    """The action and how sure it is. `others` are the verdicts on the whole message."""
    label, score = verdict.directive, verdict.directive_score
    if score < _WITH_CUE or score < verdict.score or _NOT_MEANT.compiled.search(clause):
        return None
    if score < _SURE_WITHOUT_CUE and not _CUE.compiled.search(clause):
        return None
    if label is not Label.PRIVATE:
        return _ACTIONS[label], score
    if (
        len(others) == 1
        and _POINTS_BACK.compiled.search(clause)
        and len(clause) < _LONGEST_ANNOUNCEMENT // 2
    ):
        return "withdraw", score
    # Being off the record erases the whole message for good, so a weak guess only withdraws.
    sure = score >= _SURE and _ABOUT_MEMORY.compiled.search(clause)
    return "private" if sure else "withdraw", score


def mentions_privacy(text: str) -> bool:
    return _ANNOUNCES.compiled.search(text) is not None


def announces_privacy(text: str) -> bool:
    """Whether a turn says only that the next one is off the record."""
    if len(text) > _LONGEST_ANNOUNCEMENT or ":" in text.rstrip(": "):
        return False
    asked = _ANNOUNCES.compiled.search(text)
    bare = (
        asked
        and asked[0].lower() == "off the record"
        and len(text) < len("ok, off the record now.")
    )
    about_talk = _SAYING.compiled.search(text) and _POINTS_AHEAD.compiled.search(text)
    return bool(asked and ((bare and not _POINTS_BACK.compiled.search(text)) or about_talk))
