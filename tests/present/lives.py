from datetime import UTC, datetime

from tests.helpers import user

JANUARY, MARCH, APRIL = (datetime(2026, month, 5, 12, tzinfo=UTC) for month in (1, 3, 4))
GHENT, TARTU = "I live in Ghent.", "I live in Tartu now."
PASSPORT = "I need to renew my passport by January 20."
LANDLORD = "I have to email the landlord."
DENTIST = "I have a dentist appointment on March 19."


def say(brain, at, *turns):
    for turn in turns:
        brain.extract([user(turn)], session_id=f"{at:%B}", at=at)
