"""Every operation of the public API, by area."""

from typing import Any

from winnowed.api.operation import Operation
from winnowed.api.operations.answers import AnswerOperations
from winnowed.api.operations.conversations import ConversationOperations
from winnowed.api.operations.episodes import EpisodeOperations
from winnowed.api.operations.extraction import ExtractionOperations
from winnowed.api.operations.frameworks import PayloadOperations
from winnowed.api.operations.lessons import LessonOperations
from winnowed.api.operations.memories import MemoryOperations
from winnowed.api.operations.overview import OverviewOperations
from winnowed.api.operations.present import PresentOperations
from winnowed.api.operations.recall import RecallOperations
from winnowed.api.operations.transfer import ExchangeOperations
from winnowed.api.operations.upkeep import UpkeepOperations


class Operations(
    ConversationOperations,
    ExtractionOperations,
    MemoryOperations,
    LessonOperations,
    RecallOperations,
    PresentOperations,
    AnswerOperations,
    EpisodeOperations,
    UpkeepOperations,
    ExchangeOperations,
    PayloadOperations,
    OverviewOperations,
):
    pass


OPERATIONS: dict[str, Operation[..., Any]] = {
    name: member
    for area in Operations.__bases__
    for name, member in vars(area).items()
    if isinstance(member, Operation)
}
