from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from tests.helpers import files_holding, texts, user
from winnowed import Brain, NotFoundError
from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory
from winnowed.store.index.neighbours import EXACT_ROWS, nearest_pairs
from winnowed.upkeep import consolidation
from winnowed.write.reconcile.ledger import Ledger

START = datetime(2026, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


def slip_in(brain, text, on=0, **fields):
    """Store a memory past reconciliation, as an import of two stores into one would."""
    workspace, memory_id = brain.backend.workspace(brain.scope), new_id("mem")
    times = ("said_at", "last_said_at", "valid_from", "recorded_at", "changed_at")
    usual = {"type": "fact", "confidence": 0.75, "category": "home", "session_id": f"s{on}"}
    fields = usual | dict.fromkeys(times, day(on)) | fields
    memory = Memory(id=memory_id, lineage=memory_id, text=text, **fields)
    vector = workspace.encoder.encode([text])[0].pool()
    with workspace.write() as tx:
        ledger = Ledger(tx, day(on))
        ledger.add(memory, vector)
        ledger.write()
    return memory_id


def statuses(brain, *ids):
    return [brain.get(each).status for each in ids]


def state(brain):
    return [replace(memory, changed_at=START) for memory in brain.memories(status=None)]


def untidy(brain):
    for on in (0, 1, 2):
        slip_in(brain, "I am allergic to cashews.", on, category="health", tags=("basics",))
    slip_in(brain, "I live in Berlin.", 3, tags=("basics",))
    slip_in(brain, "I live in Porto.", 4, tags=("basics",))
    slip_in(brain, "I play the cello.", 4, tags=("basics",))
    slip_in(brain, "I am on call this week.", 5, valid_to=day(12))
    slip_in(brain, "I plan to repaint the shed.", 6, category="plan")


def test_a_dry_run_a_run_a_second_run_and_an_undo(any_store):
    with Brain(any_store, user_id="ana") as brain:
        untidy(brain)
        before = state(brain)
        preview = brain.consolidate(dry_run=True, now=day(300))
        assert state(brain) == before and brain.changes() == brain.pages() == []

        done = brain.consolidate(now=day(300))
        assert (done.merged, done.superseded, done.expired, done.archived) == (2, 1, 1, 1)
        assert replace(done, dry_run=True, change_id=None) == preview
        assert [change.id for change in brain.changes()] == [done.change_id]
        assert sorted(texts(brain.memories())) == [
            "I am allergic to cashews.",
            "I live in Porto.",
            "I play the cello.",
        ]
        after = state(brain)
        again = brain.consolidate(now=day(300))
        assert (again.changed, again.examined, again.change_id) == (False, 0, None)
        assert state(brain) == after and brain.pages() and brain.doctor(repair=False).ok

        brain.undo(done.change_id)
        assert state(brain) == before and brain.pages() == []
        assert brain.consolidate(now=day(300)).steps == done.steps


@pytest.mark.parametrize(
    "pair",
    [
        ("I prefer vitest over jest.", "I prefer jest over vitest."),
        ("I am allergic to peanuts.", "I am not allergic to peanuts."),
        ("My sister is allergic to peanuts.", "My brother is allergic to peanuts."),
        ("The billing service listens on port 8080.", "The billing service listens on port 8081."),
    ],
)
def test_look_alikes_are_never_merged(brain, pair):
    for on, text in enumerate(pair):
        slip_in(brain, text, on)
    assert brain.consolidate(now=day(9)).merged == 0


def test_an_undo_takes_back_the_tags_and_metadata_that_a_merge_copied(any_store):
    with Brain(any_store, user_id="ana") as brain:
        kept = slip_in(brain, "I play the cello.", 0, tags=("music",), metadata={"a": 1})
        slip_in(brain, "I play the cello.", 1, tags=("x", "music"), metadata={"z": 2, "a": 3})
        before, done = state(brain), brain.consolidate(now=day(2))
        merged = brain.get(kept)
        assert (merged.tags, merged.metadata) == (("music", "x"), {"a": 1, "z": 2})
        brain.undo(done.change_id)
        assert state(brain) == before


def test_many_copies_become_one_in_a_single_run(brain):
    for on in range(25):
        slip_in(brain, "I play the cello.", on)
    assert brain.consolidate(now=day(30)).merged == 24
    (kept,) = brain.memories()
    assert (kept.repetitions, kept.last_said_at) == (24, day(24))


def test_a_return_to_an_old_value_is_not_a_duplicate(brain):
    cities = ("Berlin", "Porto", "Berlin")
    ids = [slip_in(brain, f"I live in {city}.", 10 * on) for on, city in enumerate(cities)]
    brain.consolidate(now=day(40))
    assert statuses(brain, *ids) == ["superseded", "superseded", "active"]
    assert "Porto" in brain.recall("Where do I live?", as_of=day(15))[0].text


def test_a_pinned_memory_is_only_queued_and_only_once(brain):
    ids = slip_in(brain, "I live in Berlin.", pinned=True), slip_in(brain, "I live in Porto.", 1)
    done = brain.consolidate(now=day(2))
    assert done.queued == len(brain.reviews()) == 1
    assert statuses(brain, *ids) == ["active", "active"]
    slip_in(brain, "I play the cello.", 2)
    assert brain.consolidate(now=day(3)).queued == 0


def test_a_replacement_that_a_person_undid_stays_undone(brain):
    old = brain.remember("I live in Berlin.", at=day(0))
    brain.remember("I live in Porto now.", at=day(1))
    brain.undo(brain.changes()[0].id)
    assert brain.consolidate(now=day(2)).superseded == 0
    assert brain.get(old.id).status == "active"


def test_projects_and_users_stay_apart(brain):
    for project in ("shop", "blog"):
        slip_in(brain, "The database is Postgres.", project=project)
    slip_in(brain, "I am on call.", project="blog", valid_to=day(1))
    slip_in(brain.scoped(user_id="ben"), "The database is Postgres.")
    assert not brain.scoped(project="shop").consolidate(now=day(5)).changed
    done = brain.consolidate(now=day(5))
    assert (done.merged, done.expired) == (0, 1)


def test_what_matters_outlasts_the_years(brain):
    ended = {"valid_to": day(5), "category": "other"}
    kept = [
        slip_in(brain, "I ran the Lisbon marathon.", type="event", **ended),
        slip_in(brain, "We chose Kafka for the queue.", category="decision", valid_to=day(5)),
        slip_in(brain, "The door code is on the fridge.", pinned=True, **ended),
        slip_in(brain, "I am allergic to penicillin.", category="health", confidence=0.4),
        slip_in(brain, "I prefer tabs to spaces.", type="preference", category="other"),
        slip_in(brain, "I live in Porto."),
        slip_in(brain, "I will retire to Crete.", category="plan", valid_from=day(4000)),
    ]
    brain.consolidate(now=day(3000))
    assert set(statuses(brain, *kept)) == {"active"}


def test_an_archived_memory_is_still_found_and_can_return(brain):
    stale = slip_in(brain, "The user plans to repaint the shed.", category="plan")
    assert brain.consolidate(now=day(30)).archived == 0
    assert brain.consolidate(now=day(200)).archived == 1
    assert brain.recall("repaint the shed")[0].id == stale
    brain.remember("The user plans to repaint the shed.", at=day(201))
    assert len(list(brain.memories())) == 1


def test_what_several_sessions_confirm_is_promoted(brain):
    for session in ("s1", "s2"):
        brain.extract([user("I am allergic to cashews.", id=session)], session_id=session)
    brain.extract([user("I play the cello.")], session_id="s3")
    assert brain.consolidate().promoted == 1
    promoted, other = brain.memories()
    assert (promoted.session_id, promoted.message_ids) == (None, ("s1", "s2"))
    assert other.session_id == "s3"


def test_writes_during_the_survey_are_not_overruled(brain, monkeypatch):
    doomed = slip_in(brain, "I play the cello.")
    copy = slip_in(brain, "I play the cello.", 1)
    plan = slip_in(brain, "I plan to repaint the shed.", category="plan")
    gone = slip_in(brain, "I plan to learn Greek.", category="plan")
    take_survey = consolidation.take_survey

    def survey_then_write(workspace):
        survey = take_survey(workspace)
        brain.retract(doomed)
        brain.pin(plan)
        brain.forget(gone)
        return survey

    monkeypatch.setattr(consolidation, "take_survey", survey_then_write)
    assert brain.consolidate(now=day(300)).steps == ()
    assert statuses(brain, doomed, copy, plan) == ["retracted", "active", "active"]
    assert brain.doctor(repair=False).ok


def test_pages_show_only_what_is_current_and_visible(any_brain):
    brain, shop = any_brain, any_brain.scoped(project="shop")
    facts = ("Marta teaches chemistry.", "Marta plays the cello.", "Marta lives in Porto.")
    ids = [brain.remember(fact, tags=["kin"]).id for fact in facts]
    shop.remember("Marta works on the checkout code.", tags=["kin"])
    hits = [hit.id for hit in brain.recall("Marta")]
    brain.consolidate()
    assert [hit.id for hit in brain.recall("Marta")] == hits

    listed = {page.title: page for page in brain.pages()}
    assert (listed["Marta"].kind, listed["Kin"].kind, listed["Kin"].count) == ("entity", "topic", 4)
    brain.retract(ids[0])
    brain.forget(ids[1])
    for title in ("Marta", "Kin"):
        page = brain.scoped(project="blog").page(listed[title].id)
        assert texts(page.memories) == ["Marta lives in Porto."] and ids[2] in page.text
        assert "checkout" in shop.page(page.id).text
    with pytest.raises(NotFoundError):
        brain.scoped(user_id="ben").page(listed["Marta"].id)


def test_a_topic_is_forgotten_with_its_last_memory(brain, store):
    facts = ("I play the cello.", "I live in Porto.", "I keep bees.")
    ids = [brain.remember(fact, tags=["quokka"]).id for fact in facts]
    brain.consolidate()
    for memory_id in ids:
        assert "Quokka" in [page.title for page in brain.pages()]
        brain.forget(memory_id)
    assert not files_holding(store, "quokka")


def test_messages_are_erased_when_their_days_are_up(store, tmp_path):
    with Brain(store, message_days=30, notes=tmp_path / "notes") as brain:
        old = [user("I am allergic to cashews."), user("What is a quokka?")]
        brain.extract(old, session_id="old", at=day(0))
        brain.extract([user("What is a numbat?")], session_id="new", at=day(20))
        assert brain.consolidate(dry_run=True, now=day(40)).erased_messages == 2
        assert files_holding(tmp_path, "quokka")
        assert brain.consolidate(now=day(40)).erased_messages == 2
        assert not files_holding(tmp_path, "quokka") and brain.transcript("new")
        assert brain.recall("allergy")[0].kind == "memory"
        assert brain.extract(old, session_id="old", at=day(0)).stored == 0
        assert not brain.consolidate(now=day(40)).changed and brain.doctor(repair=False).ok


def test_a_withdrawal_is_erased_after_seven_days(brain, store, wait_days):
    brain.extract([user("I have narcolepsy."), user("Forget that.")], session_id="s1")
    later = datetime.now(UTC) + timedelta(days=8)
    assert brain.consolidate(now=later).erased_withdrawals == 0
    wait_days(8)
    assert brain.consolidate(dry_run=True).erased_withdrawals == 1
    assert brain.consolidate().erased_withdrawals == 1
    assert not files_holding(store, "narcolepsy")


def test_the_forest_finds_near_copies():
    chance = np.random.default_rng(0)
    originals = chance.normal(size=(EXACT_ROWS, 64))
    vectors = np.vstack([originals, originals + chance.normal(size=originals.shape) * 0.15])
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    pairs = nearest_pairs(vectors, np.ones(len(vectors), bool), 1)
    assert np.count_nonzero(pairs[:, 1] - pairs[:, 0] == EXACT_ROWS) > 0.99 * EXACT_ROWS


def test_the_command(brain, cli):
    untidy(brain)
    assert "Would change: merged: 2" in cli("consolidate", "--dry-run").out
    assert cli("consolidate", "--now", "2026-02-01", "--json").json["expired"] == 1
    assert "Basics" in cli("pages").out
