from datetime import UTC, datetime

import pytest

from tests.helpers import texts, user
from tests.present.lives import APRIL, DENTIST, GHENT, JANUARY, LANDLORD, MARCH, PASSPORT, say
from winnowed import ConflictError, InputError

MOVED = "My dentist appointment got moved to March 26."


def lives_of(brain, id):
    return [each.progress for each in brain.history(id)]


def test_overdue_tasks_stay_open_and_plans_that_have_passed_are_not_coming(any_brain):
    say(any_brain, JANUARY, LANDLORD, PASSPORT, DENTIST, GHENT)
    early, late = (any_brain.agenda(now=now) for now in (JANUARY, APRIL))
    assert [(each.text, each.overdue) for each in early.open] == [
        (PASSPORT, False),
        (LANDLORD, False),
    ]
    assert [(each.text, each.when.start.day) for each in early.coming] == [(DENTIST, 19)]
    assert [(each.text, each.overdue) for each in late] == [(PASSPORT, True), (LANDLORD, False)]
    assert f"Open\n  Due 2026-01-20: {PASSPORT} (overdue, said 2026-01-05)\n" in str(late)
    assert any_brain.agenda(now=JANUARY, limit=1).omitted == 1


def test_consolidation_leaves_an_old_task_open(brain):
    say(brain, datetime(2023, 1, 5, tzinfo=UTC), LANDLORD, PASSPORT)
    brain.consolidate(now=APRIL)
    assert texts(brain.agenda(now=APRIL)) == [PASSPORT, LANDLORD]


def test_words_move_finish_and_cancel(any_brain):
    say(any_brain, JANUARY, LANDLORD, DENTIST)
    task, plan = any_brain.agenda(now=JANUARY)
    say(any_brain, MARCH, "I emailed the landlord.", MOVED)
    (moved,) = any_brain.agenda(now=MARCH)
    assert (moved.text, moved.when.start.day, texts(moved.moved_from)) == (MOVED, 26, [DENTIST])
    assert (any_brain.get(task.id).progress, lives_of(any_brain, plan.id)) == (
        "done",
        ["moved", "open"],
    )

    say(any_brain, MARCH.replace(day=9), "I cancelled my dentist appointment.")
    assert list(any_brain.agenda(now=MARCH)) == []
    assert lives_of(any_brain, plan.id) == ["moved", "cancelled", None]


@pytest.mark.parametrize(("verb", "progress"), [("complete", "done"), ("cancel", "cancelled")])
def test_an_item_is_closed_directly_and_opened_by_undo(any_brain, verb, progress):
    task = any_brain.remember(LANDLORD, at=JANUARY)
    assert (task.progress, getattr(any_brain, verb)(task.id).progress) == ("open", progress)
    assert (list(any_brain.agenda()), lives_of(any_brain, task.id)) == ([], [progress])
    assert f"OUT OF DATE: {progress}" in any_brain.context("email the landlord").text
    with pytest.raises(ConflictError, match=f"it is {progress}"):
        (any_brain.cancel if verb == "complete" else any_brain.complete)(task.id)
    any_brain.undo(task.id)
    assert texts(any_brain.agenda()) == [LANDLORD]


def test_a_cancelled_plan_can_be_made_again(brain):
    brain.cancel(brain.remember(DENTIST, at=JANUARY).id, at=JANUARY.replace(day=6))
    brain.remember(DENTIST, at=MARCH)
    assert texts(brain.agenda(now=MARCH)) == [DENTIST]


def test_a_fact_is_not_a_task(brain):
    with pytest.raises(InputError, match="not a plan or a task"):
        brain.complete(brain.remember(GHENT).id)


def test_other_peoples_plans_are_listed_only_when_asked_for(brain):
    brain.extract([user("Hello all.", name="ana"), user(DENTIST, name="Pavel")], at=JANUARY)
    assert list(brain.agenda(now=JANUARY)) == []
    assert texts(brain.agenda(now=JANUARY, everyone=True)) == [f"Pavel: {DENTIST}"]


def test_the_command_lists_and_closes(brain, cli):
    task = brain.remember(LANDLORD, at=JANUARY)
    brain.remember(GHENT, at=JANUARY)
    assert f"{LANDLORD} (said 2026-01-05) [{task.id}]" in cli("agenda").out
    assert cli("complete", task.id, "--json").json["progress"] == "done"
    assert f"Residence: {GHENT}" in cli("profile").out
