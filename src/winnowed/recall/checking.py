"""Where cheap signs leave it in doubt whether hits bear on a query, the checker reads them."""

import math
from collections.abc import Mapping, Sequence

from winnowed.domain.hits import Hit
from winnowed.domain.lessons import AGENT
from winnowed.recall.relevance import chance
from winnowed.recall.request import ABSTAIN_BELOW
from winnowed.text.excerpts import excerpt
from winnowed.text.terms import terms
from winnowed.workspace import Workspace

ANSWERS_READ, WORK_READ = 4, 8
_DOUBT = (0.01, 0.97)
_SUREST, _PLAINLY = 4.0, 2.5
"""The checker's logits lie within the first."""
_FAR_ABOVE = 0.6
"""The checker hardly ever overturns cheap signs that clear the bar by this much."""
_READ_CHARS = 300
_WITH_NO_CHECKER = 0.7
"""A power that raises low chances: in other languages, no checker rescues an oblique answer."""


def logits(workspace: Workspace, query: str, hits: Sequence[Hit]) -> list[float]:
    wanted = terms(query)
    texts = [excerpt(_wording(hit), wanted, _READ_CHARS) for hit in hits]
    return workspace.checker.logits(query, texts) if hits else []


def _wording(hit: Hit) -> str:
    is_named = hit.kind == "message" and hit.speaker
    return f"{hit.speaker}: {hit.text}" if is_named else hit.text.removeprefix(f"{AGENT}: ")


def checked_signs(signs: Mapping[str, float], logit: float) -> dict[str, float]:
    return {
        **signs,
        "checked": logit,
        "checked, by size": logit * signs.get("size", 0.0),
        "checked and plainly wrong": min(logit + _PLAINLY, 0),
    }


def answerable(
    workspace: Workspace,
    query: str,
    hits: Sequence[Hit],
    signs: Mapping[str, float],
    least: float,
    is_foreign: bool,
) -> float:
    """The chance that some hit answers a question. No more is read than could decide `least`."""

    def given(logit: float) -> float:
        return chance("answerable, checked", checked_signs(signs, logit))

    lowest, highest = given(-_SUREST), given(_SUREST)
    if is_foreign:
        return float(chance("answerable, multilingual", signs) ** _WITH_NO_CHECKER)
    # Telling a hit's language takes a model's pass, so it is spared where hits pass in any case.
    if lowest < max(least, ABSTAIN_BELOW) and _is_read_as_foreign(workspace, hits[0]):
        return chance("answerable, multilingual", signs)
    unchecked = chance("answerable", signs)
    if not lowest < least <= highest or unchecked - least >= _FAR_ABOVE:
        return min(max(unchecked, lowest), highest)
    found = 0.0
    for some in (hits[:1], hits[1:ANSWERS_READ]):
        found = max([found, *map(given, logits(workspace, query, some))])
        if found >= least:
            break
    return found


def _is_read_as_foreign(workspace: Workspace, hit: Hit) -> bool:
    return workspace.languages.is_at_hand() and workspace.languages.is_foreign(hit.text)


def is_in_doubt(unchecked: float) -> bool:
    return _DOUBT[0] < unchecked < _DOUBT[1]


def bearing_signs(unchecked: float, logit: float) -> dict[str, float]:
    odds = max(unchecked, 1e-4) / max(1 - unchecked, 1e-4)
    return {"bias": 1.0, "unchecked": math.log(odds), "checked": logit}


def bearing(
    workspace: Workspace, query: str, hits: Sequence[Hit], unchecked: Sequence[float]
) -> list[float]:
    """For each hit from an agent's work, the chance that it bears on a prompt."""
    doubtful = [at for at, each in enumerate(unchecked) if is_in_doubt(each)]
    doubtful.sort(key=lambda at: (hits[at].kind != "memory", -unchecked[at]))
    read = doubtful[:WORK_READ]
    found = list(unchecked)
    for at, logit in zip(read, logits(workspace, query, [hits[at] for at in read]), strict=True):
        found[at] = chance("bears, checked", bearing_signs(unchecked[at], logit))
    return found
