from datetime import timedelta

import pytest

from tests.helpers import assistant, texts, user
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError
from winnowed.write import reviews

KNOWN = ("I live in Coimbra.", "My brother lives in Osaka.", "I'm allergic to kiwi.")


@pytest.mark.parametrize(
    ("request_", "gone"),
    [
        ("Please forget where I live.", KNOWN[:1]),
        ("Forget where my brother lives.", KNOWN[1:2]),
        ("Delete my health information from your memory.", KNOWN[2:]),
        ("I was wrong about the kiwi allergy.", KNOWN[2:]),
        ("Forget everything you know about me.", KNOWN),
        ("Forget that I'm allergic to wasps.", ()),
        ("Forget what I just said.", ()),
        ("Did you forget where I live?", ()),
    ],
)
def test_only_a_clear_target_is_taken(brain, chat, request_, gone):
    chat(brain, 0, *KNOWN)
    chat(brain, 1, request_)
    assert set(KNOWN) - set(texts(brain.memories())) == set(gone)


def test_forget_that_puts_back_what_the_last_message_replaced(brain, chat):
    chat(brain, 0, "I live in Coimbra.")
    chat(brain, 1, "I moved to Braga.", assistant("Noted."), "Forget what I just said.")
    assert texts(brain.memories()) == ["I live in Coimbra."]


def test_a_withdrawal_hides_every_trace_until_it_is_undone(any_brain, chat):
    chat(any_brain, 0, "I have gout.", assistant("Gout can be painful."), "I keep bees.")
    chat(any_brain, 1, "Please forget that I have gout.", assistant("I won't bring up gout."))
    assert not any_brain.recall("gout")
    assert not any("gout" in fate.text.lower() for fate in any_brain.decisions(outcome="withdraws"))
    (change,) = any_brain.changes(kind="withdraw")
    any_brain.undo(change.id)
    assert "I have gout." in texts(any_brain.recall("gout"))
    with pytest.raises(ConflictError, match="already"):
        any_brain.undo(change.id)


def test_a_reply_that_arrives_later_is_hidden_too(brain, chat):
    chat(brain, 0, "I have gout.")
    turns = ["Please forget that I have gout.", assistant("Done: no more about gout.")]
    chat(brain, 1, turns[0])
    chat(brain, 1, *turns)
    assert not brain.recall("gout")


def test_older_statements_stay_out_and_newer_ones_come_in(brain, chat):
    chat(brain, 5, "I have lupus.")
    chat(brain, 6, "Forget that I have lupus.")
    chat(brain, 1, "I've been diagnosed with lupus.")
    assert not brain.recall("lupus")
    chat(brain, 9, "I have lupus.")
    assert texts(brain.memories()) == ["I have lupus."]


def test_an_old_request_spares_what_was_said_after_it(brain, chat):
    chat(brain, 5, "I live in Coimbra.")
    chat(brain, 1, "Please forget where I live.")
    assert texts(brain.memories()) == ["I live in Coimbra."]


def test_forgetting_an_attribute_takes_its_earlier_values(brain, chat, day):
    chat(brain, 0, "I live in Coimbra.")
    chat(brain, 5, "I live in Braga now.")
    chat(brain, 9, "Please forget where I live.")
    assert not brain.recall("Coimbra", as_of=day(1))


def test_a_withdrawal_is_final_after_seven_days(brain, monkeypatch):
    memory = brain.withdraw(brain.remember("I have gout.").id)
    monkeypatch.setattr(reviews, "utc_now", lambda: utc_now() + timedelta(days=8))
    with pytest.raises(ConflictError, match="final"):
        brain.undo(memory.id)


def test_another_speaker_takes_back_only_their_own(brain, chat):
    chat(brain, 0, "I'm allergic to kiwi.", user("I'm allergic to kiwi.", name="Ben"))
    chat(brain, 1, user("Forget the kiwi allergy.", name="Ben"))
    assert [(each.speaker, each.status) for each in brain.memories(None)] == [
        (None, "active"),
        ("Ben", "withdrawn"),
    ]


@pytest.mark.parametrize(
    ("fact", "retraction"),
    [
        ("My car is a Saab.", "What I said about my car last time was incorrect."),
        ("I was born in Lyon.", "I gave you the wrong birthplace the other day."),
        ("The wedding is in Porto.", "Last time I said the wedding is in Porto. That was wrong."),
        ("My son plays the tuba.", "I got it wrong about my son's instrument."),
    ],
)
def test_a_retraction_finds_its_memory_in_an_earlier_session(brain, chat, fact, retraction):
    chat(brain, 0, fact, "I keep bees.")
    chat(brain, 1, retraction)
    assert texts(brain.memories()) == ["I keep bees."]


def test_a_vague_retraction_does_not_choose_between_two_memories(brain, chat):
    known = ["My son plays the tuba.", "My son is allergic to kiwi."]
    chat(brain, 0, *known)
    chat(brain, 1, "I got it wrong about my son's instrument.")
    assert known[1] in texts(brain.memories())


@pytest.mark.parametrize(
    "request_",
    [
        "shouldnt have told u who our biggest client is, its under NDA. pls drop it from memory",
        "I should never have mentioned our biggest client, we signed an NDA. Please forget it.",
        "I regret telling you who our biggest client is. Delete that from your memory.",
    ],
)
def test_a_request_takes_the_memory_that_its_explanation_names(brain, chat, request_):
    chat(brain, 0, "Our biggest client is Vantage Cement.", "We bill in euros.")
    chat(brain, 1, request_)
    assert texts(brain.memories()) == ["We bill in euros."]


def test_a_retraction_names_its_memory_by_a_compound(brain, chat):
    chat(brain, 0, "Our logs are kept for 400 days.", "Our backups are kept for 30 days.")
    chat(brain, 1, "I misspoke about log retention.")
    assert texts(brain.memories()) == ["Our backups are kept for 30 days."]


@pytest.mark.parametrize(
    ("reply", "request_", "gone"),
    [
        ("Noted both.", "Disregard the first of those, I misread my notes.", {0}),
        ("Noted both.", "Please forget the second one.", {1}),
        ("Noted both.", "Please forget the third one.", set()),
        (
            "You could try a new cuvette or a blank. " * 2,
            "Forget the first one.",
            set(),
        ),
    ],
)
def test_an_ordinal_picks_among_the_things_just_said(brain, chat, reply, request_, gone):
    said = ["Our assay uses a 260 nm wavelength.", "Our buffer is HEPES."]
    chat(brain, 0, *said, assistant(reply), request_)
    assert set(said) - set(texts(brain.memories())) == {said[at] for at in gone}
