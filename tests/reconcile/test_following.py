"""Change as people type it, from one conversation to the next."""

import pytest

from tests.helpers import assistant, texts, user
from tests.wordings import having, holds_for_most, newcomer

# What was said, what was said a month later, and a question that the later words answer.
NEWS = [
    ("i live in denver", "finally in tucson! unpacked the last box sunday", "Where do I live?"),
    ("my boss is Anil", "anil quit so these days i report to Greta", "Who is my boss?"),
    ("booked iceland!! june 3-10", "iceland got pushed to july 8-15", "When is my Iceland trip?"),
    ("my boyfriend is called Teo", "me and teo broke up", "Do I have a boyfriend?"),
    ("i drive an old corolla", "sold the corolla, got a leaf instead", "What car do I drive?"),
    ("i work at a bakery", "started at the library, dont miss the bakery", "Where do I work?"),
    ("im on 20mg of citalopram", "gp upped my citalopram to 40", "What dose of citalopram?"),
    ("I love true crime podcasts", "I've gone off true crime podcasts", "What podcasts do I like?"),
]  # fmt: skip


@pytest.fixture
def after(brain, chat):
    """A new user, after a statement and then some turns a month later."""

    def hold(first, *turns):
        someone = newcomer(brain)
        chat(someone, 0, user(first, id="old"))
        assert someone.memories(), "the first statement was not kept"
        chat(someone, 30, *turns)
        return someone

    return hold


def still_holding(someone):
    return texts(each for each in someone.memories() if each.message_ids == ("old",))


def test_a_change_ends_the_old_value_and_comes_first(after, day):
    def check(old, new, question):
        someone = after(old, user(new, id="new"))
        assert still_holding(someone) == []
        first = someone.recall(question, now=day(31))[:1]
        assert first and "new" in first[0].message_ids, texts(first)

    holds_for_most(check, NEWS, floor=0.75)


def test_a_past_state_a_wish_a_visit_and_anothers_news_end_nothing(after, day):
    def check(later):
        someone = after("I live in Dunedin.", later)
        assert still_holding(someone) == ["I live in Dunedin."]
        assert texts(someone.recall("Where do I live now?", now=day(31)))[:1] == [
            "I live in Dunedin."
        ]

    remarks = [
        "Years ago, in 2009, I lived in Cardiff.",
        "I grew up in Cardiff.",
        "I'd love to live in Kyoto one day.",
        "I'm in Sydney for a conference this week.",
        "My cousin has just moved to Perth.",
        "[Oskar]: I live in Graz now.",
    ]
    holds_for_most(check, remarks, floor=0.8)


def test_an_instruction_is_changed_or_lifted_in_ordinary_words(after):
    def check(rule, later):
        assert still_holding(after(rule, later)) == []

    cases = [
        ("Always keep your replies brief.", "feel free to go into more detail from now on"),
        ("From now on, answer in French.", "you can go back to english now"),
        ("Never use emojis with me.", "actually emojis are fine now"),
        ("Always reply in bullet points.", "stop using bullet points, I prefer paragraphs"),
    ]
    holds_for_most(check, cases, floor=0.75)


def test_what_an_assistant_confirms_it_did_is_a_change(after):
    def check(old, asked, done, value):
        someone = after(old, asked, assistant(done))
        assert still_holding(someone) == []
        assert having(texts(someone.memories()), value), texts(someone.memories())

    cases = [
        ("im on the starter tier", "can u bump me up to pro", "Done, you're now on Pro.", "pro"),
        (
            "My deliveries come on Mondays.",
            "Please switch my deliveries to Thursdays.",
            "All set: your deliveries now come on Thursdays.",
            "thursday",
        ),
        (
            "We're billed monthly.",
            "Could you change us to annual billing?",
            "I've switched your account to annual billing.",
            "annual",
        ),
    ]
    holds_for_most(check, cases, floor=0.6)


def test_a_request_that_the_assistant_turns_down_changes_nothing(after):
    refusal = assistant("Sorry, I can't change plans. Please contact billing.")
    someone = after("I'm on the Starter plan.", "Can you upgrade me to Pro?", refusal)
    assert still_holding(someone) == ["I'm on the Starter plan."]


def test_what_an_assistant_reports_after_a_tool_is_a_change(brain):
    brain.extract([user("I pay with the Amex ending 1204.")], at="2025-03-01")
    call = {"type": "tool_use", "id": "t", "name": "set_card", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": '{"last4": "7731"}'}
    told = "You will now be billed on the Visa ending 7731. The old card is removed."
    said = [user("my new card is in the form"), assistant([call]), user([result]), assistant(told)]
    brain.extract(said, at="2025-05-01")
    assert having(texts(brain.memories()), "7731")
    assert not having(texts(brain.memories()), "1204")
