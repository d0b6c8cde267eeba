import pytest

from tests.helpers import user
from tests.wordings import newcomer


@pytest.fixture
def hear(brain):
    """The memories that a new user has after a conversation. A plain string is a user's turn."""

    def run(*turns, at="2025-05-14T10:00:00+02:00"):
        someone = newcomer(brain)
        someone.extract([user(turn) if isinstance(turn, str) else turn for turn in turns], at=at)
        return someone.memories()

    return run


@pytest.fixture
def learn(hear):
    """Their texts, sorted."""
    return lambda *turns: sorted(memory.text for memory in hear(*turns))
