import pytest

from tests.helpers import assistant, texts, user
from tests.wordings import holds_for_most, newcomer
from winnowed.errors import ConflictError

KNOWN = ("I live in Coimbra.", "My brother lives in Osaka.", "I'm allergic to kiwi.")


@pytest.fixture
def only_takes(brain, chat):
    """Check which of the known statements a request in a later session takes."""

    def check(known, request, gone):
        someone = newcomer(brain)
        chat(someone, 0, *known)
        before = set(texts(someone.memories()))
        chat(someone, 1, request)
        taken = before - set(texts(someone.memories()))
        assert taken == set(gone), taken

    return check


@pytest.mark.parametrize(
    ("request_", "gone"),
    [
        ("Please forget where I live.", KNOWN[:1]),
        ("Forget where my brother lives.", KNOWN[1:2]),
        ("I was wrong about the kiwi allergy.", KNOWN[2:]),
        ("Forget everything you know about me.", KNOWN),
        ("Forget that I have a motorbike.", ()),
        ("Forget what I just said.", ()),
    ],
)
def test_only_a_clear_target_is_taken(only_takes, request_, gone):
    only_takes(KNOWN, request_, gone)


def test_what_only_resembles_a_request_or_its_target_is_left(only_takes):
    requests = [
        "Did you forget where I live?",
        "Forget that I'm allergic to wasps.",
        "Forget where my sister lives.",
        "Don't forget that I'm allergic to kiwi.",
        "I always forget where my brother lives.",
        "How do I delete my address from Amazon?",
    ]
    holds_for_most(only_takes, [(KNOWN, each, ()) for each in requests], floor=0.8)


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


def test_a_withdrawal_is_final_after_seven_days(brain, wait_days):
    memory = brain.withdraw(brain.remember("I have gout.").id)
    wait_days(8)
    with pytest.raises(ConflictError, match="final"):
        brain.undo(memory.id)


def test_another_speaker_takes_back_only_their_own(brain, chat):
    chat(brain, 0, "I'm allergic to kiwi.", user("I'm allergic to kiwi.", name="Ben"))
    chat(brain, 1, user("Forget the kiwi allergy.", name="Ben"))
    assert [(each.speaker, each.status) for each in brain.memories(None)] == [
        (None, "active"),
        ("Ben", "withdrawn"),
    ]


def test_a_request_finds_its_memory_in_other_words(only_takes):
    client = "Our biggest client is Vantage Cement."
    cases = [
        ("My car is a Saab.", "What I said about my car last time was incorrect."),
        ("I was born in Lyon.", "I gave you the wrong birthplace the other day."),
        ("The wedding is in Porto.", "Last time I said the wedding is in Porto. That was wrong."),
        ("My son plays the tuba.", "I got it wrong about my son's instrument."),
        ("Our logs are kept for 400 days.", "I misspoke about log retention."),
        ("I'm allergic to kiwi.", "Delete my health information from your memory."),
        ("I earn 52,000 a year.", "Please forget my salary."),
        (client, "shouldnt have told u who our biggest client is. pls drop it from memory"),
        (client, "I should never have mentioned our biggest client. Please forget it."),
        (client, "I regret telling you who our biggest client is. Delete that from your memory."),
    ]
    others = ["My son loves dinosaurs.", "Our backups are kept for 30 days."]
    holds_for_most(
        lambda fact, request: only_takes([fact, *others], request, [fact]), cases, floor=0.7
    )


def test_a_request_about_a_reply_takes_nothing_that_the_user_said(brain, chat):
    said = ["Our assay uses a 260 nm wavelength.", "Our buffer is HEPES."]
    reply = assistant("You could try a new cuvette, or you could run a blank first.")
    chat(brain, 0, *said, reply, "Forget the first option, how do I run a blank?")
    assert texts(brain.memories()) == said


def test_remember_stores_a_statement_that_something_is_wrong(brain):
    said = "The VAT number on my invoice is wrong"
    assert brain.remember(said).text == said
