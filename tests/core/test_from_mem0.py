"""The calls that programs written for mem0 make most."""

import pytest

from tests.helpers import texts, user
from winnowed import InputError

ALLERGY, HOME = "I am allergic to peanuts.", "I live in Lisbon."


def test_extract_takes_a_string_or_one_message(any_brain):
    assert any_brain.extract(ALLERGY, session_id="s").stored == 1
    assert any_brain.extract(user(HOME), session_id="s").stored == 1
    said = any_brain.transcript("s")
    assert [(each.text, each.owner) for each in said] == [(ALLERGY, True), (HOME, True)]
    with pytest.raises(InputError, match=r"'messages\.1'"):
        any_brain.extract([user(HOME), 5])


def test_metadata_and_sessions_filter_by_every_time_that_a_thing_was_said(any_brain):
    brain = any_brain
    brain.extract(ALLERGY, session_id="a", metadata={"channel": "web"})
    brain.extract(HOME, session_id="b", metadata={"channel": "phone", "notes": "long " * 200})
    brain.extract(ALLERGY, session_id="c", metadata={"channel": "phone"})
    allergy, home = brain.memories()

    assert brain.memories(where={"channel": "web"}) == brain.memories(session_id="c") == [allergy]
    assert brain.memories(where={"channel": "phone"}, contains="lisbon") == [home]
    assert brain.memories(where={"channel": "phone"}, limit=1, after=allergy.id) == [home]
    assert brain.memories(where={"notes": {"exists": True}}, limit=1) == [home]
    with pytest.raises(InputError, match="not an operator"):
        brain.memories(where={"channel": {"like": "w"}})

    def found(*sessions):
        return texts(brain.recall("peanuts", sessions=sessions, kinds=["memory"], abstain=False))

    assert (found("a"), found("c"), found("b")) == ([allergy.text], [allergy.text], [home.text])
    assert found("unknown") == found() == []
