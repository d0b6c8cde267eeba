"""What agents find out."""

from winnowed.api.operation import reads, writes
from winnowed.recall import coding
from winnowed.upkeep import editing
from winnowed.write.lessons import reporting


class LessonOperations:
    learn = writes(reporting.learn)
    lessons = reads(coding.lessons)
    flag = writes(editing.flag)
