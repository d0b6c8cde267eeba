"""The slow half of consolidation, which needs no lock: find and judge the pairs that matter."""

from dataclasses import dataclass
from functools import cached_property

from winnowed.domain.memory import Memory
from winnowed.store import consolidation
from winnowed.workspace import Workspace
from winnowed.write.reconcile.likenesses import Standing, alike_pairs, standing
from winnowed.write.reconcile.verdicts import Comparer, Verdict

Pair = tuple[str, str]
"""The ids of an earlier and a later memory."""


@dataclass(frozen=True)
class Survey:
    standing: dict[str, Standing]
    """In the order that they were said."""
    unexamined: set[str]
    pairs: list[Pair]
    comparer: Comparer

    @property
    def active(self) -> dict[str, Memory]:
        return {memory_id: each.memory for memory_id, each in self.standing.items()}

    def verdicts(self, pairs: list[Pair]) -> list[Verdict]:
        said = [(self.standing[old].claim, self.standing[new].claim) for old, new in pairs]
        return self.comparer.verdicts(said)

    @cached_property
    def related(self) -> list[Pair]:
        """In the order that the later was said, and for each the nearest in time first."""
        place = {memory_id: at for at, memory_id in enumerate(self.standing)}
        judged = zip(self.pairs, self.verdicts(self.pairs), strict=True)
        pairs = [pair for pair, verdict in judged if verdict.relation != "unrelated"]
        return sorted(pairs, key=lambda pair: (place[pair[1]], -place[pair[0]]))


def take_survey(workspace: Workspace) -> Survey:
    """Only pairs with a memory that no earlier run examined are judged."""
    with workspace.read() as tx:
        active = standing(workspace, tx)
        unexamined = active.keys() - consolidation.examined_ids(tx)
    survey = Survey(active, unexamined, alike_pairs(active, unexamined), Comparer(workspace))
    survey.verdicts(survey.pairs)
    return survey
