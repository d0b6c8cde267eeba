from tests.helpers import texts, user
from tests.wordings import having


def test_two_things_said_of_one_person_do_not_merge(brain):
    brain.extract([user("My friend Kasimir is visiting soon. He's vegan.")])
    assert having(texts(brain.memories()), "Kasimir", "vegan")


def test_the_assistants_claim_repeated_back_is_no_memory(brain):
    brain.extract(
        [user("You said earlier that I'm a dentist in Oslo. I never said any such thing.")]
    )
    assert not brain.memories()
