import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.helpers import files_holding, texts, user
from winnowed import Brain, config
from winnowed.errors import ModelError
from winnowed.store.opening import open_database

FORMER, TODAYS = "intfloat/e5-small-v2", config.DEFAULT_ENCODER
OTHER = "sentence-transformers/all-MiniLM-L6-v2"
EARLY = datetime(2025, 6, 1, tzinfo=UTC)


def rows(store, query):
    with closing(open_database(str(store), 60)) as database, database.connect(write=True) as sql:
        result = sql.exec_driver_sql(query)
        return list(map(tuple, result)) if result.returns_rows else []


def topics(store):
    return dict(
        rows(store, "SELECT text, topic FROM entries JOIN (SELECT id FROM memories) USING (id)")
    )


def one(brain, word, status="active"):
    (memory,) = brain.memories(status, contains=word)
    return memory


def test_old_memories_gain_what_the_reader_finds_and_keep_their_words(old_store):
    kept = "SELECT id, text, status, type, category, tags, changed_at FROM memories ORDER BY id"
    before = rows(old_store, kept)
    with Brain(old_store, user_id="ana", background=False) as brain:
        assert one(brain, "peanuts").attribute == "allergy"
        assert one(brain, "pnuts", "superseded").ending == "edited"
        assert one(brain, "chicago", "superseded").ending == "changed"
        done = brain.upgrade()
        assert (done.finished, done.left, brain.upgrade().done) == (True, 0, 0)
        assert brain.doctor(repair=False).faults == ()
    assert rows(old_store, kept) == before
    assert all(topics(old_store).values())


def test_an_old_store_is_recalled_alike_before_and_after_its_conversion(old_brain):
    asked = {
        "Which instrument do I play?": "oboe",
        "What car do I drive?": "skoda",
        "What is wrong with Biscuit?": "kidney",
        "Which locker is mine?": "41",
    }
    for encoder in (FORMER, TODAYS):
        assert old_brain.stats().encoder == encoder
        for question, answer in asked.items():
            assert answer in old_brain.recall(question)[0].text
        old_brain.upgrade()
    assert not old_brain.recall("What is the capital of Peru?")


def test_retracting_an_old_edit_does_not_bring_its_typo_back(old_brain):
    old_brain.retract(one(old_brain, "peanuts").id)
    assert not old_brain.memories(contains="nuts")


@pytest.mark.parametrize("said", ["I am a member of the Quillon club.", "I have herpes."])
def test_old_withdrawals_still_keep_earlier_statements_out(old_brain, said):
    assert not old_brain.extract([user(said)], at=EARLY).memories


def test_a_conversion_can_stop_and_go_on_while_the_store_is_used(any_old_store):
    with Brain(any_old_store, user_id="ana", background=False) as brain:
        while (part := brain.upgrade(seconds=0)).done < 2:
            pass
        assert (part.finished, part.encoder) == (False, FORMER)
        assert "oboe" in brain.recall("Which instrument is mine?")[0].text
        brain.remember("I grow dahlias.")
        brain.update(one(brain, "skoda").id, "I ride a Vespa.")
    with Brain(any_old_store, user_id="ana", background=False) as brain:
        total = brain.upgrade(seconds=0)
        done = brain.upgrade()
        assert (done.finished, done.encoder, done.done) == (True, TODAYS, total.left)
        asked = {"Dahlia?": "dahlias", "What do I ride?": "Vespa", "Beekeeping?": "bees"}
        for question, answer in asked.items():
            assert answer in brain.recall(question, abstain=False)[0].text
        assert "Orrin" in brain.scoped(user_id="bo").recall("Who is my employer?")[0].text


def test_an_open_brain_converts_by_itself_and_others_follow(old_store):
    with Brain(old_store, user_id="ana", background=False) as reading:
        with Brain(old_store, user_id="ana", background=False) as writing:
            assert reading.recall("oboe")
            with Brain(old_store) as serving:
                while serving.stats().encoder != TODAYS:
                    time.sleep(0.1)
            writing.remember("I grow dahlias.")
        assert "dahlias" in reading.recall("What do I grow?")[0].text
        reading.scoped(user_id="cy").remember("I grow dahlias.")
    stored = rows(old_store, "SELECT vector FROM entries WHERE text = 'I grow dahlias.'")
    assert len(stored) == 2
    assert stored[0] == stored[1]


