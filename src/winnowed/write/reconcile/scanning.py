"""Look through the active memories for pairs that cannot both hold."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from winnowed.domain.reviews import Contradiction
from winnowed.store import reviews
from winnowed.workspace import Workspace
from winnowed.write.reconcile.likenesses import alike_pairs, standing
from winnowed.write.reconcile.policy import rule
from winnowed.write.reconcile.verdicts import AGREEING, Comparer


def contradictions(
    workspace: Workspace, *, newest: Annotated[int, Field(ge=1, le=2**31)] = 10_000
) -> list[Contradiction]:
    """Pairs of active memories that cannot both hold, the surest first.

    Each of the `newest` memories is compared with its likes in the whole store. A pair that a
    review chose to keep is left out.
    """
    with workspace.read() as tx:
        active = standing(workspace, tx)
        kept = {(r.old.id, r.new.id) for r in reviews.find(tx, "kept_both")}
    pairs = [
        each for each in alike_pairs(active, set(sorted(active)[-newest:])) if each not in kept
    ]
    # Two accounts of one event can clash, and neither need tell of a change.
    claims = {
        id: replace(active[id].claim, form=None, changes=0.5) for pair in pairs for id in pair
    }
    verdicts = Comparer(workspace).verdicts([(claims[a], claims[b]) for a, b in pairs])
    found = []
    for (old_id, new_id), verdict in zip(pairs, verdicts, strict=True):
        old, new = active[old_id].memory, active[new_id].memory
        ruled = rule(verdict, old, new, workspace.settings)
        if ruled.relation not in ("unrelated", *AGREEING):
            found.append(Contradiction(old, new, ruled.score, ruled.reason))
    return sorted(found, key=lambda each: -each.score)
