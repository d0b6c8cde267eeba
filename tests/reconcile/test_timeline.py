from itertools import permutations

import pytest

from tests.helpers import texts, user
from winnowed.errors import ConflictError, InputError, NotFoundError


def chain(brain):
    versions = brain.history(brain.memories()[0].id)
    return [(each.text, each.status, each.valid_from, each.valid_to) for each in versions]


@pytest.mark.parametrize(
    "cities",
    [
        ("Ghent", "Tartu", "Porto"),
        ("Ghent", "Tartu", "Ghent"),
        ("Ghent", "Ghent", "Tartu", "Tartu"),
    ],
)
def test_the_chain_does_not_depend_on_arrival_order(brain, chat, day, cities):
    starts = [(at, city) for at, city in enumerate(cities) if not at or cities[at - 1] != city]
    ends = [day(at) for at, _ in starts[1:]] + [None]
    expected = [
        (f"I live in {city}.", "superseded" if end else "active", day(at), end)
        for (at, city), end in zip(starts, ends, strict=True)
    ]
    for order in permutations(range(len(cities))):
        someone = brain.scoped(user_id=str(order))
        for at in order:
            chat(someone, at, f"I live in {cities[at]}.")
        assert chain(someone) == expected, order


def test_a_stated_start_moves_the_boundary(any_brain, day):
    any_brain.remember("I work at Greyling.", at=day(0))
    any_brain.remember("I've been working at Foxglove since June 2025.", at=day(400))
    assert texts(any_brain.memories(as_of=day(100))) == ["I work at Greyling."]
    assert "Foxglove" in texts(any_brain.memories(as_of=day(200)))[0]


def test_a_move_of_long_ago_replaces_nothing(brain, day):
    brain.remember("I live in Ghent.", at=day(0))
    brain.remember("I moved to Tartu in 2010.", at=day(30))
    assert "I live in Ghent." in texts(brain.memories())


def test_repeats_reinforce_once_for_each_message(brain, day):
    def say(text, number):
        brain.extract([user(text, id=f"m{number}")], session_id=f"s{number}", at=day(number))
        return brain.memories()[0]

    first = say("I'm allergic to mustard. I'm allergic to mustard.", 0)
    second = say("I have a mustard allergy.", 1)
    assert (first.repetitions, second.repetitions) == (0, 1)
    assert second.confidence > first.confidence
    assert (second.message_ids, second.last_said_at) == (("m0", "m1"), day(1))


def test_remembering_the_same_at_the_same_time_changes_nothing(brain, day):
    assert brain.remember("I keep bees.", at=day(0)) == brain.remember("I keep bees.", at=day(0))


def test_a_refinement_keeps_the_sources(brain, chat):
    chat(brain, 0, user("I have a cat.", id="first"))
    chat(brain, 1, user("I have a cat named Fig.", id="second"))
    (memory,) = brain.memories()
    assert memory.message_ids == ("first", "second")
    assert texts(brain.history(memory.id)) == ["I have a cat.", "I have a cat named Fig."]


def test_a_correction_was_never_true(brain, day):
    wrong = brain.remember("My surname is Lindgren.", at=day(0))
    right = brain.remember("Correction: my surname is Lindqvist.", at=day(5))
    assert brain.get(wrong.id).status == "retracted"
    assert [each.id for each in brain.memories(as_of=day(1))] == [right.id]


def test_retracting_a_change_restores_what_it_replaced(any_brain, day):
    old = any_brain.remember("I live in Ghent.", at=day(0))
    new = any_brain.remember("I live in Tartu now.", at=day(1))
    assert any_brain.retract(new.id).status == "retracted"
    assert [(each.id, each.valid_to) for each in any_brain.memories()] == [(old.id, None)]


def test_what_rests_on_a_retracted_memory_is_flagged(brain, day):
    base = brain.remember("We chose Kafka for the event bus.", at=day(0))
    built = brain.remember("Olga maintains the Kafka cluster.", at=day(1))
    brain.remember("I keep bees.", at=day(2))
    brain.retract(base.id)
    assert [each.id for each in brain.memories(flagged=True)] == [built.id]
    assert brain.update(built.id).flag is None


def test_an_update_is_a_new_version_that_can_be_undone(any_brain):
    old = any_brain.remember("I keep bees.", tags=["hobby"])
    new = any_brain.update(old.id, "I keep three hives of bees.")
    assert "hobby" in new.tags
    assert texts(any_brain.history(old.id)) == [old.text, new.text]
    assert any_brain.recall("bees")[0].id == new.id
    with pytest.raises(ConflictError, match=new.id):
        any_brain.update(old.id, "I keep wasps.")
    any_brain.undo(new.id)
    assert texts(any_brain.memories()) == [old.text]


def test_listing_filters_and_pages(any_brain):
    said = ["I keep bees.", "I own a Zither.", "I speak Welsh.", "I'm allergic to dust."]
    ids = [any_brain.remember(text, tags=[f"t{at % 2}"]).id for at, text in enumerate(said)]
    assert texts(any_brain.memories(limit=2, after=ids[0])) == said[1:3]
    assert texts(any_brain.memories(tags=["t1"], newest_first=True, limit=1)) == said[3:]
    assert texts(any_brain.memories(contains="zither")) == said[1:2]
    assert any_brain.memories("superseded") == []


def test_bad_input_is_named(brain):
    with pytest.raises(InputError, match="empty"):
        brain.remember("  ")
    with pytest.raises(InputError, match="tag"):
        brain.remember("I keep bees.", tags=[""])
    with pytest.raises(NotFoundError):
        brain.pin("mem_missing")
    assert brain.memories(None) == []


def test_remember_says_what_it_masked(brain):
    memory = brain.remember("My card is 4242 4242 4242 4242.")
    assert memory.masked == ("card",)
    assert "4242" not in memory.text


def test_projects_do_not_overwrite_each_other_or_the_user(brain, day):
    shop, blog = brain.scoped(project="shop"), brain.scoped(project="blog")
    brain.remember("Our package manager is npm.", at=day(0))
    private = shop.remember("Our package manager is pnpm.", at=day(1))
    blog.remember("Our package manager is yarn.", at=day(2))
    assert len(brain.memories()) == 3
    with pytest.raises(NotFoundError):
        blog.retract(private.id)


def test_a_project_fact_said_to_all_becomes_everyones(brain):
    brain.scoped(project="shop").remember("I keep bees.")
    brain.remember("I keep bees.")
    assert texts(brain.scoped(project="blog").memories()) == texts(brain.memories()) != []


def test_explicit_memories_with_other_metadata_stay_apart(brain):
    for customer in ("ada", "ben"):
        brain.remember("The order arrived damaged.", metadata={"customer": customer})
    assert [each.metadata["customer"] for each in brain.memories()] == ["ada", "ben"]