def test_converted_vectors_are_those_that_the_encoder_would_have_made(tmp_path):
    said = [user("Long week. I live in Tartu, and could you suggest a soup?"), user("I am vegan.")]
    with Brain(tmp_path / "a") as converted, Brain(tmp_path / "b", encoder=OTHER) as fresh:
        for brain in (converted, fresh):
            assert brain.extract(said, session_id="s", at=EARLY).memories
            brain.reflect("s")
        converted.reembed(OTHER)
    query = "SELECT text, vector, words FROM entries WHERE vector IS NOT NULL ORDER BY 1, 2"
    assert rows(tmp_path / "a", query) == rows(tmp_path / "b", query)


def test_a_chosen_encoder_is_kept_also_where_it_is_not_set(old_store):
    Brain(old_store, encoder=FORMER, background=False).close()
    with Brain(old_store) as brain:
        done = brain.upgrade()
    assert (done.finished, done.encoder) == (True, FORMER)


def test_forgetting_reaches_the_vectors_that_wait(old_brain, old_store):
    memory = one(old_brain, "oboe")
    assert not old_brain.reembed(OTHER, seconds=0).finished
    ((waiting,),) = rows(old_store, f"SELECT next_vector FROM entries WHERE id = '{memory.id}'")
    old_brain.forget(memory.id)
    assert waiting
    assert not any(waiting in file.read_bytes() for file in old_store.iterdir())
    assert old_brain.reembed(OTHER).finished
    assert not files_holding(old_store, "oboe")


def test_a_new_encoder_that_cannot_be_had_leaves_the_store_in_use(old_store, monkeypatch, tmp_path):
    monkeypatch.setattr(config, "DEFAULT_ENCODER", str(tmp_path))
    with Brain(old_store, user_id="ana") as brain:
        with pytest.raises(ModelError, match="lacks"):
            brain.upgrade()
        assert "oboe" in brain.recall("Which instrument is mine?")[0].text


def test_the_command_finishes_an_upgrade(old_store, cli):
    done = cli("upgrade", "--json").json
    assert (done["finished"], done["encoder"]) == (True, TODAYS)
    assert all(topics(old_store).values())


def test_what_the_reader_found_survives_every_way_of_making_entries(brain, store, tmp_path):
    brain.extract(
        [user("I live in Tartu."), user("I have to renew my passport by Friday.")], at=EARLY
    )
    brain.extract([user("I moved to Lisbon last week.")])
    brain.update(brain.remember("I play the obo.").id, "I play the oboe.")
    brain.rescue(brain.extract([user("What a lovely morning!")]).fates[0].id)
    read = "SELECT text, attribute, form, ending FROM memories ORDER BY id"
    found, fields = topics(store), rows(store, read)
    assert all(any(each) for each in found.values())

    brain.doctor(rebuild=True)
    assert (topics(store), rows(store, read)) == (found, fields)

    brain.export_file(tmp_path / "export.jsonl")
    with Brain(tmp_path / "copy", user_id="ana", encoder=OTHER) as copy:
        copy.import_file(tmp_path / "export.jsonl")
    assert (topics(tmp_path / "copy"), rows(tmp_path / "copy", read)) == (found, fields)

    rows(store, "DELETE FROM entries")
    brain.doctor()
    assert topics(store).keys() == found.keys()
    assert all(topics(store).values())
    assert rows(store, read) == fields


def test_imported_notes_and_reworded_survivors_have_topics(brain, store, tmp_path):
    with Brain(tmp_path / "other", notes=tmp_path / "notes") as other:
        other.remember("I keep bees.")
        folder = other.sync_notes().folder
    brain.import_notes(folder)
    brain.extract([user("I live in Ghent with Zorvath.")], session_id="one")
    brain.extract([user("I live in Ghent.")], session_id="two")
    brain.forget(session_id="one")
    assert texts(brain.memories()) == ["I keep bees.", "I live in Ghent."]
    assert [bool(each) for each in topics(store).values()] == [True, True]
