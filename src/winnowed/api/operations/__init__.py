"""Every operation, by area."""

from typing import Any

from winnowed.api.operation import Operation
from winnowed.api.operations.answers import AnswerOperations
from winnowed.api.operations.conversations import ConversationOperations
from winnowed.api.operations.episodes import EpisodeOperations
from winnowed.api.operations.extraction import ExtractionOperations
from winnowed.api.operations.internal import InternalOperations
from winnowed.api.operations.lessons import LessonOperations
from winnowed.api.operations.memories import MemoryOperations
from winnowed.api.operations.present import PresentOperations
from winnowed.api.operations.projects import ProjectOperations
from winnowed.api.operations.recall import RecallOperations
from winnowed.api.operations.transfer import ExchangeOperations
from winnowed.api.operations.upkeep import UpkeepOperations

AREAS = (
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
    ProjectOperations,
)


def operations_of(*areas: type) -> dict[str, Operation[..., Any]]:
    members = (member for area in areas for member in vars(area).values())
    return {member.name: member for member in members if isinstance(member, Operation)}


PUBLIC = operations_of(*AREAS)
INTERNAL = operations_of(InternalOperations)
OPERATIONS = PUBLIC | INTERNAL
