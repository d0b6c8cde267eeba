"""No model runs under a lock. Every other test holds to that too, since the guard is always on."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from tests.console.story import put
from tests.helpers import files_holding, texts, user
from winnowed import Brain
from winnowed.errors import ModelError
from winnowed.locks import ModelUnderLockError
from winnowed.nlp.runtime.encoder import Encoder
from winnowed.nlp.runtime.reranker import Reranker
from winnowed.nlp.runtime.runner import Runner
from winnowed.notes import edits
from winnowed.notes.folder import open_folder
from winnowed.store import encoders
from winnowed.workspace import Workspace
from winnowed.write.reconcile import Briefing

OTHER_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def day(number):
    return datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=number)


@pytest.fixture
def writers(any_store):
    options = {"user_id": "ana", "background": False, "timeout": 20}
    with Brain(any_store, **options) as one, Brain(any_store, **options) as other:
        yield one, other


@pytest.fixture
def meanwhile(monkeypatch):
    """Before the first calls of a function, another thread acts, and must be able to finish."""

    def arrange(owner, name, act, times=1):
        real, numbers, acting = getattr(owner, name), count(), []

        def interrupted(*arguments, **options):
            if not acting and (number := next(numbers)) < times:
                acting.append(number)
                with ThreadPoolExecutor(1) as pool:
                    pool.submit(act, number).result()
                acting.clear()
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, interrupted)

    return arrange


def test_a_model_is_refused_under_each_lock(brain, tmp_path):
    workspace = brain.backend.workspace(brain.scope)
    encoder = workspace.encoder
    for lock in (workspace.write(), workspace.index().lock, open_folder(tmp_path / "notes", 5)):
        with lock, pytest.raises(ModelUnderLockError):
            encoder.encode(["I keep bees."])
    assert encoder.encode(["I keep bees."])


@pytest.mark.parametrize("way", ["remember", "extract"])
def test_what_another_writer_has_just_stored_is_judged_with_the_lock_free(writers, meanwhile, way):
    one, other = writers

    def overtake(_):
        other.remember("I live in Berlin.", at=day(1))
        meanwhile(Runner, "run", lambda _: other.remember("I keep bees.", at=day(1)))

    meanwhile(Briefing, "commit", overtake)
    if way == "remember":
        one.remember("I live in Lisbon now.", at=day(2))
    else:
        one.extract([user("I live in Lisbon now.")], at=day(2))
    assert texts(one.memories("superseded")) == ["I live in Berlin."]
    assert texts(one.memories()) == ["I keep bees.", "I live in Lisbon now."]
    assert one.doctor(repair=False).faults == ()


def test_a_writer_that_is_always_overtaken_keeps_both_and_asks(store, meanwhile, monkeypatch):
    monkeypatch.setattr("winnowed.write.reconcile.briefing.MOST_TRIES", tries := 2)
    cities = ["Berlin", "Tartu"]
    with Brain(store, conflicts="auto_supersede") as brain:

        def move(number):
            brain.remember(f"I live in {cities[number]} now.", at=day(number))

        meanwhile(Workspace, "write", move, times=tries)
        brain.remember("I live in Lisbon now.", at=day(9))
        both = ["I live in Tartu now.", "I live in Lisbon now."]
        assert set(texts(brain.memories())) == set(both)
        assert [texts([each.old, each.new]) for each in brain.reviews()] == [both]


def test_two_calls_may_add_to_one_session_at_once(writers, meanwhile):
    one, other = writers
    said = ["I keep bees.", "I play the oboe.", "Off the record, I drive a Skoda."]
    one.extract([user(said[0])], session_id="s")
    meanwhile(Workspace, "write", lambda _: other.extract([user(said[1])], session_id="s"))
    one.extract([user(said[2]), user("I grow dahlias.")], session_id="s")
    assert texts(one.memories()) == [*said[:2], "I grow dahlias."]


def test_forgetting_reaches_what_was_said_while_it_planned(brain, store, meanwhile):
    brain.extract([user("My dentist is Zorvath Quill.")])
    late = [user("Zorvath fixed my tooth. Quill pens are lovely.")]
    meanwhile(Workspace, "commit", lambda _: brain.extract(late))
    brain.forget(entity="Zorvath Quill")
    assert not files_holding(store, "zorvath")


def test_consolidation_judges_the_pairs_that_its_own_merges_make(brain, monkeypatch):
    put(brain, "I live in Berlin.", "My home is in Berlin.", "I live in Lisbon now.")

    def neighbours(active, _):
        first, second, third = active
        return [(first, second), (second, third)]

    monkeypatch.setattr("winnowed.upkeep.consolidation.survey.alike_pairs", neighbours)
    done = brain.consolidate()
    assert (done.merged, done.superseded) == (1, 1)
    assert texts(brain.memories()) == ["I live in Lisbon now."]


def test_a_search_goes_on_while_another_is_reranked(brain, meanwhile):
    brain.remember("I keep bees on the roof.")
    gone = brain.remember("I keep my bees in two hives.")

    def change(_):
        brain.withdraw(gone.id)
        assert brain.recall("Where do I keep bees?")

    meanwhile(Reranker, "score", change)
    assert texts(brain.recall("Where do I keep bees?", effort="high")) == [
        "I keep bees on the roof."
    ]


def test_a_write_does_not_wait_while_a_note_is_taken_in(store, tmp_path, meanwhile):
    with Brain(store, notes=tmp_path / "notes", timeout=20) as brain:
        brain.remember("I keep bees.")
        (first,) = (tmp_path / "notes").rglob("*bees*.md")
        first.with_name("mine.md").write_text("I play the oboe.\n")
        meanwhile(edits, "add_memory", lambda _: brain.remember("I drive a Skoda."))
        report = brain.sync_notes()
        assert (len(report.added), report.written, report.problems) == (1, 2, ())
        assert len(list(first.parent.glob("*.md"))) == len(brain.memories()) == 3


def test_a_store_that_is_never_quiet_is_converted_whole(writers):
    one, other = writers
    one.remember("I keep bees.")
    real, numbers = encoders.unconverted, count()

    def after_each_pass(tx, *place):
        if not (rows := real(tx, *place)):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(put, other, f"Dahlia bed {next(numbers)} is mine.").result()
        return rows

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoders, "unconverted", after_each_pass)
        assert one.reembed(OTHER_ENCODER).finished
    assert one.doctor(repair=False).faults == ()
    with one.backend.resources.database.connect() as connection:
        vectors = connection.exec_driver_sql("SELECT vector FROM entries WHERE text IS NOT NULL")
        assert [bool(each) for each in vectors.scalars()] == [True] * (1 + next(numbers))


def test_the_doctor_makes_the_vectors_that_an_overtaken_write_could_not(writers, caplog):
    one, other = writers
    other.reembed(OTHER_ENCODER)
    real = Encoder.encode

    def without_the_new_model(encoder, given):
        if encoder.name == OTHER_ENCODER:
            raise ModelError("It is not here.")
        return real(encoder, given)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoder, "encode", without_the_new_model)
        one.remember("I keep bees.")
    assert "winnowed doctor" in caplog.text
    assert [(each.message, each.repaired) for each in one.doctor().faults] == [
        ("Search entries lack their vectors", True)
    ]
