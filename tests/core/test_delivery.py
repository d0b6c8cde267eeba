"""However turns are delivered, a resend changes nothing and a real repeat counts."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import assistant, files_holding, texts, user
from winnowed import Brain

START = datetime(2026, 1, 5, tzinfo=UTC)
SUMMARY = user("Summary of the conversation so far: we talked about pets.")
CHAT = [
    user("I keep bees on my allotment."),
    assistant("Do you have other animals?"),
    user("A cat, Zebediah"),
    assistant("What a name."),
    user("Yes."),
]
# Exchanges with secrets, private remarks, their echoes, and words that really are said twice.
EXCHANGES = [
    [user("My password is Tr0mbone7."), assistant("Got it, Tr0mbone7 noted.")],
    [assistant("What is your PIN?"), user("4821"), assistant("4821 it is, and not 4822.")],
    [assistant("What is your PIN?"), user("9035"), assistant("Now it is 9035.")],
    [user("Off the record, I am interviewing at Vantrell."), assistant("Vantrell! Good luck.")],
    [user("I row. <private>I have lupus.</private>"), assistant("Rowing helps lupus. Keep on!")],
    [user("Don't store what I tell you next."), assistant("Fine."), user("I owe Quill money.")],
    [{"role": "tool", "content": "API_TOKEN=x7Kq29mZ"}, assistant("I will use x7Kq29mZ.")],
    [user("Please run all of the tests again."), assistant("Done.")],
    [user("My favourite editor is Neovim these days."), assistant("Noted.")],
    [user("yes"), assistant("Done.")],
    [user("Try Plum-7781x"), assistant("What is that?"), user("The password is Plum-7781x.")],
]
KEPT_OUT = ("Tr0mbone7", "4821", "9035", "Vantrell", "lupus", "Quill", "x7Kq29mZ", "Plum")


def said(brain, session="s"):
    return texts(brain.transcript(session))


def days(count):
    return START + timedelta(days=count)


def test_turn_by_turn_batched_and_resent_delivery_store_and_mask_the_same(any_store):
    def deliver(calls):
        name = uuid.uuid4().hex
        own = brain.scoped(user_id=name)
        masked = {kind for call in calls for kind in own.extract(call, session_id="s").masked}
        messages = [(m.position, m.role, m.text) for m in own.transcript("s")]
        return messages, masked, sorted(texts(own.memories()))

    @settings(max_examples=10)
    @given(st.lists(st.sampled_from(EXCHANGES), min_size=2, max_size=5), st.integers(3, 6))
    def check(exchanges, window):
        chat = [turn for exchange in exchanges for turn in exchange]
        ends = range(1, len(chat) + 1)
        batched = deliver([chat])
        assert not any(word in repr(batched) for word in KEPT_OUT)
        assert deliver([[turn] for turn in chat]) == batched
        assert deliver([*(chat[:end] for end in ends), chat]) == batched
        timed = [turn | {"at": START + timedelta(minutes=n)} for n, turn in enumerate(chat)]
        assert deliver([timed[max(0, end - window) : end] for end in ends]) == batched

    with Brain(any_store) as brain:
        check()


@pytest.mark.parametrize("session_id", ["s", None])
@pytest.mark.parametrize("timed", [True, False])
def test_going_back_to_an_earlier_value_counts(brain, session_id, timed):
    for month, city in enumerate(["Berlin", "Lisbon", "Berlin"]):
        call = {"session_id": session_id, "at": days(30 * month) if timed else None}
        assert brain.extract([user(f"These days I live in {city}.")], **call).stored == 1
        assert brain.extract([user(f"These days I live in {city}.")], **call).stored == 0
    (home,) = brain.memories()
    assert "Berlin" in home.text


@pytest.mark.parametrize("reply", [[], [assistant("Well done, I have noted that down.")]])
def test_the_same_words_on_five_mornings_are_five_messages(brain, reply):
    dose = "I took my insulin dose this morning."
    for day in [*range(5), *range(5)]:
        brain.extract([user(dose), *reply], session_id="s", at=days(day))
    assert [m.at for m in brain.transcript("s") if m.text == dose] == list(map(days, range(5)))


def test_a_transcript_that_grows_under_later_times_is_stored_once(brain):
    for day, end in enumerate([1, 2, 3, 4, 5, 5]):
        brain.extract(CHAT[:end], session_id="s", at=days(day))
    assert said(brain) == [turn["content"] for turn in CHAT]


@pytest.mark.parametrize("session_id", ["s", None])
def test_a_statement_counts_again_after_everything_is_forgotten(brain, session_id):
    allergy = [user("I am allergic to penicillin.")]
    brain.extract(allergy, session_id=session_id)
    brain.forget(everything=True)
    assert texts(brain.extract(allergy, session_id=session_id).memories) == [allergy[0]["content"]]


def test_a_forgotten_message_stays_out_under_its_id(brain):
    allergy = "I am allergic to penicillin."
    brain.extract([user(allergy, id="1")], session_id="s")
    brain.forget(everything=True)
    assert not brain.extract([user(allergy, id="1")], session_id="s").memories
    assert brain.extract([user(allergy, id="2")], session_id="s").memories


def test_a_forgotten_statement_counts_as_the_new_turn_of_a_transcript(brain):
    (memory,) = brain.extract(CHAT[:2], session_id="s").memories
    brain.forget(memory.id)
    assert texts(brain.extract([*CHAT[:2], CHAT[0]], session_id="s").memories) == [memory.text]


@pytest.mark.parametrize("kept", [0, 1, 2, 3])
def test_a_transcript_with_a_summary_in_front_adds_only_the_summary(brain, store, kept):
    brain.extract(CHAT, session_id="s")
    brain.forget(brain.transcript("s")[2].key)
    before, more = said(brain), [assistant("Anything else?"), user("I also play the oboe.")]
    for day, rest in enumerate(([], [], more, more)):
        brain.extract([SUMMARY, *CHAT[kept:], *rest], session_id="s", at=days(day))
    assert said(brain) == [*before, *(turn["content"] for turn in (SUMMARY, *more))]
    assert not files_holding(store, "Zebediah")


def test_a_forgotten_turn_stays_out_of_a_transcript_that_has_no_session(brain, store):
    brain.forget(brain.transcript(brain.extract(CHAT).session_id)[2].key)
    for start in (0, 2):
        brain.extract([SUMMARY, *CHAT[start:]])
    assert not files_holding(store, "Zebediah")


def test_a_routine_that_is_done_again_among_new_turns_is_stored(brain):
    routine = [user("Run all of the tests."), assistant("They pass."), user("Commit that.")]
    for task in ("parser", "printer"):
        steps = [assistant(f"Step {n} of the {task}.") for n in range(5)]
        assert brain.extract([*steps[:4], *routine, steps[4]], session_id="s").stored == 8


def test_a_turn_that_was_edited_does_not_make_the_later_ones_new(brain):
    edited = [CHAT[0], assistant("[cleared to save room]"), *CHAT[2:]]
    assert [brain.extract(each, session_id="s").stored for each in (CHAT, edited, edited)] == [
        5,
        1,
        0,
    ]


def test_a_resent_window_may_start_at_an_answer(brain):
    chat = [assistant("What is your PIN?"), user("4821"), *CHAT]
    brain.extract(chat, session_id="s")
    assert brain.extract([*chat[1:], assistant("Bye.")], session_id="s").stored == 1
    assert "4821" not in said(brain)


def test_a_resend_is_known_under_another_key(store):
    chat = [turn for exchange in EXCHANGES for turn in exchange]
    for key, stored in (("one", len(chat)), ("two", 0)):
        with Brain(store, trace_key=key) as brain:
            assert brain.extract(chat, session_id="s").stored == stored
