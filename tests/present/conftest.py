import pytest

from tests.present.lives import GHENT, JANUARY, MARCH, TARTU


@pytest.fixture
def doubt():
    """Leave a change of home undecided, whatever the judge makes of it: a pin needs a review."""

    def make(brain):
        earlier = brain.pin(brain.remember(GHENT, at=JANUARY).id)
        later = brain.remember(TARTU, at=MARCH)
        brain.pin(earlier.id, False)
        return earlier, later

    return make
