"""What an agent found out in its work. The shape of the work says where to look; a model reads."""

from winnowed.write.lessons.exchanges import is_coding
from winnowed.write.lessons.learning import lasting, with_lessons

__all__ = ["is_coding", "lasting", "with_lessons"]
