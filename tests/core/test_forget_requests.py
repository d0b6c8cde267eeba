import pytest

from tests.helpers import assistant, files_holding, texts, user


def talk(brain, turns, batched, session_id="s"):
    for call in [turns] if batched else [[turn] for turn in turns]:
        brain.extract(call, session_id=session_id)


def recalled(brain, word):
    return [hit.text for hit in brain.recall(word, abstain=False) if word in hit.text]


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(
    "request_", ["Forget what I just said.", "Please forget that I asked about bankruptcy."]
)
def test_a_question_is_withdrawn_though_it_gave_no_memory(
    brain, store, wait_days, batched, request_
):
    staying = [user("What is the capital of Peru?"), assistant("Lima.")]
    asked = [user("How does bankruptcy work?"), assistant("A court starts a bankruptcy.")]
    answer = assistant("I will not bring up bankruptcy again.")
    talk(brain, [*staying, *asked, user(request_), answer], batched)
    assert not recalled(brain, "bankruptcy")
    assert recalled(brain, "Peru")

    wait_days(8)
    brain.consolidate()
    assert not files_holding(store, "bankrupt")
    assert recalled(brain, "Lima")


def test_a_question_of_another_session_is_withdrawn_until_that_is_undone(any_brain):
    talk(any_brain, [user("How does bankruptcy work?"), user("How do bees fly?")], True, "before")
    talk(any_brain, [user("Please forget that I asked about bankruptcy.")], True)
    assert (recalled(any_brain, "bankruptcy"), len(recalled(any_brain, "bees"))) == ([], 1)
    any_brain.undo(any_brain.changes(kind="withdraw")[0].id)
    assert "How does bankruptcy work?" in recalled(any_brain, "bankruptcy")


def test_a_change_of_mind_about_a_request_withdraws_nothing(brain):
    turns = [user("Write a parser in Go."), assistant("Done."), user("Forget that, do it in Rust.")]
    talk(brain, turns, True)
    assert recalled(brain, "parser")


def test_a_withdrawal_takes_replies_that_repeat_any_part(brain):
    talk(brain, [user("I earn 84k at Brightwell."), assistant("84k is a good wage.")], True)
    brain.withdraw(brain.memories()[0].id)
    assert not recalled(brain, "84k")


def test_a_withdrawal_spares_turns_that_only_share_its_name(brain, wait_days):
    staying = [user("My sister got married in Lisbon."), assistant("A Lisbon wedding, how nice!")]
    talk(brain, [user("I live in Lisbon."), assistant("Lisbon is sunny."), *staying], True)
    brain.withdraw(brain.memories(contains="live")[0].id)
    wait_days(8)
    brain.consolidate()
    assert texts(brain.transcript("s")) == [turn["content"] for turn in staying]


def test_what_is_said_anew_in_the_same_call_is_not_hidden(brain):
    said = [user("I have gout."), user("Please forget that I have gout.")]
    talk(brain, [*said, user("I do have gout, and you can remember it.")], True)
    assert [m.text for m in brain.transcript("s") if m.visibility == "visible"] == [
        "I do have gout, and you can remember it."
    ]


def test_asking_again_to_forget_does_not_bring_the_fact_back(brain):
    brain.extract("I'm allergic to kumquats.")
    for session in ("first", "second"):
        brain.extract("Please forget that I am allergic to kumquats.", session_id=session)
        assert not brain.recall("What am I allergic to? Kumquats?", abstain=False)
