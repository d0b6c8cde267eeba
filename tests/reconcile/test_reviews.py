import pytest

from tests.helpers import texts, user
from winnowed import Brain
from winnowed.errors import ConflictError, NotFoundError

OLD, NEW = "I live in Ghent.", "I live in Tartu now."


def disagree(brain, day):
    brain.pin(brain.remember(OLD, at=day(0)).id)
    brain.remember(NEW, at=day(1))
    (review,) = brain.reviews()
    return review


@pytest.mark.parametrize(
    ("decision", "active"), [("accept", [NEW]), ("reject", [OLD]), ("keep_both", [OLD, NEW])]
)
def test_each_decision_can_be_undone(any_brain, day, decision, active):
    review = disagree(any_brain, day)
    assert (review.old.text, review.new.text) == (OLD, NEW)
    getattr(any_brain, decision)(review.id)
    assert (texts(any_brain.memories()), any_brain.reviews()) == (active, [])
    with pytest.raises(ConflictError, match="already"):
        any_brain.accept(review.id)
    any_brain.undo(review.id)
    assert texts(any_brain.memories()) == [NEW, OLD]
    assert [each.id for each in any_brain.reviews()] == [review.id]


def test_reviews_can_be_asked_for_by_either_memory(brain, day):
    review = disagree(brain, day)
    for ids in ([review.old.id], ["mem_other", review.new.id]):
        assert brain.reviews(memory_ids=ids) == [review]
    assert brain.reviews(memory_ids=["mem_other"]) == brain.reviews(memory_ids=[]) == []


def test_a_review_is_private_and_lapses_with_its_memory(brain, day):
    review = disagree(brain, day)
    with pytest.raises(NotFoundError):
        brain.scoped(user_id="ben").accept(review.id)
    brain.retract(review.new.id)
    assert brain.reviews() == []


def test_flag_for_review_replaces_nothing_by_itself(store, day):
    with Brain(store, conflicts="flag_for_review") as brain:
        brain.remember(OLD, at=day(0))
        brain.remember(NEW, at=day(1))
        assert (len(brain.memories()), len(brain.reviews())) == (2, 1)


def test_auto_supersede_still_respects_a_pin(store, day):
    with Brain(store, conflicts="auto_supersede") as brain:
        assert "pinned" in disagree(brain, day).reason


def test_another_speaker_cannot_replace_the_owners_memory(brain, chat, day):
    brain.remember("The launch venue is Pier Nine.", at=day(0))
    chat(brain, 1, user("The launch venue is now the Corn Exchange.", name="Ben"))
    assert "The launch venue is Pier Nine." in texts(brain.memories())
    assert [review.reason for review in brain.reviews()] == ["a weaker source disagrees"]


def test_a_supersession_is_undone_in_order(brain, day):
    for number, city in enumerate(("Ghent", "Tartu", "Porto")):
        brain.remember(f"I live in {city}.", at=day(number))
    later, earlier = brain.changes()
    brain.undo(later.id)
    brain.undo(earlier.id)
    assert [each.valid_to for each in brain.memories()] == [None] * 3


def test_the_scan_finds_what_is_left_side_by_side(any_brain, day):
    review = disagree(any_brain, day)
    any_brain.remember("I keep bees.", at=day(2))
    assert [(c.old.text, c.new.text) for c in any_brain.contradictions()] == [(OLD, NEW)]
    any_brain.keep_both(review.id)
    assert any_brain.contradictions() == []


def test_a_rejected_candidate_can_be_rescued_once(any_brain):
    (fate,) = any_brain.extract([user("Thanks, that was great!", id="m1")]).fates
    memory = any_brain.rescue(fate.id)
    assert (memory.text, memory.message_ids) == (fate.text, ("m1",))
    with pytest.raises(ConflictError, match="not rejected"):
        any_brain.rescue(fate.id)


def test_the_queue_is_worked_from_the_command_line(brain, cli, day):
    review = disagree(brain, day)
    assert "Tartu" in cli("review").out
    assert cli("review", "accept", review.id, "--json").json["status"] == "accepted"
    assert cli("undo", review.id).code == 0
    assert len(brain.reviews()) == 1


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("I paid 400 euros for the sofa.", "I paid 900 euros for the sofa.", True),
        ("Northwind bought Contoso.", "Contoso bought Northwind.", True),
        ("I speak Czech.", "I speak Polish.", False),
        ("I visited Rome in 2021.", "I visited Rome in 2023.", False),
    ],
)
def test_memories_that_clash_in_one_detail_are_settled_or_listed(brain, day, first, second, clash):
    brain.remember(first, at=day(0))
    brain.remember(second, at=day(1))
    is_settled = len(brain.memories()) == 1
    assert bool(is_settled or brain.contradictions()) == clash
