"""What an agent found out in its work. The shape of the work says where to look; a model reads."""

from winnowed.write.lessons.conventions import keep_lasting
from winnowed.write.lessons.learning import with_lessons

__all__ = ["keep_lasting", "with_lessons"]
