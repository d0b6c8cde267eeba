import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.helpers import assistant, files_holding, texts, user
from winnowed import Brain
from winnowed.errors import AccessError, InputError
from winnowed.upkeep import rereading


def state(brain):
    return [(m.id, m.text, m.status, m.tags, m.pinned) for m in brain.memories(None)]


def active(brain, word):
    return texts(brain.memories(contains=word))


def test_an_old_store_gains_and_keeps_its_history(any_old_store):
    with Brain(any_old_store, user_id="ana", background=False) as brain:
        before = {memory.id: memory.text for memory in brain.memories(None)}
        done = brain.reread()
        assert (done.left, done.next) == (0, None)
        assert active(brain, "answers short")
        assert active(brain, "Ibis")
        assert not active(brain, "chicago")
        assert before.items() <= {m.id: m.text for m in brain.memories(None)}.items()
        reworded = [step for step in done.steps if step.kind == "reworded"]
        assert reworded
        assert all(step.detail in texts(brain.history(step.memory_id)) for step in reworded)
        after = state(brain)
        assert brain.reread().steps == ()
        assert state(brain) == after
        assert brain.doctor(repair=False).faults == ()


def test_what_people_did_stands_and_nothing_forgotten_comes_back(old_brain, old_store):
    words = ("nuts", "skoda", "Marigold", "oboe", "Quillon", "locker", "bees", "herpes", "Zorvath")
    before = [old_brain.memories(None, contains=word) for word in words]
    old_brain.reread()
    assert [old_brain.memories(None, contains=word) for word in words] == before
    assert not files_holding(old_store, "Zorvath") + files_holding(old_store, "herpes")


def test_a_dry_run_tells_what_a_real_one_does_and_changes_nothing(old_brain):
    before = state(old_brain)
    planned = old_brain.reread(dry_run=True)
    assert state(old_brain) == before
    assert planned.counts["added"]
    told = {(step.kind, step.text) for step in planned.steps}
    assert {(s.kind, s.text) for s in old_brain.reread().steps if s.kind == "added"} <= told


def test_it_goes_on_where_it_stopped(old_store):
    with Brain(old_store, user_id="ana") as brain:
        first = brain.reread(limit=3)
        assert brain.reread(dry_run=True, after=first.next).messages == first.left
    with Brain(old_store, user_id="ana") as brain:
        assert (first.messages, brain.reread().messages) == (3, first.left)
        with pytest.raises(InputError, match="`next`"):
            brain.reread(after="somewhere")


def test_a_new_wording_that_is_undone_is_not_made_again(old_brain):
    step = next(each for each in old_brain.reread().steps if each.kind == "reworded")
    (change,) = old_brain.changes(kind="reread", memory_id=step.memory_id)
    for later in old_brain.changes(memory_id=step.memory_id):
        if later.id >= change.id:
            old_brain.undo(later.id)
    undone = state(old_brain)
    old_brain.reread()
    assert state(old_brain) == undone


def test_new_memories_keep_their_messages_project_and_go_with_it(old_brain, old_store):
    bo = old_brain.scoped(user_id="bo")
    with pytest.raises(AccessError, match="no agent or project"):
        bo.scoped(project="shop").reread()
    bo.reread()
    (memory,) = bo.memories(contains="9f3c1e7")
    assert memory.project == "shop"
    old_brain.reread()
    for session in ("family", "move", "missed"):
        old_brain.forget(session_id=session)
    assert not [
        files_holding(old_store, w)
        for w in ("kidney", "pittsburgh", "Nadia")
        if files_holding(old_store, w)
    ]


def test_memories_stay_whose_messages_are_gone(old_store):
    with Brain(old_store, user_id="ana", message_days=1) as brain:
        brain.consolidate()
        before = state(brain)
        assert brain.reread().steps == ()
        assert state(brain) == before


