"""Where cheap signs leave it in doubt whether hits bear on a query, the checker reads them."""

import math
from collections.abc import Mapping, Sequence

from winnowed.domain.hits import Hit
from winnowed.domain.lessons import AGENT
from winnowed.recall.relevance import chance
from winnowed.text.excerpts import excerpt
from winnowed.text.terms import terms
from winnowed.workspace import Workspace

ANSWERS_READ, WORK_READ = 4, 8
_DOUBT = {"answerable": (0.05, 0.995), "bears": (0.01, 0.97)}
_READ_CHARS = 300


def logits(workspace: Workspace, query: str, hits: Sequence[Hit]) -> list[float]:
    wanted = terms(query)
    texts = [excerpt(_wording(hit), wanted, _READ_CHARS) for hit in hits]
    return workspace.checker.logits(query, texts) if hits else []


def _wording(hit: Hit) -> str:
    is_named = hit.kind == "message" and hit.speaker
    return f"{hit.speaker}: {hit.text}" if is_named else hit.text.removeprefix(f"{AGENT}: ")


def signs(unchecked: float, logit: float) -> Mapping[str, float]:
    odds = max(unchecked, 1e-4) / max(1 - unchecked, 1e-4)
    return {"bias": 1.0, "unchecked": math.log(odds), "checked": logit}


def is_in_doubt(model: str, unchecked: float) -> bool:
    least, most = _DOUBT[model]
    return least < unchecked < most


def answerable(workspace: Workspace, query: str, hits: Sequence[Hit], unchecked: float) -> float:
    """The chance that some hit answers a question. The first that clearly does ends the reading."""
    if not is_in_doubt("answerable", unchecked) or not hits:
        return unchecked
    found = 0.0
    for some in (hits[:1], hits[1:ANSWERS_READ]):
        for logit in logits(workspace, query, some):
            found = max(found, chance("answerable, checked", signs(unchecked, logit)))
        if found > 0.5:
            break
    return found


def bearing(
    workspace: Workspace, query: str, hits: Sequence[Hit], unchecked: Sequence[float]
) -> list[float]:
    """For each hit from an agent's work, the chance that it bears on a prompt."""
    doubtful = [at for at, each in enumerate(unchecked) if is_in_doubt("bears", each)]
    doubtful.sort(key=lambda at: (hits[at].kind != "memory", -unchecked[at]))
    read = doubtful[:WORK_READ]
    found = list(unchecked)
    for at, logit in zip(read, logits(workspace, query, [hits[at] for at in read]), strict=True):
        found[at] = chance("bears, checked", signs(unchecked[at], logit))
    return found
