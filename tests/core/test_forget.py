from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers import assistant, files_holding, texts, user
from winnowed import Brain, InputError, NotFoundError

JANUARY, MARCH = datetime(2026, 1, 5, tzinfo=UTC), datetime(2026, 3, 5, tzinfo=UTC)
CHAT = [
    user("I play the oboe. My cat is called Zebediah."),
    assistant("Zebediah is a fine name! Reeds last longer if you rotate them."),
    user("Thanks. What should I feed Zebediah?"),
]


def one(brain, word):
    (memory,) = [m for m in brain.memories() if word in m.text]
    return memory


def test_a_memory_goes_with_its_source_and_echoes_but_its_neighbours_stay(any_brain):
    any_brain.extract(CHAT, session_id="s", at=JANUARY)
    any_brain.reflect("s")
    assert any_brain.forget(one(any_brain, "Zebediah").id).memories == 1
    assert not any("Zebediah" in repr(hit) for hit in any_brain.recall("cat Zebediah oboe reeds"))
    left = " ".join(texts(any_brain.transcript("s")))
    assert "Zebediah" not in left
    assert "Reeds last longer" in left
    (source,) = one(any_brain, "oboe").sources
    assert any_brain.transcript("s")[0].text[source.start : source.end] == "I play the oboe."


@pytest.mark.parametrize("how", ["memory", "session", "entity", "everything"])
def test_the_text_is_in_no_byte_and_does_not_come_back(tmp_path, how):
    with Brain(tmp_path / "brain", notes=tmp_path / "notes", notes_git=True) as brain:
        brain.extract(CHAT, session_id="s", at=JANUARY)
        brain.reflect("s")
        brain.consolidate(now=JANUARY)
        assert files_holding(tmp_path / "notes", "Zebediah")
        what = {
            "memory": {"id": one(brain, "Zebediah").id},
            "session": {"session_id": "s"},
            "entity": {"entity": "zebediah"},
            "everything": {"everything": True},
        }
        brain.forget(**what[how])
        assert not files_holding(tmp_path, "Zebediah")
        brain.extract(CHAT, session_id="s", at=JANUARY)
        brain.extract(CHAT, session_id="renamed", at=JANUARY)
        assert not files_holding(tmp_path, "Zebediah")
        assert not brain.recall("Zebediah")


def test_a_restatement_in_other_forms_of_its_words_goes_from_another_session(any_brain):
    memory = any_brain.remember("Zoe studies glassblowing techniques in Murano.")
    told = assistant("You said that ZOË was studying a glassblowing technique at murano. Enjoy it.")
    any_brain.extract([user("Hello"), told], session_id="later")
    any_brain.forget(memory.id)
    assert any_brain.transcript("later")[1].text.split() == ["[…]", "Enjoy", "it."]


def test_a_memory_that_is_one_very_long_word_can_be_forgotten(brain):
    brain.extract([user("Hello")])
    assert brain.forget(brain.remember("\U00020000" * 13_000).id).memories == 1


def test_all_versions_go(brain, store):
    brain.extract([user("I live in Ljubljana.")], at=JANUARY)
    brain.extract([user("I moved to Valparaiso last week.")], at=MARCH)
    brain.forget(one(brain, "Valparaiso").id)
    assert not files_holding(store, "Ljubljana")
    assert not files_holding(store, "Valparaiso")


def test_forgetting_a_session_is_as_if_it_was_never_said(any_brain):
    any_brain.extract([user("I live in Ljubljana. I play the oboe.")], session_id="a", at=JANUARY)
    any_brain.extract([user("I live in Valparaiso. I play the oboe.")], session_id="b", at=MARCH)
    any_brain.forget(session_id="b")
    assert sorted(texts(any_brain.memories())) == ["I live in Ljubljana.", "I play the oboe."]
    assert [source.session_id for source in one(any_brain, "oboe").sources] == ["a"]
    assert [session.id for session in any_brain.sessions()] == ["a"]


def test_saying_it_again_later_is_remembered(brain):
    brain.extract([user("I play the oboe.")], at=JANUARY)
    brain.forget(everything=True)
    brain.extract([user("I play the oboe.")], at=MARCH)
    assert texts(brain.recall("oboe")) == ["I play the oboe."]


def test_a_queued_job_does_not_bring_it_back(store):
    with Brain(store, background=False) as brain:
        brain.extract(CHAT, session_id="s", wait=False)
        brain.forget(session_id="s")
        brain.extract([user("I own a narrowboat.")], session_id="s")
        assert texts(brain.memories()) == ["I own a narrowboat."]
        assert not files_holding(store, "Zebediah")


def test_a_withdrawal_is_erased_after_seven_days(brain, store, wait_days):
    brain.extract([*CHAT[:1], user("Please forget my cat's name.")], session_id="s")
    wait_days(6)
    brain.consolidate(now=datetime.now(UTC) + timedelta(days=800))
    assert files_holding(store, "Zebediah")
    wait_days(8)
    assert brain.consolidate().erased_withdrawals == 1
    assert not files_holding(store, "Zebediah")


def test_other_users_are_untouched(any_brain):
    other = any_brain.scoped(user_id="bo")
    for each in (any_brain, other):
        each.extract(CHAT, session_id="s", at=JANUARY)
    any_brain.forget(everything=True)
    assert any_brain.stats().memories == {}
    assert "Zebediah" in other.recall("What is my cat called?")[0].text


def test_an_unclear_request_erases_nothing(brain):
    brain.remember("I play the oboe.")
    for arguments in ({}, {"entity": " "}, {"session_id": "s", "everything": True}):
        with pytest.raises(InputError):
            brain.forget(**arguments)
    with pytest.raises(NotFoundError):
        brain.forget(session_id="missing")
    with pytest.raises(InputError, match="whole user"):
        brain.scoped(project="kiln").forget(everything=True)
    assert len(list(brain.memories())) == 1


def test_a_name_goes_from_the_metadata_and_tags_of_what_stays(any_brain):
    labels = {"title": "Gift for Quillon", "app": "chat"}
    any_brain.extract([user("I play the oboe.")], session_id="s", metadata=labels)
    any_brain.remember("I own a narrowboat.", tags=["quillon", "boats"])
    any_brain.forget(entity="Quillon")
    left = [any_brain.memories(), any_brain.transcript("s"), any_brain.recall("oboe narrowboat")]
    assert "quillon" not in repr(left).lower()
    assert any_brain.recall("oboe", where={"app": "chat"})


def test_a_forgotten_user_leaves_no_session_id_and_an_untimed_resend_stays_out(brain, store):
    brain.extract(CHAT, session_id="ticket-wolfram")
    brain.forget(everything=True)
    assert not files_holding(store, "wolfram")
    brain.extract(CHAT, session_id="ticket-wolfram")
    assert not files_holding(store, "Zebediah")
