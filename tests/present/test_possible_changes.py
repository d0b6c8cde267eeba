"""Where the judge is unsure, every reader of either side sees the later one first, marked."""

import pytest

from tests.helpers import files_holding, texts
from tests.present.lives import APRIL, GHENT, JANUARY, MARCH, TARTU
from winnowed import Brain, ConflictError
from winnowed.api.internal import internal

CLOSINGS = {
    "retract": lambda brain, id: brain.retract(id),
    "edit": lambda brain, id: brain.update(id, "I keep bees."),
    "withdraw": lambda brain, id: brain.withdraw(id),
    "forget": lambda brain, id: brain.forget(id),
    "end": lambda brain, id: brain.end(id),
    "supersede": lambda brain, id: brain.remember("I live in Lyon now.", at=APRIL),
}


def sides(record):
    return texts(record.possibly_replaced_by), texts(record.possibly_replaces)


def test_every_reader_sees_the_later_side_first(any_brain, doubt):
    earlier, later = doubt(any_brain)
    marked = [(TARTU, ([], [GHENT])), (GHENT, ([TARTU], []))]
    for found in (
        any_brain.memories(),
        any_brain.recall("Ghent"),
        [any_brain.get(later.id), any_brain.get(earlier.id)],
    ):
        assert [(each.text, sides(each)) for each in found] == marked
    assert sides(later) == ([], [GHENT])
    assert later.possibly_replaces[0].review_id == any_brain.reviews()[0].id
    assert texts(any_brain.recall("Ghent", limit=1)) == [TARTU]
    assert [(each.text, sides(each), each.earlier) for each in any_brain.profile()] == [
        (*marked[0], ())
    ]
    for block in (any_brain.context(), any_brain.context("Ghent", profile=False)):
        assert f"{TARTU} | Possible change from (2026-01-05): {GHENT}\n" in block.text
        assert block.text.count("Ghent") == 1
    assert f"possible change) {TARTU}" in any_brain.ask("Where do I live?").text
    standings = [each.standing for each in any_brain.graph().relations]
    assert standings == ["present", "possibly_past"]


def test_paging_keeps_its_order_and_the_marks(brain, doubt):
    doubt(brain)
    (first,) = brain.memories(limit=1)
    assert (first.text, sides(first)) == (GHENT, ([TARTU], []))
    assert texts(brain.memories(after=first.id)) == [TARTU]


def test_before_the_later_side_was_said_there_was_no_doubt(brain, doubt):
    doubt(brain)
    (hit,) = brain.recall("Where do I live?", as_of=JANUARY.replace(day=20))
    assert (hit.text, sides(hit)) == (GHENT, ([], []))


def test_a_scope_that_sees_one_side_is_not_told_the_other(brain):
    brain.remember(GHENT, at=JANUARY)
    brain.scoped(agent_id="nurse").remember(TARTU, at=MARCH)
    other = brain.scoped(agent_id="chef")
    seen = (other.memories(), other.recall("Where do I live?"), other.profile(), other.context())
    assert len(brain.reviews()) == 1 and "Tartu" not in repr(seen)


@pytest.mark.parametrize("side", [0, 1], ids=["earlier", "later"])
@pytest.mark.parametrize("closing", CLOSINGS)
def test_a_review_closes_when_either_side_stops_being_active(brain, doubt, closing, side):
    CLOSINGS[closing](brain, doubt(brain)[side].id)
    assert (brain.reviews(), internal(brain).count_reviews()) == ([], 0)
    assert "open" not in [each.status for each in brain.reviews(None)]
    assert all(sides(each) == ([], []) for each in brain.memories(None))
    assert "Possible change" not in brain.context("Where do I live?").text + str(brain.profile())


def test_a_closed_review_takes_no_decision_and_opens_again_on_undo(any_brain, doubt):
    _, later = doubt(any_brain)
    any_brain.retract(later.id)
    (review,) = any_brain.reviews("closed")
    with pytest.raises(ConflictError, match="needs no decision"):
        any_brain.accept(review.id)
    any_brain.undo(later.id)
    assert ([each.id for each in any_brain.reviews()], any_brain.reviews("closed")) == (
        [review.id],
        [],
    )


def test_a_review_closes_when_a_side_expires(brain):
    earlier = brain.pin(
        brain.remember("I live in Ghent until 20 April 2026.", type="fact", at=JANUARY).id
    )
    brain.remember(TARTU, at=MARCH)
    brain.pin(earlier.id, False)
    assert len(brain.reviews()) == 1
    brain.consolidate(now=APRIL.replace(month=6))
    assert [each.status for each in brain.reviews(None)] == ["closed"]


@pytest.mark.parametrize("settle", ["keep_both", "forget"])
def test_notes_are_marked_while_the_review_is_open(store, tmp_path, doubt, settle):
    notes = tmp_path / "notes"
    with Brain(store, notes=notes) as brain:
        earlier, later = doubt(brain)
        (marked,) = files_holding(notes, "possibly_replaced_by")
        assert "ghent" in marked.lower() and len(files_holding(notes, "possibly_replaces")) == 1
        getattr(brain, settle)(brain.reviews()[0].id if settle == "keep_both" else later.id)
        assert not any("possibly_" in note.read_text() for note in notes.rglob("*.md"))
        assert brain.get(earlier.id).metadata == {}


def test_the_command_marks_both_sides(brain, cli, doubt):
    earlier, _ = doubt(brain)
    shown = cli("show", earlier.id).out
    assert shown.startswith(f"Possible change (2026-03-05): {TARTU} | Before that: {GHENT}\n")
