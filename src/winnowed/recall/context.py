"""What goes into a context block, and in what order, for the kind of thing that is asked."""

from collections.abc import Sequence
from dataclasses import replace

from winnowed.domain.hits import Context, Hit
from winnowed.recall import pipeline
from winnowed.recall.block import Shape, build_block
from winnowed.recall.plan import Plan
from winnowed.recall.ranking import Stopwatch
from winnowed.recall.request import Request
from winnowed.recall.standing import agenda_hits, standing_memories
from winnowed.workspace import Workspace

_BESIDE_THE_AGENDA = 0.3


def context_for(workspace: Workspace, request: Request, *, budget: int, profile: bool) -> Context:
    found = pipeline.search(
        workspace, replace(request, by_use=True, is_wary=not profile), Stopwatch()
    )
    plan = found[0].plan
    evidence = pipeline.merged([each.hits for each in found], request.limit)
    if "agenda" in plan.asks and (agenda := agenda_hits(workspace, request, plan.periods)):
        evidence = (*agenda, *_beside(agenda, evidence))[: request.limit]
    if plan.wants_profile:
        evidence = tuple(hit for hit in evidence if hit.kind == "memory")
    known = standing_memories(workspace, request, plan) if profile else []
    return build_block(known, evidence, terms=plan.terms, budget=budget, shape=_shape(plan))


def _beside(agenda: Sequence[Hit], evidence: Sequence[Hit]) -> list[Hit]:
    cited = {(hit.session_id, id) for hit in agenda for id in hit.message_ids}
    return [
        hit
        for hit in evidence
        if hit.score >= _BESIDE_THE_AGENDA and hit.standing == "current"
        if cited.isdisjoint((hit.session_id, id) for id in hit.message_ids)
    ]


def _shape(plan: Plan) -> Shape:
    if "agenda" in plan.asks:
        return "agenda"
    return "timeline" if plan.asks & {"every", "timeline"} else "ranked"
