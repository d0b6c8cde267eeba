"""Every operation of the public API, by area."""

from typing import Any

from winnowed.engine.operation import Operation
from winnowed.engine.operations.answers import AnswerOperations
from winnowed.engine.operations.conversations import ConversationOperations
from winnowed.engine.operations.episodes import EpisodeOperations
from winnowed.engine.operations.exchange import ExchangeOperations
from winnowed.engine.operations.extraction import ExtractionOperations
from winnowed.engine.operations.lessons import LessonOperations
from winnowed.engine.operations.memories import MemoryOperations
from winnowed.engine.operations.overview import OverviewOperations
from winnowed.engine.operations.payloads import PayloadOperations
from winnowed.engine.operations.present import PresentOperations
from winnowed.engine.operations.recall import RecallOperations
from winnowed.engine.operations.upkeep import UpkeepOperations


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
