"""Who the user is now, and what is open."""

from winnowed.api.operation import reads, writes
from winnowed.recall.agenda import agenda
from winnowed.recall.profile import profile
from winnowed.upkeep import endings


class PresentOperations:
    profile = reads(profile)
    agenda = reads(agenda)
    end = writes(endings.end)
    complete = writes(endings.complete)
    cancel = writes(endings.cancel)