def test_what_is_forgotten_while_the_models_run_stays_forgotten(old_brain, old_store, monkeypatch):
    brief = rereading.brief

    def forgetting(workspace, findings, **options):
        if any("answers" in each.text for each in findings):
            old_brain.forget(session_id="missed")
        return brief(workspace, findings, **options)

    monkeypatch.setattr(rereading, "brief", forgetting)
    old_brain.reread()
    assert not files_holding(old_store, "answers short")


def test_a_withdrawal_keeps_out_a_fuller_statement_that_was_missed(store):
    with Brain(store, gate_threshold=1) as deaf:
        said = user("I take sertraline every morning.")
        assert not deaf.extract([said], at=datetime(2025, 1, 1, tzinfo=UTC)).memories
        deaf.withdraw(deaf.remember("I take sertraline.").id)
    with Brain(store) as brain:
        brain.reread()
        assert not brain.memories()


def test_what_was_kept_against_a_request_for_privacy_is_withdrawn(store, wait_days):
    said, asking = "I work at Vantrell.", " Please keep that off the record."
    with Brain(store) as brain:
        brain.extract([user(said), assistant("Good luck at Vantrell!")], session_id="s")
        brain.extract([user("I play the oboe.")])
    # As if an earlier release had overlooked the request.
    with closing(sqlite3.connect(store / "winnowed.db")) as sql, sql:
        sql.execute("UPDATE messages SET text = text || ? WHERE text = ?", (asking, said))
    with Brain(store) as brain:
        assert brain.reread().counts == {"withdrawn": 1}
        assert texts(brain.memories()) == ["I play the oboe."]
        assert not [hit for hit in brain.recall("Vantrell") if "Vantrell" in hit.text]
        wait_days(8)
        brain.consolidate()
        assert not files_holding(store, "Vantrell")


def test_todays_store_is_left_as_it_is(any_brain):
    any_brain.extract([user("I live in Tartu."), user("My sister Ines is a pilot.")])
    any_brain.extract([user("I moved to Lisbon."), user("My sister Ines is a pilot.")])
    before = any_brain.memories(None)
    assert any_brain.reread().messages == 4
    assert any_brain.memories(None) == before


def test_the_command_shows_the_changes(old_store, cli):
    assert "Would change: " in cli("reread", "--dry-run").out
    assert cli("reread", "--json").json["counts"]["added"]


def store_as_if_overlooked(store, *said):
    """Turns that give no memory, and then other words in their place."""
    with Brain(store) as brain:
        brain.extract(
            [user("Hello?"), assistant("Hi."), user("Why is the sky blue?")], session_id="s"
        )
    with closing(sqlite3.connect(store / "winnowed.db")) as sql, sql:
        sql.executemany(
            "UPDATE messages SET text = ? WHERE position = ?", zip(said, range(2), strict=True)
        )


def test_a_secret_that_was_let_through_is_masked(store):
    store_as_if_overlooked(store, "Is my password, Tr0mbone7, strong?", "Tr0mbone7 is weak.")
    with Brain(store) as brain:
        assert brain.reread(dry_run=True).counts["masked"] == 2
        assert files_holding(store, "Tr0mbone7")
        assert brain.reread().counts["masked"] == 2
        assert texts(brain.transcript("s"))[1:] == ["[secret] is weak.", "Why is the sky blue?"]
        assert not files_holding(store, "Tr0mbone7")
        assert not brain.reread().counts


def test_a_private_turn_that_gave_no_memory_is_withdrawn(store, wait_days):
    store_as_if_overlooked(store, "Off the record, I work at Vantrell.", "Enjoy Vantrell!")
    with Brain(store) as brain:
        assert brain.reread().counts == {"withdrawn": 1}
        assert not brain.reread().counts
        wait_days(8)
        brain.consolidate()
        assert texts(brain.transcript("s")) == ["Why is the sky blue?"]
        assert not files_holding(store, "Vantrell")
