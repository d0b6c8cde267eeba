"""What agents find out."""

from winnowed.api.operation import reads, writes
from winnowed.write.lessons import keeping


class LessonOperations:
    learn = writes(keeping.learn)
    lessons = reads(keeping.lessons)
    flag = writes(keeping.flag)
    topics = reads(keeping.topics)
    usual_checks = reads(keeping.usual_checks)
